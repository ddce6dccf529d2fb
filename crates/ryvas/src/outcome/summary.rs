use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};

use super::Curve;
use crate::Carried;
use crate::text::{count, number, plain, printable, some_of};

/// A run in a few lines. It displays as the text that the command line shows, and serialises as its JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The method's name.
    pub method: &'static str,
    /// The number of input rows.
    pub rows: usize,
    /// How many of them were not used: by `where`, for missing cells, or for having no distance.
    pub left_out: usize,
    /// The table's columns that were used.
    pub columns: Vec<String>,
    /// The number of features before any reduction, unless the input is a matrix or graph.
    pub features: Option<usize>,
    /// The table's other columns.
    pub carried: Vec<Carried>,
    /// The metric, or what the values of a matrix or graph are.
    pub metric: Option<String>,
    /// What was done to the features.
    pub preparation: Vec<String>,
    /// The method's parameters.
    pub parameters: Map<String, Value>,
    /// Those of them that the recipe left open.
    pub derived: Vec<String>,
    /// The number of clusters, from a method that makes them.
    pub clusters: Option<usize>,
    /// The number of rows in each.
    pub sizes: Vec<usize>,
    /// The number of rows that were used, but are in none.
    pub noise: usize,
    /// The method's own figures, such as `squared_error`, `modularity` or `recall`.
    #[serde(flatten)]
    pub facts: Map<String, Value>,
    /// The evidence behind a chosen parameter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub curve: Option<Curve>,
    /// The terms that set each cluster apart, where there is text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<Vec<String>>,
    /// The groups of `within`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
    /// What the user should know.
    pub notices: Vec<String>,
    /// Why `cluster` chose as it did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
    /// The command that repeats the run, with nothing left open.
    pub command: String,
    /// The time taken, if the caller fills it in.
    pub seconds: Option<f64>,
}

/// One group of `within`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    /// Its value in the column of boundaries.
    pub name: String,
    /// Its number of rows.
    pub rows: usize,
    /// Its number of clusters.
    pub clusters: Option<usize>,
    /// The method's parameters there.
    pub parameters: Map<String, Value>,
    /// The method's own figures there.
    #[serde(flatten)]
    pub facts: Map<String, Value>,
}

/// The figures whose sum over groups is that of the whole.
const ADDITIVE: [&str; 10] = [
    "squared_error",
    "loss",
    "log_likelihood",
    "cut",
    "core_rows",
    "noise_attached",
    "edges",
    "duplicate_groups",
    "kept",
    "duplicates",
];

impl Group {
    /// The figures of all `groups` together: sums, and the lowest recall.
    pub(crate) fn totals(groups: &[Self]) -> Map<String, Value> {
        let all = |name: &'static str| groups.iter().filter_map(move |group| group.facts.get(name));
        let sum = |name| match all(name).all(Value::is_u64) {
            true => Value::from(all(name).filter_map(Value::as_u64).sum::<u64>()),
            false => all(name).filter_map(Value::as_f64).sum::<f64>().into(),
        };
        let sums = ADDITIVE
            .into_iter()
            .filter(|name| all(name).next().is_some())
            .map(|name| (name.into(), sum(name)));
        let recall = all("recall").filter_map(Value::as_f64).reduce(f64::min);
        sums.chain(recall.map(|recall| ("recall".into(), recall.into()))).collect()
    }
}

/// How many clusters, columns or groups a line names.
const SHOWN: usize = 12;

impl Summary {
    fn headline(&self) -> String {
        let mut parts = vec![count(self.rows, "row")];
        if let Some(clusters) = self.clusters {
            let share = 100.0 * self.noise as f64 / (self.rows - self.left_out).max(1) as f64;
            parts.push(count(clusters, "cluster"));
            parts.push(if self.noise == 0 {
                "no noise".into()
            } else {
                format!("{} noise ({share:.1}%)", self.noise)
            });
        }
        parts.extend((self.left_out > 0).then(|| format!("{} left out", self.left_out)));
        parts.extend(self.seconds.map(|seconds| format!("{seconds:.2} s")));
        format!("{}: {}", self.method, parts.join(", "))
    }

    pub(crate) fn lines(&self) -> Vec<(String, String)> {
        let features = match (self.columns.is_empty(), self.features) {
            (true, features) => features.map(|features| features.to_string()).unwrap_or_default(),
            (false, Some(features)) if features != self.columns.len() => {
                format!("{} ({})", some_of(self.columns.iter(), SHOWN), count(features, "feature"))
            }
            (false, _) => some_of(self.columns.iter(), SHOWN),
        };
        let carried = self.carried.iter().map(|Carried { column, reason }| match reason {
            Some(reason) => format!("{column} ({reason})"),
            None => column.clone(),
        });
        let parameters = self.parameters.iter().filter(|(_, value)| **value != false).map(|(name, value)| {
            let mark = if self.derived.contains(name) { " (derived)" } else { "" };
            let name = name.replace('_', "-");
            if *value == true { name } else { format!("{name} {}{mark}", shown(value)) }
        });
        let per_group = self.derived.iter().filter(|name| !self.parameters.contains_key(*name));
        let per_group = per_group.map(|name| format!("{} derived for each group", name.replace('_', "-")));
        let groups = self.groups.iter().map(|group| match group.clusters {
            Some(clusters) => format!("{} ({})", group.name, count(clusters, "cluster")),
            None => group.name.clone(),
        });
        let mut lines: Vec<(String, String)> = [
            ("columns", features),
            ("carried", some_of(carried, SHOWN)),
            ("prepared", self.preparation.join(", ")),
            ("metric", self.metric.clone().unwrap_or_default()),
            ("parameters", parameters.chain(per_group).collect::<Vec<_>>().join(", ")),
            ("within", some_of(groups, SHOWN)),
            ("sizes", some_of(self.sizes.iter(), 2 * SHOWN)),
        ]
        .map(|(name, text)| (name.into(), text))
        .into();
        let facts = self.facts.iter().filter(|(_, value)| !value.is_object());
        lines.extend(facts.map(|(name, value)| (name.replace('_', " "), shown(value))));
        if let Some(Curve { axes, points, .. }) =
            self.curve.as_ref().filter(|curve| curve.axes[0] == "k" && curve.axes[1] != "gap")
        {
            let points =
                points.iter().map(|&[k, value]| format!("{k}: {}", number(crate::text::rounded(value, 4))));
            lines.push((format!("{} by k", axes[1]), some_of(points, 5 * SHOWN)));
        }
        let terms = self.terms.iter().enumerate().take(2 * SHOWN);
        lines.extend(terms.map(|(cluster, terms)| (format!("cluster {cluster}"), terms.join(", "))));
        lines.retain(|(_, text)| !text.is_empty());
        lines
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Number(real) if real.is_f64() => real.as_f64().map(number).unwrap_or_default(),
        Value::Array(items) => some_of(items.iter().map(shown), SHOWN),
        Value::Bool(is_so) => if *is_so { "yes" } else { "no" }.into(),
        Value::Null => String::new(),
        other => plain(other),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{}", self.headline())?;
        let lines = self.lines();
        let width = lines.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        for (name, text) in lines {
            writeln!(formatter, "  {name:width$}  {}", printable(&text))?;
        }
        for notice in &self.notices {
            writeln!(formatter, "note: {}", printable(notice))?;
        }
        for reason in &self.reasons {
            writeln!(formatter, "why: {reason}")?;
        }
        if !self.reasons.is_empty() {
            writeln!(formatter, "The same result comes from:\n{}", self.command)?;
        }
        Ok(())
    }
}
