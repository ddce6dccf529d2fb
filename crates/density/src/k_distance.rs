use rayon::prelude::*;
use ryvas_core::{Control, Result};
use ryvas_graph::Proximity;

/// The most rows whose distances make the curve.
const SAMPLE: usize = 4096;

/// The k-distance curve: for each row, the least `eps` that makes it a core row, in rising order.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct KDistances {
    /// The distances, of all rows or of a sample that is drawn by content.
    pub distances: Vec<f64>,
    /// The position where the curve turns from the rows in clusters to the noise.
    pub knee: usize,
}

impl KDistances {
    /// The curve for `min_points`, the row itself counted.
    pub fn new<'a>(input: impl Into<Proximity<'a>>, min_points: usize, control: &Control) -> Result<Self> {
        let input = input.into();
        crate::check_input(&input, None)?;
        let k = min_points.max(2).min(input.len());
        let lists = match input {
            Proximity::Graph(graph) => Proximity::Graph(&graph.to_undirected()).knn(k.max(2) - 1, control)?,
            Proximity::Space(search) => {
                let (space, rows) = (search.space(), (0..input.len() as u32).collect::<Vec<_>>());
                let shuffled =
                    |&row: &u32| (space.hash(row as usize).wrapping_mul(0x9e37_79b9_7f4a_7c15), row);
                let mut sample: Vec<_> = rows.par_iter().with_min_len(1024).map(shuffled).collect();
                if sample.len() > SAMPLE {
                    sample.select_nth_unstable(SAMPLE);
                }
                let sample: Vec<u32> = sample.iter().take(SAMPLE).map(|drawn| drawn.1).collect();
                search.with_distances().knn_among(&sample, &rows, k, control)?
            }
        };
        let mut distances: Vec<f64> =
            (0..lists.len()).filter_map(|row| lists.distances_of(row).last().copied()).collect();
        distances.sort_unstable_by(f64::total_cmp);
        Ok(Self { knee: knee(&distances), distances })
    }

    /// The distance at the knee.
    pub fn eps(&self) -> f64 {
        self.distances.get(self.knee).copied().unwrap_or(0.0)
    }
}

/// The point that lies farthest below the curve's chord. The top hundredth is left out, or one far outlier would
/// set the chord; so are rows with enough copies, which are core at any distance.
fn knee(distances: &[f64]) -> usize {
    let first = distances.partition_point(|&distance| distance == 0.0);
    let curve = &distances[first..];
    let Some(last) = (curve.len() - curve.len() / 100).checked_sub(1) else { return 0 };
    let slope = (curve[last] - curve[0]) / last.max(1) as f64;
    let depth = |at: &usize| slope * *at as f64 - curve[*at];
    first + (last / 2..=last).max_by(|a, b| depth(a).total_cmp(&depth(b))).unwrap_or(last)
}
