//! Conversions between distances and similarities.

use super::{Graph, Meaning};

impl Graph<'_> {
    /// The graph with similarities for weights: 1 / (1 + d / m) for a distance d, where m is the mean distance
    /// over the edges, so that the unit of distance does not matter.
    pub fn to_similarities(&self) -> Graph<'_> {
        match self.weights() {
            Some(distances) if self.meaning == Meaning::Distance => {
                let mean: f64 = distances.iter().map(|distance| distance / distances.len() as f64).sum();
                self.reweighted(Meaning::Similarity, |d| if d > 0.0 { 1.0 / (1.0 + d / mean) } else { 1.0 })
            }
            _ => self.view(),
        }
    }

    /// The graph with distances for weights: 1 − s for a similarity s, after dividing by the greatest where
    /// that exceeds 1. In a graph without weights every edge is of length 1.
    pub fn to_distances(&self) -> Graph<'_> {
        match self.weights() {
            Some(similarities) if self.meaning != Meaning::Distance => {
                let greatest = similarities.iter().fold(1.0, |greatest: f64, &s| greatest.max(s));
                self.reweighted(Meaning::Distance, |s| 1.0 - s / greatest)
            }
            _ => Graph { meaning: Meaning::Distance, ..self.view() },
        }
    }

    fn reweighted(&self, meaning: Meaning, convert: impl Fn(f64) -> f64) -> Graph<'_> {
        let weights = self
            .weights()
            .map(|weights| weights.iter().map(|&weight| convert(weight)).collect::<Vec<_>>().into());
        Graph { weights, meaning, ..self.view() }
    }
}
