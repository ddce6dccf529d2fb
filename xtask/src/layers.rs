//! Which crate may depend on which.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{Run, cargo};

/// A crate depends only on crates in earlier rows. docs/architecture.md says why.
const ROWS: &[&[&str]] = &[
    &["ryvas-core"],
    &["ryvas-metrics", "ryvas-linalg", "ryvas-io", "ryvas-plot"],
    &["ryvas-graph", "ryvas-minhash"],
    &["ryvas-centroid", "ryvas-eval", "ryvas-embed"],
    &["ryvas-linkage", "ryvas-density", "ryvas-partition"],
    &["ryvas"],
    &["ryvas-cli"],
    &["ryvas-python"],
    &["ryvas-tests", "xtask"],
];

/// What a team that adds the crate of one method must not get with it.
const NOT_FOR_METHODS: &[&str] = &["ryvas-io", "ryvas-plot", "clap", "anyhow", "indicatif"];

/// A crate of the workspace.
pub(crate) struct Member {
    pub(crate) name: String,
    /// Without those that only its tests need.
    dependencies: Vec<String>,
}

impl Member {
    /// Whether it is the pipeline, or a crate beneath it.
    pub(crate) fn is_library(&self) -> bool {
        row_of(&self.name) <= row_of("ryvas")
    }
}

/// The crates of the workspace, those of the first row first.
pub(crate) fn members() -> Result<Vec<Member>> {
    let metadata: Value = serde_json::from_str(&cargo("metadata --no-deps --format-version 1").read()?)?;
    let name = |item: &Value| item["name"].as_str().unwrap_or_default().to_owned();
    let member = |package: &Value| {
        let dependencies = package["dependencies"].as_array().into_iter().flatten();
        let dependencies = dependencies.filter(|dependency| dependency["kind"] != "dev").map(name).collect();
        Member { name: name(package), dependencies }
    };
    let packages = metadata["packages"].as_array().context("cargo listed no packages")?;
    let mut members: Vec<_> = packages.iter().map(member).collect();
    members.sort_by_key(|member| row_of(&member.name));
    Ok(members)
}

/// Fails if any crate depends on one that it may not.
pub(crate) fn check() -> Result<()> {
    let faults: Vec<_> = members()?.iter().flat_map(faults).collect();
    ensure!(faults.is_empty(), "the crates are not layered:\n  {}", faults.join("\n  "));
    Ok(())
}

fn row_of(name: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&name))
}

fn faults(Member { name, dependencies }: &Member) -> Vec<String> {
    let Some(row) = row_of(name) else {
        return vec![format!("{name} has no row; give it one in {}", file!())];
    };
    let is_below_pipeline = Some(row) < row_of("ryvas");
    let is_forbidden = |dependency: &&String| {
        row_of(dependency) >= Some(row) || is_below_pipeline && NOT_FOR_METHODS.contains(&dependency.as_str())
    };
    dependencies
        .iter()
        .filter(is_forbidden)
        .map(|other| format!("{name} may not depend on {other}"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(name: &str, dependencies: &[&str]) -> usize {
        faults(&Member { name: name.into(), dependencies: dependencies.iter().map(|&d| d.into()).collect() })
            .len()
    }

    #[test]
    fn earlier_rows_are_allowed() {
        assert_eq!(count("ryvas-density", &["ryvas-core", "ryvas-graph", "rayon"]), 0);
        assert_eq!(count("ryvas", &["ryvas-io", "ryvas-plot"]), 0);
    }

    #[test]
    fn siblings_later_rows_file_formats_and_strangers_are_not() {
        assert_eq!(count("ryvas-density", &["ryvas-linkage", "ryvas", "ryvas-io", "clap"]), 4);
        assert_eq!(count("ryvas-new", &[]), 1);
    }
}
