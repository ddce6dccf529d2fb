//! `cluster`: choosing a preparation, a metric, a method and the number of clusters from the data.

mod chance;
mod gaussians;
mod method;
mod preparation;

use ryvas_core::{Control, Result};

use crate::{Input, Prepared, Recipe};

/// Prepares the input under the explicit recipe that suits it. Whatever the user's recipe sets, stays.
pub(crate) fn prepare<'a>(
    recipe: &Recipe,
    k: Option<usize>,
    input: &'a Input<'a>,
    control: &Control,
) -> Result<Prepared<'a>> {
    let (mut prepared, mut reasons) = (Prepared::new(recipe.clone(), input, control)?, Vec::new());
    let (chosen, content) = preparation::choose(recipe, &prepared, &mut reasons);
    if chosen != *recipe {
        drop(prepared);
        prepared = Prepared::new(chosen, input, control)?;
    }
    let method = method::choose(&prepared.job(control), k, content, &mut reasons);
    prepared.recipe.method = method.map_err(|error| prepared.explain(error, prepared.kept()))?;
    prepared.recipe.approximate &= prepared.recipe.method.traits().approximate;
    prepared.recipe.check()?;
    prepared.reasons = reasons;
    Ok(prepared)
}
