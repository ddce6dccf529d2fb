//! Every clusterer, and what it promises beyond what all do. A new method adds one line here.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ryvas::{Control, Input, Labels, Outcome, Recipe};

/// Shuffled rows give the same partition.
pub(super) const ORDER: u8 = 1;
/// Identical rows share a cluster.
pub(super) const COPIES: u8 = 2;
/// The matrix of distances gives the rows' result.
pub(super) const MATRIX: u8 = 4;
/// The graph of all distances gives the rows' result.
pub(super) const GRAPH: u8 = 8;
/// A weight gives exactly the result of as many copies, and not only the same objective.
pub(super) const WEIGHTS: u8 = 16;
/// It takes no Euclidean distances.
pub(super) const NOT_EUCLIDEAN: u8 = 32;
const DENSITY: u8 = ORDER | COPIES | MATRIX | GRAPH;

/// Each method as a recipe holds it, with parameters that suit three groups of points.
const CLUSTERERS: &[(&str, u8)] = &[
    (r#"name = "cluster""#, 0),
    (r#"name = "cluster", k = 3"#, 0),
    (r#"name = "kmeans", k = 3"#, COPIES),
    (r#"name = "kmeans", k = 3, variant = "hartigan""#, 0),
    (r#"name = "kmeans", k = 3, variant = "online", order = "random""#, 0),
    (r#"name = "kmeans", k = 3, variant = "mini-batch""#, COPIES),
    (r#"name = "kmeans", k = "2..4", choose = "silhouette""#, COPIES),
    (r#"name = "gmm", k = 3"#, COPIES),
    (r#"name = "kmedoids", k = 3"#, COPIES | MATRIX),
    (r#"name = "kmedoids", k = 3, sample = 100"#, COPIES | MATRIX),
    (r#"name = "linkage", k = 3, method = "single""#, DENSITY | WEIGHTS),
    (r#"name = "linkage", k = 3, method = "mst""#, DENSITY),
    (r#"name = "linkage", k = 3, method = "complete""#, COPIES | MATRIX | GRAPH | WEIGHTS),
    (r#"name = "linkage", k = 3, method = "average""#, COPIES | MATRIX | GRAPH | WEIGHTS),
    (r#"name = "linkage", k = 3, method = "group-average""#, MATRIX | WEIGHTS),
    (r#"name = "linkage", k = 3, method = "weighted""#, COPIES | MATRIX | WEIGHTS),
    (r#"name = "linkage", k = 3, method = "centroid""#, COPIES | WEIGHTS),
    (r#"name = "linkage", k = 3, method = "median""#, COPIES | WEIGHTS),
    (r#"name = "linkage", k = 3, method = "ward""#, COPIES | MATRIX | WEIGHTS),
    (r#"name = "linkage", k = 3, method = "bisecting""#, COPIES),
    (r#"name = "rock", k = 3, theta = 0.5"#, NOT_EUCLIDEAN),
    (r#"name = "dbscan""#, DENSITY),
    (r#"name = "dbscan", eps = 1.0, min_points = 5"#, DENSITY | WEIGHTS),
    (r#"name = "hdbscan""#, DENSITY),
    (r#"name = "hdbscan", min_size = 25, min_points = 5, select = "leaf""#, DENSITY | WEIGHTS),
    (r#"name = "jarvis-patrick""#, DENSITY),
    (r#"name = "snn""#, DENSITY),
    (r#"name = "chameleon", k = 3"#, MATRIX),
    (r#"name = "opossum", k = 3"#, NOT_EUCLIDEAN),
    (r#"name = "leiden""#, MATRIX),
    (r#"name = "valleys""#, 0),
    (r#"name = "manifold", k = 3"#, 0),
];

/// Commands that make clusters, but not of rows.
const OF_OTHER_INPUTS: [&str; 3] = ["cut", "partition", "run"];

/// A method with its parameters.
pub(super) struct Clusterer {
    pub(super) recipe: Recipe,
    pub(super) promises: u8,
}

impl Clusterer {
    #[track_caller]
    pub(super) fn run(&self, input: &Input<'_>) -> Outcome {
        self.recipe.run(input, &Control::default()).unwrap()
    }

    #[track_caller]
    pub(super) fn labels(&self, input: &Input<'_>) -> Labels {
        self.run(input).labels.unwrap()
    }
}

fn recipe(method: &str) -> Recipe {
    Recipe::from_toml(&format!("method = {{ {method} }}")).unwrap()
}

/// Runs `check` on each clusterer that makes these promises, and then names all that failed.
#[track_caller]
pub(super) fn for_each(promises: u8, check: impl Fn(Clusterer)) {
    let chosen = CLUSTERERS.iter().filter(|(_, made)| made & promises == promises);
    let fails = |&&(method, promises): &&(&str, u8)| {
        catch_unwind(AssertUnwindSafe(|| check(Clusterer { recipe: recipe(method), promises }))).is_err()
    };
    let failed: Vec<_> = chosen.filter(fails).map(|(method, _)| *method).collect();
    assert!(failed.is_empty(), "these broke the contract:\n  {}", failed.join("\n  "));
}

#[test]
fn every_command_that_makes_clusters_is_listed() {
    let listed: Vec<_> =
        CLUSTERERS.iter().map(|(method, _)| recipe(method).method.name()).chain(OF_OTHER_INPUTS).collect();
    for command in ryvas_cli::command().get_subcommands() {
        let makes_clusters = command.get_arguments().any(|option| option.get_id() == "profile");
        assert_eq!(listed.contains(&command.get_name()), makes_clusters, "{}", command.get_name());
    }
}
