use std::fmt;

use ryvas_eval::Confusion;
use serde_json::{Value, json};

/// A confusion matrix with the names of its classes and clusters. It displays as a table.
#[derive(Clone, Debug)]
pub struct NamedConfusion {
    /// The counts, and the scores that follow from them.
    pub matrix: Confusion,
    /// The name of each of its classes.
    pub classes: Vec<String>,
    /// The name of each of its clusters.
    pub clusters: Vec<String>,
}

/// The most classes and clusters that the table shows. The largest come first.
const SHOWN: [usize; 2] = [40, 24];

impl NamedConfusion {
    pub(crate) fn to_json(&self) -> Value {
        let cells = self.matrix.cells().iter().map(|cell| {
            let (class, cluster) = (cell.class, cell.cluster);
            json!({
                "class": self.classes[class],
                "cluster": self.clusters[cluster],
                "count": cell.count,
                "precision": self.matrix.precision(class, cluster),
                "recall": self.matrix.recall(class, cluster),
                "f": self.matrix.f(class, cluster),
            })
        });
        json!({ "classes": self.classes, "clusters": self.clusters, "cells": cells.collect::<Vec<_>>() })
    }
}

impl fmt::Display for NamedConfusion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (matrix, shown) = (&self.matrix, self.clusters.len().min(SHOWN[1]));
        let line = |first: &str, cells: Vec<String>, rest: [&str; 5]| -> Vec<String> {
            [first.into()].into_iter().chain(cells).chain(rest.map(String::from)).collect()
        };
        let mut lines = vec![line(
            "class \\ cluster",
            self.clusters[..shown].to_vec(),
            ["rows", "best", "precision", "recall", "F"],
        )];
        for (class, name) in self.classes.iter().enumerate().take(SHOWN[0]) {
            let cells = matrix.cells().iter().filter(|cell| cell.class == class);
            let best = cells.min_by(|a, b| matrix.f(class, b.cluster).total_cmp(&matrix.f(class, a.cluster)));
            let Some(best) = best.map(|cell| cell.cluster) else { continue };
            let [precision, recall, f] =
                [matrix.precision(class, best), matrix.recall(class, best), matrix.f(class, best)]
                    .map(|share| format!("{share:.3}"));
            let counts = (0..shown).map(|cluster| matrix.count(class, cluster).to_string()).collect();
            let rows = matrix.class_sizes()[class].to_string();
            lines.push(line(name, counts, [&rows, &self.clusters[best], &precision, &recall, &f]));
        }
        let total: u64 = matrix.cluster_sizes().iter().sum();
        let sizes = matrix.cluster_sizes()[..shown].iter().map(u64::to_string).collect();
        lines.push(line("rows", sizes, [&total.to_string(), "", "", "", ""]));
        formatter.write_str(&crate::text::aligned(&lines))?;
        if self.classes.len() > SHOWN[0] || self.clusters.len() > shown {
            let (classes, clusters) = (self.classes.len(), self.clusters.len());
            writeln!(
                formatter,
                "(the largest of {classes} classes and {clusters} clusters; --summary FILE.json has all)"
            )?;
        }
        Ok(())
    }
}
