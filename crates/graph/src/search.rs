use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use ryvas_core::{Control, Edge, Error, Graph, Meaning, Result, require};
use ryvas_metrics::{Space, Subset};

use crate::index::{self, Found, Index, break_tie, keep_nearest};
use crate::shared_slots::{DistanceSlots, RowSlots};
use crate::{Distinct, Neighbors};

/// So few queries repay no index.
const FEW_QUERIES: usize = 10;

/// Each row's `k` nearest other rows, exactly. Ties are broken by the rows' content, then by their numbers.
pub fn knn(space: &dyn Space, k: usize, control: &Control) -> Result<Neighbors> {
    Search::new(space).knn(k, control)
}

/// How a search runs. All give the same result; one that the space does not allow falls to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Whichever suits the space and the data.
    #[default]
    Auto,
    /// A box tree, for up to 16 coordinates.
    Tree,
    /// Blocks against blocks through 8-bit products, for Euclidean coordinates.
    Screen,
    /// Blocks against blocks through the space's own tiles: an inverted index, bit counts or dense vectors.
    Tiles,
}

/// Finds the `k` nearest neighbours of a space's rows in some other way, approximately for instance.
pub type Finder<'a> = dyn Fn(&dyn Space, usize, &Control) -> Result<Neighbors> + Sync + 'a;

/// Neighbour search in a space.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    space: &'a dyn Space,
    strategy: Strategy,
    with_distances: bool,
    finder: Option<&'a Finder<'a>>,
}

impl<'a> Search<'a> {
    /// An exact search that picks its own strategy.
    pub fn new(space: &'a dyn Space) -> Self {
        Self { space, strategy: Strategy::Auto, with_distances: true, finder: None }
    }

    /// Forces a strategy.
    pub fn with_strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    /// Leaves the distances out of [`Neighbors`], which saves two thirds of their memory.
    pub fn without_distances(self) -> Self {
        Self { with_distances: false, ..self }
    }

    /// Undoes [`Search::without_distances`].
    pub fn with_distances(self) -> Self {
        Self { with_distances: true, ..self }
    }

    /// Leaves [`Search::knn`] to `finder`, and so every method that starts from it.
    pub fn with_finder(self, finder: &'a Finder<'a>) -> Self {
        Self { finder: Some(finder), ..self }
    }

    /// The same kind of search in another space.
    pub fn of<'b>(self, space: &'b dyn Space) -> Search<'b>
    where
        'a: 'b,
    {
        Search { space, ..self }
    }

    /// The space.
    pub fn space(&self) -> &'a dyn Space {
        self.space
    }

    /// Whether [`Search::knn`] is our own exact search.
    pub fn is_exact(&self) -> bool {
        self.finder.is_none()
    }

    pub(crate) fn index(&self) -> Box<dyn Index + 'a> {
        index::build(self.space, self.space.len(), self.strategy)
    }

    /// Each row's `k` nearest other rows.
    pub fn knn(&self, k: usize, control: &Control) -> Result<Neighbors> {
        let len = self.space.len();
        require(k > 0, "neighbors", "must be at least 1")?;
        require(
            k < len,
            "neighbors",
            &format!("is {k}, but a row has only {} others", len.saturating_sub(1)),
        )?;
        self.afford(len, k, control)?;
        let Some(distinct) = Distinct::if_worthwhile(self.space) else { return self.find(k, control) };
        let (firsts, (members, starts)) = (Subset::new(self.space, distinct.firsts()), distinct.members());
        let among_groups = match k.min(distinct.len() - 1) {
            0 => None,
            k => Some(self.of(&firsts).with_distances().find(k, control)?),
        };
        Ok(self.collect(len, k, |row, found| {
            let own = distinct.groups()[row];
            let others = among_groups
                .iter()
                .flat_map(|lists| lists.distances_of(own as usize).iter().zip(lists.of(own as usize)));
            let precedes = |(distance, group): &(&f64, &u32)| {
                **distance == 0.0 && break_tie(&firsts, **group, own).is_lt()
            };
            let groups =
                others.clone().take_while(precedes).chain([(&0.0, &own)]).chain(others.skip_while(precedes));
            let copies = groups.flat_map(|(&distance, &group)| {
                members[starts[group as usize]..starts[group as usize + 1]]
                    .iter()
                    .map(move |&other| (distance, other))
            });
            found.extend(copies.filter(|copy| copy.1 as usize != row).take(k));
        }))
    }

    /// For each of `queries`, the `k` nearest of `targets`. Both are rows of the space, and a query that is a
    /// target finds itself. To search for new rows, bind them in one space with the old.
    pub fn knn_among(
        &self,
        queries: &[u32],
        targets: &[u32],
        k: usize,
        control: &Control,
    ) -> Result<Neighbors> {
        require(k > 0, "neighbors", "must be at least 1")?;
        require(
            k <= targets.len(),
            "neighbors",
            &format!("is {k}, but there are only {} rows to search", targets.len()),
        )?;
        if let Some(&row) = queries.iter().chain(targets).find(|&&row| row as usize >= self.space.len()) {
            return Err(Error::Row { row: row as usize, problem: "the space has no such row".into() });
        }
        self.afford(queries.len(), k, control)?;
        if queries.len() <= FEW_QUERIES {
            let found = self
                .collect(queries.len(), k, |nth, found| self.measure_all(queries[nth], targets, k, found));
            return control.check().and(self.space.check()).map(|()| found);
        }
        let mut rows = targets.to_vec();
        rows.par_sort_unstable();
        if let Some(distinct) = Distinct::if_worthwhile(&Subset::new(self.space, &rows)) {
            // No query can use more than k copies of a row.
            let (mut groups, mut copies) = (distinct.groups().iter(), vec![0; distinct.len()]);
            rows.retain(|_| {
                groups.next().is_some_and(|&group| {
                    copies[group as usize] += 1;
                    copies[group as usize] <= k
                })
            });
        }
        let targets = rows.len();
        rows.extend(queries);
        let mut found = self.of(&Subset::new(self.space, &rows)).run(targets, k, control)?;
        found.rows.par_iter_mut().with_min_len(4096).for_each(|target| *target = rows[*target as usize]);
        Ok(found)
    }

    /// Finds a row's `k` nearest `targets` with no index.
    fn measure_all(&self, row: u32, targets: &[u32], k: usize, found: &mut Vec<Found>) {
        let mut distances = vec![0.0; targets.len()];
        let chunks = targets.par_chunks(4096).zip(distances.par_chunks_mut(4096));
        chunks.for_each(|(targets, distances)| self.space.distances(row as usize, targets, distances));
        found.extend(distances.into_iter().zip(0..));
        keep_nearest(self.space, targets, found, k);
        found.iter_mut().for_each(|found| found.1 = targets[found.1 as usize]);
    }

    /// The graph of all pairs at a distance of at most `radius`.
    pub fn radius_graph(&self, radius: f64, control: &Control) -> Result<Graph<'static>> {
        require(radius >= 0.0, "eps", "must be at least 0")?;
        // An edge is held as found, by each of its ends, and twice in the graph.
        let afford = |edges: u64| {
            control.afford(
                edges.saturating_mul(64),
                "this graph",
                "choose a smaller radius, or the k nearest neighbours",
            )
        };
        afford(self.fewest_pairs(radius))?;
        let edges = Mutex::new(Vec::new());
        if !self.space.is_empty() {
            let index = self.index();
            let row = |position: u32| index.order()[position as usize];
            let keep = |pairs: &[(u32, u32, f64)]| {
                let mut edges = edges.lock().unwrap_or_else(PoisonError::into_inner);
                edges.extend(pairs.iter().map(|&(a, b, weight)| Edge {
                    source: row(a),
                    target: row(b),
                    weight,
                }));
                afford(edges.len() as u64).and(control.check())
            };
            index.pairs(radius, &keep, control)?;
        }
        let edges = edges.into_inner().unwrap_or_else(PoisonError::into_inner);
        Graph::from_edges(self.space.len(), &edges, Some(Meaning::Distance), false)
    }

    /// The graph of all pairs whose similarity, 1 less their distance, is at least `threshold`, to rounding.
    pub fn threshold_graph(&self, threshold: f64, control: &Control) -> Result<Graph<'static>> {
        require(threshold <= 1.0, "threshold", "must be at most 1")?;
        let near = self.radius_graph(1.0 - threshold + f64::EPSILON, control)?;
        let similarities: Vec<f64> =
            near.weights().unwrap_or_default().iter().map(|distance| 1.0 - distance).collect();
        Ok(Graph::undirected(
            near.offsets(),
            near.targets(),
            Some((similarities.into(), Meaning::Similarity)),
        )?
        .into_owned())
    }

    /// A cautious estimate of the pairs within `radius`, from a sample of rows.
    fn fewest_pairs(&self, radius: f64) -> u64 {
        const SAMPLE: usize = 256;
        let len = self.space.len();
        if len < 16 * SAMPLE {
            return 0;
        }
        let sample = |offset: usize| {
            (0..SAMPLE).map(|nth| ((2 * nth + offset) * len / (2 * SAMPLE)) as u32).collect::<Vec<_>>()
        };
        let mut tile = vec![0.0; SAMPLE * SAMPLE];
        self.space.panel(&sample(0)).fill(&sample(1), &mut tile);
        let near = tile.iter().filter(|&&distance| distance <= radius).count().saturating_sub(2 * SAMPLE);
        (0.8 * near as f64 / tile.len() as f64 * ryvas_core::condensed_len(len) as f64) as u64
    }

    fn afford(&self, queries: usize, k: usize, control: &Control) -> Result<()> {
        let bytes = (queries as u64).saturating_mul(k as u64 * if self.with_distances { 12 } else { 4 });
        control.afford(
            bytes,
            &format!("a list of {k} neighbours for each of {queries} rows"),
            "ask for fewer neighbours",
        )
    }

    fn find(&self, k: usize, control: &Control) -> Result<Neighbors> {
        let Some(finder) = self.finder else { return self.run(self.space.len(), k, control) };
        let found = finder(self.space, k, control)?;
        let is_whole = found.k() == k && found.distances().len() == self.space.len() * k;
        require(is_whole, "finder", "must give k neighbours of each row, with their distances")?;
        found.check_closed()?;
        Ok(if self.with_distances { found } else { Neighbors { distances: Vec::new(), ..found } })
    }

    /// Searches the first `targets` rows for the others, or for themselves if there are no others.
    fn run(&self, targets: usize, k: usize, control: &Control) -> Result<Neighbors> {
        control.check()?;
        let first_query = targets % self.space.len();
        let (index, lists) = (
            index::build(self.space, targets, self.strategy),
            Lists::new(self.space.len() - first_query, k, self.with_distances),
        );
        let order = index.order();
        let emit = |position: usize, found: &[Found]| {
            lists.write(order[position] as usize - first_query, found, |at| order[at as usize])
        };
        index.nearest(k, self.with_distances, &emit, control)?;
        Ok(lists.finish())
    }

    /// The lists that `list(query, found)` pushes.
    fn collect(&self, queries: usize, k: usize, list: impl Fn(usize, &mut Vec<Found>) + Sync) -> Neighbors {
        let lists = Lists::new(queries, k, self.with_distances);
        (0..queries).into_par_iter().with_min_len(1024).for_each_init(Vec::new, |found, query| {
            found.clear();
            list(query, found);
            lists.write(query, found, |row| row);
        });
        lists.finish()
    }
}

/// [`Neighbors`] while threads fill them.
pub(crate) struct Lists {
    k: usize,
    rows: RowSlots,
    distances: DistanceSlots,
}

impl Lists {
    pub(crate) fn new(queries: usize, k: usize, with_distances: bool) -> Self {
        Self {
            k,
            rows: RowSlots::zeros(queries * k),
            distances: DistanceSlots::zeros(queries * k * usize::from(with_distances)),
        }
    }

    #[inline]
    pub(crate) fn write(&self, query: usize, found: &[Found], row_at: impl Fn(u32) -> u32) {
        self.rows.write(query * self.k, found.iter().map(|found| row_at(found.1)));
        self.distances.write(query * self.k, found.iter().map(|found| found.0));
    }

    pub(crate) fn finish(self) -> Neighbors {
        Neighbors { k: self.k, rows: self.rows.into_vec(), distances: self.distances.into_vec() }
    }
}
