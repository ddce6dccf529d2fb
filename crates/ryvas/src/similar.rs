//! The on-disk MinHash index: building it from any input, and asking it for similar rows.

use std::path::Path;

use ryvas_core::{Control, Error, Result};
use ryvas_minhash::{Description, Index, MinHash, build_index, fingerprints};
use serde::{Deserialize, Serialize};

use crate::job::Subject;
use crate::methods::{Fingerprint, with_sets};
use crate::prepare::Source;
use crate::{Input, Method, Prepared, Recipe, Summary};

/// How the indexed rows became sets, so that a query is treated alike.
#[derive(Serialize, Deserialize)]
struct Note {
    shingle: Option<usize>,
    text: Option<String>,
    /// The columns and category codes of a table. Text and named items are hashed, and need none.
    source: Option<Source>,
}

impl Prepared<'_> {
    /// Writes the index of the rows' fingerprints to `path`. The recipe's method is a [`Fingerprint`].
    pub fn build_index(&self, path: &Path, control: &Control) -> Result<Summary> {
        let Method::Fingerprint(mut method) = self.recipe.method.clone() else {
            return Err(Error::input("an index is built by a recipe for fingerprints"));
        };
        if self.kept.is_some() || self.boundaries.is_some() {
            return Err(Error::input(
                "an index holds every row, so --where, --within and --missing drop do not apply",
            ));
        }
        let (job, names) = (self.job(control), self.row_names()?);
        let minhash = MinHash::new(method.hashes)?.with_seed(job.seed);
        if matches!(self.subject, Subject::Texts(..)) {
            method.shingle.get_or_insert(crate::methods::DEFAULT_SHINGLE);
        }
        let text = self
            .input
            .table()
            .zip(self.columns.text_as_features())
            .map(|(table, column)| table.name(column).into());
        let source =
            self.source.clone().filter(|source| !matches!(source, Source::Rows { names: Some(_), .. }));
        let note = serde_json::to_string(&Note { shingle: method.shingle, text, source }).unwrap_or_default();
        let name = names.as_ref().map(|names| move |row: usize| names.get(row));
        let description = Description { note: &note, names: name.as_ref().map(|name| name as _) };
        with_sets(&job, &mut method.shingle, |sets| build_index(path, sets, &minhash, &description, control))
            .map_err(|error| self.explain(error, None))?;
        let mut outcome = crate::Outcome::new(Recipe { method: method.into(), ..self.recipe.clone() });
        self.describe(&mut outcome, control)?;
        outcome.summary.method = "index";
        Ok(outcome.summary)
    }
}

/// An index that [`Prepared::build_index`] wrote. A query reads only the pages that it needs.
pub struct SimilarityIndex {
    index: Index,
    note: Note,
}

/// An indexed row that is similar to a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Similar {
    /// The number of the query among the query rows.
    pub query: usize,
    /// The number of the indexed row.
    pub row: u32,
    /// Its name, if the indexed rows had names.
    pub name: Option<String>,
    /// The estimate of their Jaccard similarity.
    pub similarity: f64,
}

impl SimilarityIndex {
    /// Opens an index.
    pub fn open(path: &Path) -> Result<Self> {
        let index = Index::open(path)?;
        let fault = |_| Error::input(format!("{}: `ryvas index` did not write this index", path.display()));
        Ok(Self { note: serde_json::from_str(&index.note()?).map_err(fault)?, index })
    }

    /// The number of indexed rows.
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// The recipe with which to [read](Input::read) queries.
    pub fn recipe(&self) -> Recipe {
        let minhash = self.index.minhash();
        let mut recipe = Recipe::new(Fingerprint { hashes: minhash.hashes(), shingle: self.note.shingle });
        recipe.seed = minhash.seed();
        recipe
    }

    /// Whether the indexed rows were baskets or other sets of named items.
    pub fn holds_items(&self) -> bool {
        self.note.shingle.is_none() && self.note.source.is_none()
    }

    /// The rows that are similar to the indexed row of this name or, failing that, number; itself among them.
    pub fn similar_to_row(&self, name_or_number: &str, threshold: f64) -> Result<Vec<Similar>> {
        let unknown = || {
            Error::parameter("row", format!("{name_or_number} is neither the name nor the number of a row"))
        };
        let row = self.index.find(name_or_number)?.or(name_or_number.parse().ok()).ok_or_else(unknown)?;
        self.matches(0, &self.index.fingerprint(row)?, threshold)
    }

    /// The rows that are similar to each row of `queries`, the most similar first.
    pub fn similar_to(&self, queries: &Input<'_>, threshold: f64, control: &Control) -> Result<Vec<Similar>> {
        let (minhash, mut recipe) = (self.index.minhash(), self.recipe());
        let found = match &self.note.source {
            Some(source) => fingerprints(&source.encode(queries)?, minhash, control)?,
            None => {
                recipe.preparation.text = self.note.text.clone().filter(|_| queries.table().is_some());
                let (prepared, mut shingle) = (recipe.prepare(queries, control)?, self.note.shingle);
                if self.holds_items() && queries.column_names.is_none() {
                    return Err(queries.fault("the index holds baskets, and this is something else"));
                }
                with_sets(&prepared.job(control), &mut shingle, |sets| fingerprints(sets, minhash, control))?
            }
        };
        let mut similar = Vec::new();
        for query in 0..found.len() {
            control.check()?;
            similar.extend(self.matches(query, found.row(query), threshold)?);
        }
        Ok(similar)
    }

    fn matches(&self, query: usize, fingerprint: &[u32], threshold: f64) -> Result<Vec<Similar>> {
        let named = |found: ryvas_minhash::Match| {
            Ok(Similar {
                query,
                row: found.row,
                name: self.index.name(found.row as usize)?,
                similarity: found.similarity,
            })
        };
        self.index.similar(fingerprint, threshold)?.into_iter().map(named).collect()
    }
}
