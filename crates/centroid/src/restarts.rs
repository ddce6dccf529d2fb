use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use ryvas_core::{Control, Result};

use crate::Random;

/// How many attempts to make.
#[derive(Clone, Copy)]
pub(crate) struct Restarts {
    most: usize,
    /// Once so many have reached the least loss, another is unlikely to find a lower one.
    agreeing: usize,
}

impl Restarts {
    pub(crate) fn exactly(count: usize) -> Self {
        Self { most: count, agreeing: count }
    }

    /// At `most` so many, for `k` clusters.
    pub(crate) fn until_agreed(most: usize, k: usize) -> Self {
        Self { most, agreeing: k.clamp(3, 4) }
    }
}

/// The attempt of least loss, the first of equal ones. Small ones run side by side.
pub(crate) fn best_of<T: Send>(
    Restarts { most, agreeing }: Restarts,
    is_small: bool,
    random: &mut Random,
    control: &Control,
    attempt: &(dyn Fn(&mut Random, &Control) -> Result<T> + Sync),
    loss: fn(&T) -> f64,
) -> Result<T> {
    if most == 1 {
        return attempt(random, control);
    }
    let (stage, silent, seed) = (control.stage("restarting", most), control.silent(), random.random::<u64>());
    // Each attempt goes with the number of those that reached its loss, to rounding.
    let better = |first: (T, usize), second: (T, usize)| {
        let (losses, both) = ([loss(&first.0), loss(&second.0)], first.1 + second.1);
        let (best, count) = if losses[1] < losses[0] { second } else { first };
        (best, if losses[0] as f32 == losses[1] as f32 { both } else { count })
    };
    let (mut best, mut made) = (None::<(T, usize)>, 0);
    loop {
        let lacking = agreeing.saturating_sub(best.as_ref().map_or(0, |best| best.1));
        let wave = lacking.min(most - made);
        if let Some((best, _)) = best.take_if(|_| wave == 0) {
            return Ok(best);
        }
        let restarts = (made..made + wave).into_par_iter().with_min_len(if is_small { 1 } else { wave });
        let attempts = restarts.map(|restart| {
            let found = attempt(&mut Random::seed_from_u64(seed.wrapping_add(restart as u64)), &silent)?;
            stage.advance(1).map(|()| (found, 1))
        });
        let found = attempts.try_reduce_with(|first, second| Ok(better(first, second))).transpose()?;
        (best, made) = (best.into_iter().chain(found).reduce(better), made + wave);
    }
}
