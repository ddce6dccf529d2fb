use ryvas_core::{Error, Graph, Labels, Result};

/// How well labels divide a graph. Each noise vertex counts as a part of its own, except in the balance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GraphScores {
    /// The total weight of the edges between parts.
    pub cut: f64,
    /// The weight of the heaviest part's vertices over the mean of all parts. 1 is even.
    pub balance: f64,
    /// The share of the edges' weight that lies within parts, less the share that chance would put there.
    pub modularity: f64,
}

impl GraphScores {
    /// Scores a directed or undirected graph. Weights that are distances are turned into similarities first.
    pub fn new(graph: &Graph<'_>, labels: &Labels) -> Result<Self> {
        crate::check_len(labels, graph.len())?;
        if labels.clusters() == 0 {
            return Err(Error::input("no vertex is in a cluster"));
        }
        let (graph, clusters) = (graph.to_similarities(), labels.clusters());
        let part = |vertex: usize| labels.cluster_of(vertex).unwrap_or(clusters + vertex);
        let (mut leaving, mut arriving) =
            (vec![0.0; clusters + graph.len()], vec![0.0; clusters + graph.len()]);
        let (mut within, mut between, mut loads) = (0.0, 0.0, vec![0.0; clusters]);
        for vertex in 0..graph.len() {
            for (target, weight) in graph.edges_of(vertex) {
                let (from, to) = (part(vertex), part(target as usize));
                leaving[from] += weight;
                arriving[to] += weight;
                *(if from == to { &mut within } else { &mut between }) += weight;
            }
            if let Some(load) = loads.get_mut(part(vertex)) {
                *load += graph.vertex_weights().map_or(1.0, |weights| weights[vertex]);
            }
        }
        let (total, load): (f64, f64) = (within + between, loads.iter().sum());
        let by_chance: f64 = leaving
            .iter()
            .zip(&arriving)
            .map(|(leaving, arriving)| (leaving / total) * (arriving / total))
            .sum();
        Ok(Self {
            cut: if graph.is_directed() { between } else { between / 2.0 },
            balance: if load > 0.0 {
                loads.iter().copied().fold(0.0, f64::max) * clusters as f64 / load
            } else {
                1.0
            },
            modularity: if total > 0.0 { within / total - by_chance } else { 0.0 },
        })
    }
}
