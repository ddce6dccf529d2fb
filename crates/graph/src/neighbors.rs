use rayon::prelude::*;
use ryvas_core::{Error, Graph, Meaning, Result};

use crate::index::NONE;

/// Each row's k nearest rows, nearest first, with their distances.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Neighbors {
    pub(crate) k: usize,
    pub(crate) rows: Vec<u32>,
    /// Empty if they were not asked for.
    pub(crate) distances: Vec<f64>,
}

ryvas_core::checked_serde!(Neighbors);

/// Which edges a graph of nearest neighbours has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Symmetry {
    /// From each row to its neighbours.
    Directed,
    /// Between two rows if either is a neighbour of the other.
    Union,
    /// Between two rows if each is a neighbour of the other.
    Mutual,
}

impl Neighbors {
    /// Lists of `k` row numbers each, one after another, and as many distances.
    pub fn new(k: usize, rows: Vec<u32>, distances: Vec<f64>) -> Result<Self> {
        Self { k, rows, distances }.checked()
    }

    fn checked(self) -> Result<Self> {
        let has_distances = self.distances.len() == self.rows.len();
        if self.k == 0
            || !self.rows.len().is_multiple_of(self.k)
            || !(has_distances || self.distances.is_empty())
        {
            return Err(Error::input(
                "neighbour lists must have one length above 0, and a distance for each row",
            ));
        }
        Ok(self)
    }

    /// Fails unless the lists are those of rows among themselves.
    pub(crate) fn check_closed(&self) -> Result<()> {
        let is_stray = |row: usize| {
            self.of(row).iter().any(|&other| other as usize >= self.len() || other as usize == row)
        };
        match (0..self.len()).into_par_iter().with_min_len(1024).find_first(|&row| is_stray(row)) {
            Some(row) => {
                Err(Error::Row { row, problem: "its neighbours must be other rows of the same lists".into() })
            }
            None => Ok(()),
        }
    }

    /// The `k` closest ends of each vertex's edges, ties by number. A vertex with fewer edges has a shorter list.
    pub(crate) fn from_graph(graph: &Graph<'_>, k: usize) -> Self {
        let graph = graph.to_distances();
        let (mut rows, mut distances) = (vec![NONE; graph.len() * k], vec![f64::MAX; graph.len() * k]);
        let lists = rows.par_chunks_mut(k).zip(distances.par_chunks_mut(k)).enumerate().with_min_len(256);
        lists.for_each_init(Vec::new, |edges, (vertex, (rows, distances))| {
            edges.clear();
            edges.extend(graph.edges_of(vertex));
            edges.sort_by(|a: &(u32, f64), b| a.1.total_cmp(&b.1));
            rows.iter_mut()
                .zip(distances)
                .zip(&*edges)
                .for_each(|((row, distance), edge)| (*row, *distance) = *edge);
        });
        Self { k, rows, distances }
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.rows.len() / self.k
    }

    /// Whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The length of a full list.
    pub fn k(&self) -> usize {
        self.k
    }

    /// One row's neighbours. Only a list that was taken from a graph can be shorter than k.
    #[inline]
    pub fn of(&self, row: usize) -> &[u32] {
        let list = &self.rows[row * self.k..][..self.k];
        if list[self.k - 1] == NONE { &list[..list.partition_point(|&other| other != NONE)] } else { list }
    }

    /// The distances of one row's neighbours, or none if the search left them out.
    #[inline]
    pub fn distances_of(&self, row: usize) -> &[f64] {
        self.distances.get(row * self.k..row * self.k + self.of(row).len()).unwrap_or_default()
    }

    /// All lists as an n × k matrix, short ones padded with `u32::MAX`.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// All distances as an n × k matrix, short lists padded with `f64::MAX`.
    pub fn distances(&self) -> &[f64] {
        &self.distances
    }

    /// [`Neighbors::rows`] and [`Neighbors::distances`] as vectors.
    pub fn into_parts(self) -> (Vec<u32>, Vec<f64>) {
        (self.rows, self.distances)
    }

    /// The first `k` of each list, or all if there are fewer.
    pub fn truncated(&self, k: usize) -> Self {
        fn first<T: Copy>(values: &[T], of: usize, k: usize) -> Vec<T> {
            values.chunks_exact(of).flat_map(|list| &list[..k]).copied().collect()
        }
        let k = k.clamp(1, self.k);
        Self { k, rows: first(&self.rows, self.k, k), distances: first(&self.distances, self.k, k) }
    }

    /// The graph of the lists, weighted by distance if they have distances.
    pub fn to_graph(&self, symmetry: Symmetry) -> Result<Graph<'static>> {
        self.check_closed()?;
        let meaning = (!self.distances.is_empty()).then_some(Meaning::Distance);
        let distance = |entry: usize| self.distances.get(entry).copied().unwrap_or(1.0);
        let incoming = (symmetry == Symmetry::Union).then(|| Incoming::new(self));
        Graph::from_lists(self.len(), meaning, symmetry == Symmetry::Directed, |row, edges| {
            let listed =
                self.of(row).iter().zip(row * self.k..).map(|(&other, entry)| (other, distance(entry)));
            edges.extend(listed.filter(|edge| {
                symmetry != Symmetry::Mutual || self.of(edge.0 as usize).contains(&(row as u32))
            }));
            if let Some(incoming) = &incoming {
                edges.extend(
                    incoming
                        .to(row)
                        .iter()
                        .map(|&(other, rank)| (other, distance(other as usize * self.k + rank as usize))),
                );
            }
        })
    }
}

/// For each row, the rows that list it, with its rank in their lists from 0.
pub(crate) struct Incoming {
    starts: Vec<usize>,
    entries: Vec<(u32, u32)>,
}

impl Incoming {
    pub(crate) fn new(neighbors: &Neighbors) -> Self {
        let mut starts = vec![0; neighbors.len() + 1];
        neighbors.rows.iter().filter(|&&row| row != NONE).for_each(|&row| starts[row as usize] += 1);
        (0..neighbors.len()).for_each(|row| starts[row + 1] += starts[row]);
        let mut entries = vec![(0, 0); starts[neighbors.len()]];
        for row in (0..neighbors.len()).rev() {
            for (rank, &other) in (0..).zip(neighbors.of(row)) {
                starts[other as usize] -= 1;
                entries[starts[other as usize]] = (row as u32, rank);
            }
        }
        Self { starts, entries }
    }

    pub(crate) fn to(&self, row: usize) -> &[(u32, u32)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }
}
