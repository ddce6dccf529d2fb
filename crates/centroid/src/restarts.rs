use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use ryvas_core::{Control, Result};

use crate::Random;

/// The attempt of least loss, the first of equal ones. Small ones run side by side.
pub(crate) fn best_of<T: Send>(
    restarts: usize,
    is_small: bool,
    random: &mut Random,
    control: &Control,
    attempt: &(dyn Fn(&mut Random, &Control) -> Result<T> + Sync),
    loss: fn(&T) -> f64,
) -> Result<T> {
    if restarts == 1 {
        return attempt(random, control);
    }
    let (stage, silent, seed) =
        (control.stage("restarting", restarts), control.silent(), random.random::<u64>());
    let attempts =
        (0..restarts).into_par_iter().with_min_len(if is_small { 1 } else { restarts }).map(|restart| {
            let found = attempt(&mut Random::seed_from_u64(seed.wrapping_add(restart as u64)), &silent)?;
            stage.advance(1).map(|()| found)
        });
    let best = attempts
        .try_reduce_with(|first, second| Ok(if loss(&second) < loss(&first) { second } else { first }));
    best.expect("there are at least two restarts")
}
