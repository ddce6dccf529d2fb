//! From distances alone to the whole tree: rounds of merges on shortlists, then a matrix once few clusters remain.

use rayon::prelude::*;
use ryvas_core::{Control, Dense, Error, Result};
use ryvas_graph::knn;
use ryvas_metrics::{Coordinates, Metric, Norm};

use crate::history::History;
use crate::members::Members;
use crate::nearby::{Shortlist, merge_proven};
use crate::rule::Summary;
use crate::{Linkage, matrix};

/// How many clusters are listed for each row of a cluster.
const LISTED: usize = 16;

/// A matrix of this many clusters is quicker than any round.
const FEW: usize = 1500;

/// A matrix of this many clusters, about 600 MiB, is quicker than more passes over all pairs of rows.
const MANY: usize = 10_000;

fn knob(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Merges all clusters, and records that in `history`.
pub(crate) fn merge_all(mut members: Members, history: &mut History, control: &Control) -> Result<()> {
    let linkage = members.linkage;
    if !linkage.is_reducible() {
        let (job, remedy) =
            (format!("the matrix for {linkage} linkage"), "average and ward linkage need none");
        control.afford(matrix::bytes(members.len()), &job, remedy)?;
        return by_matrix(&members, history, control);
    }
    if members.len() == members.space.len() && members.len() > FEW {
        let shortlists = nearest_rows(&members, control)?;
        merge_round(&mut members, shortlists, history, control)?;
    }
    // Ward's clusters can be replaced by their means, so that its passes get ever shorter.
    if let Some(points) =
        members.space.coordinates().filter(|points| linkage == Linkage::Ward && is_euclidean(points))
    {
        let mut remaining = Some(means(members, points)?);
        while let Some((rows, sizes)) = remaining.take() {
            let space = ryvas_metrics::space(rows, Metric::Euclidean)?;
            let mut members = Members::new(&*space, linkage, (0..).zip(sizes));
            if !pass(&mut members, FEW, history, control)? {
                remaining = space.coordinates().map(|points| means(members, points)).transpose()?;
            }
        }
        return Ok(());
    }
    while !pass(&mut members, knob("MANY", MANY), history, control)? {}
    Ok(())
}

fn is_euclidean(points: &Coordinates) -> bool {
    points.norm() == Norm::Squares && points.distance(4.0) == 2.0
}

/// The mean and the size of each cluster.
fn means(members: Members, points: Coordinates) -> Result<(Dense<'static, f64>, Vec<f64>)> {
    let mut means = vec![0.0; members.len() * points.width()];
    means.par_chunks_mut(points.width()).enumerate().for_each_init(
        || vec![0.0; points.width()],
        |point, (cluster, mean)| {
            for &(row, share) in members.rows(cluster as u32) {
                points.write(row as usize, point);
                mean.iter_mut().zip(&*point).for_each(|(mean, coordinate)| *mean += share * coordinate);
            }
        },
    );
    Ok((Dense::new(means, points.width())?, members.summaries().iter().map(|summary| summary.size).collect()))
}

/// The shortlists of clusters that are still single rows, from a neighbour search.
fn nearest_rows(members: &Members, control: &Control) -> Result<Vec<Shortlist>> {
    let t = std::time::Instant::now();
    let (linkage, least) = (members.linkage, Summary::point(members.least_size()));
    let listed = knob("FIRST", if linkage == Linkage::Ward { 16 } else { 48 });
    let neighbors = knn(members.space, listed, control)?;
    if knob("TRACE", 0) == 1 {
        eprintln!("knn {:?}", t.elapsed());
    }
    let shortlist = |row: usize| {
        let value = |d: f64, other| {
            linkage.value(if linkage.is_squared() { d * d } else { d }, members.summary(row as u32), other)
        };
        let near = neighbors.of(row).iter().zip(neighbors.distances_of(row));
        Shortlist {
            near: near.map(|(&other, &distance)| (other, value(distance, members.summary(other)))).collect(),
            floor: value(neighbors.distances_of(row)[listed - 1], least),
        }
    };
    Ok((0..members.len()).into_par_iter().map(shortlist).collect())
}

/// Measures all pairs of clusters once, and merges what that allows: all of them if they are at most `few`.
/// Tells whether one is left.
fn pass(members: &mut Members, few: usize, history: &mut History, control: &Control) -> Result<bool> {
    let before = members.len();
    if before <= few && matrix::bytes(before) <= control.max_memory() {
        return by_matrix(members, history, control).map(|()| true);
    }
    let t = std::time::Instant::now();
    let listed = knob("LISTED", LISTED);
    let stage = control.stage("listing near clusters", members.space.len());
    let shortlists = members.scan(false, &stage, |cluster, values| {
        Shortlist::least(&values, cluster, listed * members.rows(cluster as u32).len())
    })?;
    if knob("TRACE", 0) == 1 {
        eprintln!("lists {:?}", t.elapsed());
    }
    merge_round(members, shortlists, history, control)?;
    // The closest pair is always proven, unless its value has overflowed.
    if members.len() == before {
        return Err(Error::input(format!(
            "the distances are too large for {} linkage; scale them first",
            members.linkage
        )));
    }
    Ok(members.len() == 1)
}

fn merge_round(
    members: &mut Members,
    shortlists: Vec<Shortlist>,
    history: &mut History,
    control: &Control,
) -> Result<()> {
    let (t, before) = (std::time::Instant::now(), members.len());
    let stage = control.stage("merging near clusters", members.len() - 1);
    history.extend(&merge_proven(members, shortlists, knob("LONGEST", usize::MAX), &stage)?);
    history.renumber(&members.renumber());
    if knob("TRACE", 0) == 1 {
        eprintln!("round {before} -> {} {:?}", members.len(), t.elapsed());
    }
    Ok(())
}

fn by_matrix(members: &Members, history: &mut History, control: &Control) -> Result<()> {
    let t = std::time::Instant::now();
    let rows =
        members.scan(true, &control.stage("measuring distances", members.space.len()), |_, values| values)?;
    let t1 = t.elapsed();
    history.extend(&matrix::merge_all(members.linkage, rows, members.summaries(), control)?);
    if knob("TRACE", 0) == 1 {
        eprintln!("matrix {} fill {t1:?} all {:?}", members.len(), t.elapsed());
    }
    Ok(())
}
