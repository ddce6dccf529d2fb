//! What a method sees: one group of prepared rows, in whichever form it asks for.

use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};

use ryvas_core::{Buffer, Control, Error, Graph, Labels, Pairwise, Result, Rows};
use ryvas_graph::approximate::{Approximate, approximate_knn};
use ryvas_graph::{Finder, Neighbors, Proximity, Search};
use ryvas_io::{Classes, Documents};
use ryvas_metrics::{Bounded, Custom, Metric, Precomputed, Space, space};

use crate::{Distance, Extras, Prepared};

/// The things to cluster. A list of rows narrows those that cannot be copied cheaply.
pub(crate) enum Subject<'a> {
    Rows(Rows<'a>, Metric),
    Matrix(Pairwise<'a>, Option<Vec<u32>>),
    Graph(Graph<'a>),
    Texts(Texts<'a>, Option<Vec<u32>>),
    Count(usize),
}

pub(crate) enum Texts<'a> {
    Borrowed(&'a Documents),
    Owned(Documents),
}

impl Texts<'_> {
    pub(crate) fn documents(&self) -> &Documents {
        match self {
            Self::Borrowed(documents) => documents,
            Self::Owned(documents) => documents,
        }
    }
}

impl Subject<'_> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Rows(rows, _) => rows.len(),
            Self::Matrix(_, Some(chosen)) | Self::Texts(_, Some(chosen)) => chosen.len(),
            Self::Matrix(matrix, None) => matrix.len(),
            Self::Graph(graph) => graph.len(),
            Self::Texts(texts, None) => texts.documents().len(),
            Self::Count(rows) => *rows,
        }
    }

    /// Only these rows, if any are given.
    pub(crate) fn narrowed(self, rows: Option<&[u32]>) -> Self {
        let Some(rows) = rows else { return self };
        let among = |chosen: Option<Vec<u32>>| {
            Some(chosen.map_or_else(
                || rows.to_vec(),
                |chosen| rows.iter().map(|&row| chosen[row as usize]).collect(),
            ))
        };
        match self {
            Self::Rows(all, metric) => Self::Rows(all.select(rows), metric),
            Self::Matrix(matrix, chosen) => Self::Matrix(matrix, among(chosen)),
            Self::Graph(graph) => Self::Graph(graph.select(rows)),
            Self::Texts(texts, chosen) => Self::Texts(texts, among(chosen)),
            Self::Count(_) => Self::Count(rows.len()),
        }
    }

    pub(crate) fn view(&self) -> Subject<'_> {
        match self {
            Self::Rows(rows, metric) => Subject::Rows(rows.view(), *metric),
            Self::Matrix(matrix, chosen) => Subject::Matrix(matrix.view(), chosen.clone()),
            Self::Graph(graph) => Subject::Graph(graph.view()),
            Self::Texts(texts, chosen) => Subject::Texts(Texts::Borrowed(texts.documents()), chosen.clone()),
            Self::Count(rows) => Subject::Count(*rows),
        }
    }

    /// The distances between all pairs, unless the subject has none.
    pub(crate) fn space(&self) -> Result<Option<Box<dyn Space + '_>>> {
        Ok(Some(match self {
            Self::Rows(rows, metric) => space(rows, *metric)?,
            Self::Matrix(matrix, None) => Box::new(Precomputed::new(matrix.view())),
            Self::Matrix(matrix, Some(chosen)) => {
                let whole = Precomputed::new(matrix.view());
                let distance =
                    move |a: usize, b: usize| whole.distance(chosen[a] as usize, chosen[b] as usize);
                Box::new(Custom::new(chosen.len(), distance)?)
            }
            _ => return Ok(None),
        }))
    }
}

/// One run of a method.
pub(crate) struct Job<'a> {
    pub(crate) prepared: &'a Prepared<'a>,
    pub(crate) subject: &'a Subject<'a>,
    /// The input row of each of the subject's rows, unless they are the same.
    pub(crate) input_rows: Option<&'a [u32]>,
    pub(crate) control: &'a Control,
    pub(crate) extras: Extras,
    pub(crate) seed: u64,
    weights: Option<Buffer<'a, f64>>,
    space: OnceCell<Box<dyn Space + 'a>>,
    finder: Option<Box<Finder<'a>>>,
    /// What the finder measured, once it has run.
    recall: Arc<OnceLock<f64>>,
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        prepared: &'a Prepared<'a>,
        subject: &'a Subject<'a>,
        input_rows: Option<&'a [u32]>,
        control: &'a Control,
    ) -> Self {
        let (weights, seed) = (prepared.weights_of(input_rows), prepared.recipe.seed);
        let recall = Arc::new(OnceLock::new());
        let finder = prepared.recipe.approximate.then(|| {
            let recall = Arc::clone(&recall);
            Box::new(move |space: &dyn Space, k: usize, control: &Control| {
                let (neighbors, measured) = approximate_neighbors(space, k, seed, control)?;
                recall.get_or_init(|| measured);
                Ok(neighbors)
            }) as Box<Finder<'a>>
        });
        let (extras, space) = (Extras::default(), OnceCell::new());
        Self { prepared, subject, input_rows, control, extras, seed, weights, space, finder, recall }
    }

    pub(crate) fn len(&self) -> usize {
        self.subject.len()
    }

    pub(crate) fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// Whether the job is one group of `within`.
    pub(crate) fn is_group(&self) -> bool {
        self.prepared.boundaries.is_some()
    }

    /// Whether the job is a group of one row, which has no neighbours.
    pub(crate) fn is_lone_row(&self) -> bool {
        self.is_group() && self.len() == 1
    }

    /// `k`, or as many clusters as a group of `within` has rows: one small group must not fail the rest.
    pub(crate) fn clusters(&self, k: usize) -> usize {
        if self.is_group() { k.min(self.len()) } else { k }
    }

    /// `neighbors`, or as many as a group of `within` has.
    pub(crate) fn neighbor_count(&self, neighbors: usize) -> usize {
        if self.is_group() { neighbors.min(self.len() - 1).max(1) } else { neighbors }
    }

    /// As [`Job::neighbor_count`], for a method that can do without neighbours in a group of one row.
    pub(crate) fn fit_neighbors(&self, neighbors: &mut Option<usize>) {
        *neighbors = neighbors.filter(|_| !self.is_lone_row()).map(|wanted| self.neighbor_count(wanted));
    }

    /// A number of neighbours that a method reports, unless there are too few rows to ask for it again.
    pub(crate) fn listable(&self, neighbors: usize) -> Option<usize> {
        (neighbors < self.len()).then_some(neighbors)
    }

    /// Shortens the lists of a shared-neighbour method in a small group of `within`, and the share they need alike.
    pub(crate) fn fit_lists(&self, neighbors: &mut Option<usize>, min_shared: &mut Option<usize>) {
        let Some(wanted) =
            neighbors.or(*min_shared).filter(|&wanted| self.is_group() && wanted >= self.len())
        else {
            return;
        };
        let possible = self.len() - 1;
        *neighbors = (possible > 0).then_some(possible);
        *min_shared = min_shared.map(|shared| (shared * possible).div_ceil(wanted).max(1));
    }

    pub(crate) fn rows(&self) -> Result<(&'a Rows<'a>, Metric)> {
        match self.subject {
            Subject::Rows(rows, metric) => Ok((rows, *metric)),
            _ => Err(self.unsuited("rows of numbers")),
        }
    }

    pub(crate) fn space(&self) -> Result<&dyn Space> {
        if let Some(space) = self.space.get() {
            return Ok(&**space);
        }
        let mut space =
            self.subject.space()?.ok_or_else(|| self.unsuited("rows, or a full matrix of distances"))?;
        if let Some(bound) = self.prepared.recipe.bound {
            space = Box::new(Bounded::new(space, bound)?);
        }
        Ok(&**self.space.get_or_init(|| space))
    }

    /// The search for neighbours in [`Job::space`], approximate if the recipe says so.
    pub(crate) fn search(&self) -> Result<Search<'_>> {
        let search = Search::new(self.space()?);
        Ok(self.finder.as_deref().map_or(search, |finder| search.with_finder(finder)))
    }

    /// The graph if the input is one, and otherwise the search.
    pub(crate) fn proximity(&self) -> Result<Proximity<'_>> {
        Ok(match self.graph_of_known_meaning()? {
            Some(graph) => graph.into(),
            None => self.search()?.into(),
        })
    }

    /// As [`Job::proximity`], for a method by whose custom a weight is the strength of a tie unless it says otherwise.
    pub(crate) fn proximity_of_ties(&self) -> Result<Proximity<'_>> {
        self.graph().map_or_else(|| self.proximity(), |graph| Ok(graph.into()))
    }

    /// As [`Job::proximity`], for a method that needs distances only for its model.
    pub(crate) fn proximity_by_rank(&self) -> Result<Proximity<'_>> {
        Ok(match self.proximity()? {
            Proximity::Space(search) if !self.extras.model => search.without_distances().into(),
            other => other,
        })
    }

    /// A distance in this job's metric, with its unit if it has one.
    pub(crate) fn distance(&self, value: f64) -> Distance {
        let recipe = &self.prepared.recipe;
        Distance { value, is_on_earth: recipe.metric == Some(Metric::Haversine) && recipe.bound.is_none() }
    }

    /// The share of true neighbours that an approximate search found, if there was one.
    pub(crate) fn recall(&self) -> Option<f64> {
        self.recall.get().copied()
    }

    /// The graph, if the input is one.
    pub(crate) fn graph(&self) -> Option<&'a Graph<'a>> {
        if let Subject::Graph(graph) = self.subject { Some(graph) } else { None }
    }

    /// As [`Job::graph`], for a method that would give the opposite answer if distances were similarities.
    pub(crate) fn graph_of_known_meaning(&self) -> Result<Option<&'a Graph<'a>>> {
        if self.graph().is_some() && self.prepared.input.meaning_is_open {
            let question = "are the weights of its edges distances or similarities? \
                            Say so with --edges distances or --edges similarities";
            return Err(Error::input(question));
        }
        Ok(self.graph())
    }

    /// The part of labels for all input rows that belongs to this job.
    pub(crate) fn share_of(&self, classes: &Classes) -> Result<(Labels, Vec<i32>)> {
        let (all, rows) = (&classes.labels, self.prepared.input.len());
        if all.len() != rows {
            return Err(Error::input(format!("it has {rows} rows, but there are {} labels", all.len())));
        }
        let select = |rows: &[u32]| rows.iter().map(|&row| all[row as usize]).collect();
        Ok(Labels::renumber(self.input_rows.map_or_else(|| all.clone(), select)))
    }

    pub(crate) fn unsuited(&self, needed: &str) -> Error {
        let (found, remedy) = match self.subject {
            Subject::Rows(..) => ("rows", "; `ryvas graph` makes a graph of them"),
            Subject::Matrix(..) => {
                ("a matrix of all pairs", "; kmedoids, linkage and the density methods take one")
            }
            Subject::Graph(_) => {
                ("a graph", "; leiden, partition, chameleon and the density methods take one")
            }
            Subject::Texts(..) => ("text", ""),
            Subject::Count(_) => ("without data", "; give the clustered rows with --data FILE"),
        };
        Error::input(format!(
            "{} needs {needed}, but the input is {found}{remedy}",
            self.prepared.recipe.method.name()
        ))
    }
}

/// Approximate neighbours, and their recall on a sample.
pub(crate) fn approximate_neighbors(
    space: &dyn Space,
    k: usize,
    seed: u64,
    control: &Control,
) -> Result<(Neighbors, f64)> {
    let found = approximate_knn(space, k, &Approximate::default().with_seed(seed), control)?;
    Ok((found.neighbors, found.recall))
}
