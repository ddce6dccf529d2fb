use foldhash::HashSet;
use ryvas_core::{Error, Result, Sparse};
use serde::{Deserialize, Serialize};

use super::{Documents, for_each_word};
use crate::Strings;
use crate::matrix::sparse::Lists;
use crate::parallel::try_map;
use crate::strings::{Interner, merge_sorted};

/// English words that carry grammar rather than a topic, and the pieces of their contractions.
const STOP_WORDS: &str = "about above after again against all also am an and any are aren as at be because been \
    before being below between both but by can cannot could couldn did didn do does doesn doing don down during each \
    few for from further had hadn has hasn have haven having he her here hers herself him himself his how however if \
    in into is isn it its itself just ll may me might more most must my myself no nor not of off on once only or other \
    our ours ourselves out over own re same shall she should shouldn so some such than that the their theirs them \
    themselves then there these they this those though through thus to too under until up upon ve very was wasn we \
    were weren what when where whether which while who whom whose why will with within without would wouldn yet you \
    your yours yourself yourselves";

/// Which words become terms.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Terms {
    /// Whether English stop words, and single ASCII letters and digits, count. By default they do not.
    pub keep_stop_words: bool,
    /// The fewest documents that a term must be in.
    pub min_rows: usize,
}

impl Default for Terms {
    fn default() -> Self {
        Self { keep_stop_words: false, min_rows: 1 }
    }
}

/// The term that each column of counts stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Vocabulary {
    terms: Strings,
}

impl Vocabulary {
    /// A vocabulary of these terms, in this order.
    pub fn new(terms: Strings) -> Self {
        Self { terms }
    }

    /// Finds the terms of documents, in sorted order, and counts them in each.
    pub fn fit(documents: &Documents, terms: &Terms) -> Result<(Self, Sparse<'static, f32>)> {
        let stop_words: HashSet<&str> = STOP_WORDS.split(' ').collect();
        let is_term = |word: &str, rows: usize| {
            rows >= terms.min_rows
                && (terms.keep_stop_words || (word.len() > 1 && !stop_words.contains(word)))
        };
        let (terms, counts) = count_all(documents, &|text, each| for_each_word(text, each), is_term)?;
        if terms.is_empty() {
            return Err(Error::input("the texts have no words but stop words and rare ones"));
        }
        let counts = counts.finish(terms.len())?;
        Ok((Self { terms }, counts))
    }

    /// The terms.
    pub fn terms(&self) -> &Strings {
        &self.terms
    }

    /// Counts the terms in other documents. Words that are no terms are left out.
    pub fn count(&self, documents: &Documents) -> Result<Sparse<'static, f32>> {
        let columns = self.terms.positions();
        let batches = documents.map_batches(|_, texts| {
            count_batch(texts, |text, found| for_each_word(text, |word| found.extend(columns.get(word))))
        })?;
        joined(batches).finish(self.terms.len())
    }
}

/// Passes each item of a text to the closure.
type Split<'a> = dyn Fn(&str, &mut dyn FnMut(&str)) + Sync + 'a;

/// The sorted items that are wanted, given the number of documents that hold them, and their counts in each.
pub(super) fn count_all(
    documents: &Documents,
    split: &Split<'_>,
    is_wanted: impl Fn(&str, usize) -> bool,
) -> Result<(Strings, Lists<f32>)> {
    let batches = documents.map_batches(|_, texts| {
        let mut items = Interner::default();
        let counts = count_batch(texts, |text, found| split(text, &mut |item| found.push(items.code(item))));
        (items.finish(), counts)
    })?;
    let (items, places) = merge_sorted(&batches.iter().map(|batch| &batch.0).collect::<Vec<_>>());
    let mut rows = vec![0; items.len()];
    for ((_, counts), places) in batches.iter().zip(&places) {
        counts.columns.iter().for_each(|&code| rows[places[code as usize] as usize] += 1);
    }
    let mut wanted = Strings::default();
    let mut column = |(item, rows): (&str, usize)| {
        is_wanted(item, rows).then(|| wanted.push(item)).map(|()| wanted.len() as u32 - 1)
    };
    let columns: Vec<Option<u32>> = items.iter().zip(rows).map(&mut column).collect();
    let batches = try_map(batches.into_iter().zip(places), |((_, counts), places)| {
        let (mut renumbered, mut cells) = (Lists::default(), Vec::new());
        for ends in counts.offsets.windows(2) {
            let cell =
                |at: usize| Some((columns[places[counts.columns[at] as usize] as usize]?, counts.values[at]));
            cells.extend((ends[0]..ends[1]).filter_map(cell));
            cells.sort_unstable_by_key(|cell| cell.0);
            cells.drain(..).for_each(|(column, count)| renumbered.push(column, count));
            renumbered.end_row();
        }
        Ok(renumbered)
    })?;
    Ok((wanted, joined(batches)))
}

/// Counts the columns that `find` lists for each text.
fn count_batch(texts: &[&str], mut find: impl FnMut(&str, &mut Vec<u32>)) -> Lists<f32> {
    let (mut counts, mut found) = (Lists::default(), Vec::new());
    for text in texts {
        found.clear();
        find(text, &mut found);
        found.sort_unstable();
        found.chunk_by(u32::eq).for_each(|run| counts.push(run[0], run.len() as f32));
        counts.end_row();
    }
    counts
}

fn joined(batches: Vec<Lists<f32>>) -> Lists<f32> {
    let (mut all, cells) = (Lists::default(), batches.iter().map(|batch| batch.columns.len()).sum());
    all.columns.reserve(cells);
    all.values.reserve(cells);
    batches.into_iter().for_each(|batch| all.append(&batch));
    all
}
