//! OPOSSUM: balanced clusters from a sparsified similarity graph.

use ryvas_core::{Control, DEFAULT_SEED, Error, Graph, Meaning, Real, Result, Rows, match_numeric, require};
use ryvas_graph::{Metric, Proximity, Symmetry, check_weights};

use crate::partition::partition_above;
use crate::{Effort, Partition, Partitioner};

/// What the clusters of [`opossum`] have equal amounts of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Balance {
    /// Rows.
    #[default]
    Rows,
    /// The sums of the rows' values, or in a graph the weights of the vertices.
    Values,
}

/// The parameters of [`opossum`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", deny_unknown_fields)
)]
pub struct Opossum {
    k: usize,
    #[cfg_attr(feature = "serde", serde(default))]
    balance: Balance,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    neighbors: Option<usize>,
    #[cfg_attr(feature = "serde", serde(default = "default_imbalance"))]
    imbalance: f64,
    #[cfg_attr(feature = "serde", serde(default))]
    effort: Effort,
    #[cfg_attr(feature = "serde", serde(default))]
    seed: u64,
}

ryvas_core::checked_serde!(Opossum);

fn default_imbalance() -> f64 {
    0.05
}

impl Opossum {
    /// Asks for `k` clusters.
    pub fn new(k: usize) -> Result<Self> {
        let (balance, effort) = Default::default();
        Self { k, balance, neighbors: None, imbalance: default_imbalance(), effort, seed: DEFAULT_SEED }
            .checked()
    }

    /// Chooses what is balanced; rows by default.
    pub fn with_balance(self, balance: Balance) -> Self {
        Self { balance, ..self }
    }

    /// Keeps each row's edges to this many others. By default rows keep 20, and a graph keeps all.
    pub fn with_neighbors(self, neighbors: usize) -> Result<Self> {
        Self { neighbors: Some(neighbors), ..self }.checked()
    }

    /// Lets a cluster exceed an even share, or fall short of it, by this fraction; 0.05 by default.
    pub fn with_imbalance(self, imbalance: f64) -> Result<Self> {
        Self { imbalance, ..self }.checked()
    }

    /// Trades time for a smaller cut.
    pub fn with_effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// Seeds the search.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The number of clusters.
    pub fn k(&self) -> usize {
        self.k
    }

    /// What is balanced.
    pub fn balance(&self) -> Balance {
        self.balance
    }

    /// The number of neighbours that each of so many rows keeps.
    pub fn neighbors(&self, rows: usize) -> usize {
        self.neighbors.unwrap_or(rows.saturating_sub(1).min(20))
    }

    fn partitioner(&self) -> Result<Partitioner> {
        Ok(Partitioner::new(self.k)?
            .with_imbalance(self.imbalance)?
            .with_effort(self.effort)
            .with_seed(self.seed))
    }

    fn checked(self) -> Result<Self> {
        require(self.neighbors != Some(0), "neighbors", "must be at least 1")?;
        self.partitioner().map(|_| self)
    }
}

/// Divides rows into k balanced clusters with little similarity between them.
///
/// The method is meant for extended Jaccard and cosine. Under these, and the other metrics that are 1 less a
/// similarity, an edge weighs that similarity; other distances go through [`Graph::to_similarities`]. A row of
/// weight w counts w times toward the balance.
pub fn opossum<'a>(
    input: impl Into<Proximity<'a>>,
    weights: Option<&[f64]>,
    parameters: &Opossum,
    control: &Control,
) -> Result<Partition> {
    run(input.into(), weights, parameters, control)
}

fn run(
    input: Proximity<'_>,
    weights: Option<&[f64]>,
    parameters: &Opossum,
    control: &Control,
) -> Result<Partition> {
    let (k, rows) = (parameters.k, input.len());
    require(k <= rows, "k", &format!("is {k}, but there are only {rows} rows"))?;
    check_weights(weights, rows)?;
    let mut loads = match (parameters.balance, input) {
        (Balance::Rows, _) => Some(vec![1.0; rows]),
        (Balance::Values, Proximity::Graph(graph)) => graph.vertex_weights().map(<[f64]>::to_vec),
        (Balance::Values, Proximity::Space(search)) => {
            search.space().content().map(|(rows, _)| row_values(rows)).transpose()?
        }
    }
    .ok_or_else(no_values)?;
    loads.iter_mut().zip(weights.unwrap_or_default()).for_each(|(load, weight)| *load *= weight);
    let graph = similarities(input, parameters, control)?.with_vertex_weights(loads)?;
    partition_above(&graph, (1.0 - parameters.imbalance).max(0.0), &parameters.partitioner()?, control)
}

fn similarities<'a>(input: Proximity<'a>, parameters: &Opossum, control: &Control) -> Result<Graph<'a>> {
    use Metric::{Correlation, Cosine, ExtendedJaccard, Gower, Hamming, Jaccard, Matching};
    let neighbors = parameters.neighbors(input.len());
    let search = match input {
        Proximity::Graph(graph) if parameters.neighbors.is_none() => return Ok(graph.view()),
        Proximity::Graph(_) => return input.knn_graph(neighbors, Symmetry::Union, control),
        Proximity::Space(_) if neighbors == 0 => return Graph::from_edges(input.len(), &[], None, false),
        Proximity::Space(search) => search.with_distances(),
    };
    let nearest = search.knn(neighbors, control)?.to_graph(Symmetry::Union)?;
    match search.space().content() {
        Some((_, Correlation | Cosine | ExtendedJaccard | Gower | Hamming | Jaccard | Matching)) => {
            Graph::from_lists(nearest.len(), Some(Meaning::Similarity), false, |row, edges| {
                let similar = nearest.edges_of(row).filter(|&(_, distance)| distance < 1.0);
                edges.extend(similar.map(|(other, distance)| (other, 1.0 - distance)));
            })
        }
        _ => Ok(nearest),
    }
}

/// The sum of each row's values, which [`Balance::Values`] balances.
///
/// To balance the values that rows had before scaling, pass these as the weights under [`Balance::Rows`].
pub fn row_values(rows: &Rows<'_>) -> Result<Vec<f64>> {
    fn sum<T: Real>(values: &[T]) -> f64 {
        values.iter().map(|value| value.to_f64()).sum()
    }
    let all = 0..rows.len();
    let sums: Vec<f64> = match_numeric!(
        rows,
        dense => all.map(|row| sum(dense.row(row))).collect(),
        sparse => all.map(|row| sum(sparse.row(row).1)).collect(),
        other => match other {
            Rows::Bits(bits) => all.map(|row| bits.row(row).iter().map(|word| f64::from(word.count_ones())).sum()).collect(),
            _ => return Err(no_values()),
        },
    );
    match sums.iter().position(|sum| !(0.0..f64::INFINITY).contains(sum)) {
        Some(row) => {
            let problem =
                format!("its values sum to {}, which cannot be balanced; balance rows instead", sums[row]);
            Err(Error::Row { row, problem })
        }
        None => Ok(sums),
    }
}

fn no_values() -> Error {
    Error::parameter(
        "balance",
        "by values needs numeric rows, or a graph with vertex weights; balance rows instead",
    )
}
