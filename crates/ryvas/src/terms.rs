//! The terms that set each cluster apart.

use rayon::prelude::*;
use ryvas_core::{Control, Labels, Result, Rows, match_numeric};
use ryvas_io::{Terms, Vocabulary};

use crate::Prepared;
use crate::prepare::Source;

const TERMS_A_CLUSTER: usize = 8;

impl Prepared<'_> {
    /// Each cluster's telling terms, if the rows are text, have named sparse columns, or have text beside them.
    /// `labels` is by input row.
    pub fn telling_terms(&self, labels: &Labels, control: &Control) -> Result<Vec<Vec<String>>> {
        control.check()?;
        let named = |found: Vec<Vec<u32>>, name: &dyn Fn(usize) -> String| {
            found.iter().map(|terms| terms.iter().map(|&term| name(term as usize)).collect()).collect()
        };
        let name = |term| self.feature_name(term);
        match (&self.source, self.input.table().zip(self.columns.text)) {
            (Some(Source::Text { .. }), _) | (Some(Source::Rows { names: Some(_), .. }), None) => {
                Ok(match self.rows().filter(|_| self.kept.is_none() && self.steps.projection().is_none()) {
                    Some((rows, _)) => named(telling_columns(rows, labels), &name),
                    None => self
                        .original_rows()?
                        .map(|rows| named(telling_columns(&rows, labels), &name))
                        .unwrap_or_default(),
                })
            }
            (_, Some((table, column))) => {
                let (vocabulary, counts) =
                    Vocabulary::fit(&table.strings(column)?.into(), &Terms::default())?;
                Ok(named(telling_columns(&counts.into(), labels), &|term| {
                    vocabulary.terms().get(term).into()
                }))
            }
            _ => Ok(Vec::new()),
        }
    }
}

/// For each cluster, the columns of sparse rows that are both common in it and rare elsewhere: those with the
/// greatest p ln(p / q), for the shares p of its rows and q of all rows that have the column.
pub(crate) fn telling_columns(rows: &Rows<'_>, labels: &Labels) -> Vec<Vec<u32>> {
    let (offsets, columns) = match_numeric!(rows, _ => return Vec::new(), sparse => (sparse.offsets(), sparse.columns()), _ => return Vec::new());
    let mut overall = vec![0u32; rows.width()];
    columns.iter().for_each(|&column| overall[column as usize] += 1);
    let telling = |members: Vec<u32>| {
        let cells = |&row: &u32| &columns[offsets[row as usize]..offsets[row as usize + 1]];
        let mut found: Vec<u32> = members.iter().flat_map(cells).copied().collect();
        found.sort_unstable();
        let score = |run: &[u32]| {
            let inside = run.len() as f64 / members.len() as f64;
            let everywhere = f64::from(overall[run[0] as usize]) / rows.len() as f64;
            // A cluster of all rows has no contrast, and is named by its commonest terms.
            (inside * ((inside / everywhere).ln() + 1e-9), run[0])
        };
        let mut scored: Vec<_> =
            found.chunk_by(|a, b| a == b).map(score).filter(|(score, _)| *score > 0.0).collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        scored.iter().take(TERMS_A_CLUSTER).map(|(_, column)| *column).collect()
    };
    labels.members().into_par_iter().map(telling).collect()
}
