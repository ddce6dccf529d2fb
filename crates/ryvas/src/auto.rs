//! `cluster`: choosing a preparation, a metric, a method and the number of clusters from the data.

mod chance;
mod gaussians;
mod method;
mod preparation;

use ryvas_core::{Control, Result, Rows};
use ryvas_metrics::Metric;

use crate::methods::{Content, Manifold, Valleys};
use crate::{Input, Method, Prepared, Recipe};

/// The principal components that get a second look.
const MAIN_DIRECTIONS: usize = 2;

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
    let prepared = with_method(prepared, k, content, reasons.clone(), control)?;
    if k.is_some() || !may_hide_clusters(recipe, &prepared) {
        return Ok(prepared);
    }
    let mut flat = Recipe { method: recipe.method.clone(), ..prepared.recipe.clone() };
    (flat.metric, flat.preparation.reduce) = (Some(Metric::Euclidean), Some(MAIN_DIRECTIONS));
    reasons.push("in all directions at once the rows pass for noise, so only the main ones are kept".into());
    let flat = with_method(Prepared::new(flat, input, control)?, None, None, reasons, control)?;
    let is_noise = matches!(flat.recipe.method, Method::Valleys(Valleys { k: Some(1), .. }));
    Ok(if is_noise { prepared } else { flat })
}

/// Whether no clusters were found in many directions, where the noise of all drowns a gap along one.
fn may_hide_clusters(given: &Recipe, prepared: &Prepared<'_>) -> bool {
    matches!(prepared.recipe.method, Method::Manifold(Manifold { k: Some(1), .. }))
        && matches!(prepared.rows(), Some((Rows::Dense32(_) | Rows::Dense64(_), _)))
        && matches!(given.metric, None | Some(Metric::Euclidean))
        && given.preparation.reduce.is_none()
}

fn with_method<'a>(
    mut prepared: Prepared<'a>,
    k: Option<usize>,
    content: Option<Content>,
    mut reasons: Vec<String>,
    control: &Control,
) -> Result<Prepared<'a>> {
    let method = method::choose(&prepared.job(control), k, content, &mut reasons);
    prepared.recipe.method = method.map_err(|error| prepared.explain(error, prepared.kept()))?;
    prepared.recipe.approximate &= prepared.recipe.method.traits().approximate;
    prepared.recipe.check()?;
    prepared.reasons = reasons;
    Ok(prepared)
}
