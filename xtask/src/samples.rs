//! The small generated files in `docs/samples`, on which the examples in the docs run.

mod graphs;
mod tables;
mod texts;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand_distr::{Distribution, StandardNormal};

use crate::shell::root;

/// Writes every sample.
pub(crate) fn write() -> Result<()> {
    for (path, content) in all() {
        fs::write(&path, content)?;
        println!("{}", path.display());
    }
    Ok(())
}

fn all() -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    // Each file has a generator of its own, so that a change to one leaves the others as they are.
    let random = || Random::seed_from_u64(1);
    let files = [
        ("shapes.csv", tables::shapes(&mut random()).into()),
        ("places.csv", tables::places(&mut random()).into()),
        ("customers.csv", tables::customers(&mut random()).into()),
        ("survey.csv", tables::survey(&mut random()).into()),
        ("vectors.npy", tables::vectors(&mut random())),
        ("documents.txt", texts::documents(&mut random()).into()),
        ("reviews.csv", texts::reviews(&mut random()).into()),
        ("baskets.txt", texts::baskets(&mut random()).into()),
        ("network.graph", graphs::network(&mut random()).into()),
        ("friends.edges", graphs::friends(&mut random()).into()),
    ];
    files.into_iter().map(|(name, content)| (root().join("docs/samples").join(name), content))
}

fn normal(random: &mut Random, mean: f64, deviation: f64) -> f64 {
    let standard: f64 = StandardNormal.sample(random);
    mean + deviation * standard
}

/// Each row's group, in random order, for groups of these sizes.
fn memberships(random: &mut Random, sizes: impl IntoIterator<Item = usize>) -> Vec<usize> {
    use rand::seq::SliceRandom;

    let mut groups: Vec<_> =
        sizes.into_iter().enumerate().flat_map(|(group, size)| vec![group; size]).collect();
    groups.shuffle(random);
    groups
}

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

#[test]
fn the_files_are_what_the_generator_writes() {
    for (path, content) in all() {
        assert!(
            fs::read(&path).unwrap() == content,
            "{} is stale: run `cargo xtask samples`",
            path.display()
        );
    }
}
