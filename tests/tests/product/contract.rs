//! The promises that every clusterer keeps.

mod clusterers;
mod edges;
mod rows;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ryvas::io::Table;
use ryvas::{
    Control, Edge, Error, Extras, Graph, Input, Meaning, Metric, Model, NOISE, Outcome, Pairwise, Recipe,
    Rows,
};

use self::clusterers::{COPIES, GRAPH, MATRIX, NOT_EUCLIDEAN, ORDER, WEIGHTS, for_each};
use self::rows::{dense, grids, points, select, sets, shuffled};

/// All that an outcome tells, to the last digit.
fn digest(outcome: &Outcome) -> String {
    let tree = outcome.tree.as_ref().map(|tree| &tree.dendrogram);
    format!(
        "{:?}",
        (&outcome.labels, &outcome.arrays, &outcome.centers, &outcome.medoids, tree, &outcome.summary)
    )
}

#[test]
fn groups_that_lie_far_apart_are_found_and_never_mixed() {
    for_each(0, |method| {
        let labels = method.labels(&method.or_sets(points(300, 3, 30.0)).into());
        assert!(labels.members().iter().all(|rows| rows.iter().all(|row| row % 3 == rows[0] % 3)));
        assert!(labels.clusters() >= 3 && labels.noise() < 150, "{:?}", labels.sizes());
    });
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let pools =
        [1, 2, 7].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for_each(0, |method| {
        for rows in [method.or_sets(grids(24)), method.touching(2500), method.or_sets(points(700, 24, 0.7))] {
            let input = Input::from(rows);
            let [one, two, seven] = pools.each_ref().map(|pool| pool.install(|| digest(&method.run(&input))));
            assert!(one == two && one == seven, "{} rows", input.len());
        }
    });
}

#[test]
fn concurrent_calls_do_not_disturb_each_other() {
    for_each(0, |method| {
        let inputs = [300, 301, 300, 302].map(|rows| Input::from(method.touching(rows)));
        let together = std::thread::scope(|scope| {
            inputs
                .each_ref()
                .map(|input| scope.spawn(|| digest(&method.run(input))))
                .map(|call| call.join().unwrap())
        });
        assert!(together == inputs.each_ref().map(|input| digest(&method.run(input))));
    });
}

#[test]
fn shuffled_rows_give_the_same_partition_even_with_ties() {
    for_each(ORDER, |method| {
        let rounded = dense(600, 2, |row, column| (row * (row + column + 1) / 7 % (23 + column)) as f64);
        for rows in [method.touching(600), grids(9), sets(400), rounded.into()] {
            let order = shuffled(rows.len());
            let after = method.labels(&rows.select(&order).into());
            assert!(after == select(&method.labels(&rows.view().into()), &order), "{} rows", rows.len());
        }
    });
}

#[test]
fn identical_rows_share_a_cluster() {
    for_each(COPIES, |method| {
        let originals: Vec<u32> = (0..300).chain(0..100).chain([7; 60]).collect();
        let labels = method.labels(&method.touching(300).select(&originals).into());
        assert!(
            originals
                .iter()
                .enumerate()
                .all(|(row, &original)| labels.cluster_of(row) == labels.cluster_of(original as usize))
        );
    });
}

#[test]
fn a_matrix_and_a_graph_give_the_result_of_their_rows() {
    let rows = points(200, 2, 4.0);
    let space = ryvas::metrics::space(rows.view(), Metric::Euclidean).unwrap();
    let matrix = Pairwise::new(dense(200, 200, |a, b| space.distance(a, b)), Meaning::Distance).unwrap();
    let edge = |source: u32, target: u32| Edge {
        source,
        target,
        weight: space.distance(source as usize, target as usize),
    };
    let edges: Vec<_> =
        (0..200).flat_map(|target| (0..target).map(move |source| edge(source, target))).collect();
    let graph = Graph::from_edges(200, &edges, Some(Meaning::Distance), false).unwrap();
    for (promise, input) in [(MATRIX, Input::from(matrix)), (GRAPH, Input::from(graph))] {
        for_each(promise, |mut method| {
            // Parameters that were derived from the rows may depend on the number of their columns.
            let outcome = method.run(&rows.view().into());
            method.recipe.method = outcome.recipe.method;
            assert!(Some(method.labels(&input)) == outcome.labels);
        });
    }
}

#[test]
fn within_gives_each_group_the_result_that_it_has_alone() {
    for_each(0, |mut method| {
        let (rows, side) = (method.touching(400), |row: &u32| if row % 5 < 2 { "east" } else { "west" });
        let members = |name| (0..400).filter(|row| side(row) == name).collect::<Vec<u32>>();
        let alone = ["east", "west"].map(|name| method.labels(&rows.select(&members(name)).into()));

        let mut table = Table::new(400);
        table.push_column("side", (0..400).map(|row| side(&row))).unwrap();
        method.recipe.preparation.within = Some("side".into());
        let labels = method.labels(&Input::from(rows).with_table(table).unwrap());
        assert!(labels.members().iter().all(|rows| rows.iter().all(|row| side(row) == side(&rows[0]))));
        // `cluster` makes one choice for all groups.
        if method.recipe.method.name() != "cluster" {
            assert!(["east", "west"].map(|name| select(&labels, &members(name))) == alone);
        }
    });
}

#[test]
fn a_weight_counts_as_copies() {
    for_each(WEIGHTS, |method| {
        let (rows, weight) = (method.touching(240), |row: u32| [1, 1, 4, 2, 1][row as usize % 5]);
        let copies = (0..240).chain((0..240).flat_map(|row| vec![row; weight(row) - 1])).collect::<Vec<_>>();
        let weights: Vec<f64> = (0..240).map(|row| weight(row) as f64).collect();
        let weighted = method.labels(&Input::from(rows.view()).with_weights(weights).unwrap());
        assert!(weighted == select(&method.labels(&rows.select(&copies).into()), &copies[..240]));
    });
}

#[test]
fn the_recipe_of_an_outcome_repeats_it() {
    for_each(0, |method| {
        let input = Input::from(method.touching(300));
        let outcome = method.run(&input);
        let saved = Recipe::from_toml(&outcome.recipe.to_toml().unwrap()).unwrap();
        assert!(saved.run(&input, &Control::default()).unwrap().labels == outcome.labels);
    });
}

#[test]
fn a_saved_model_gives_the_fitted_rows_their_labels_back() {
    for_each(0, |method| {
        let (input, control) = (Input::from(method.touching(600)), Control::default());
        let extras = Extras { model: true, ..Extras::default() };
        let outcome = method.recipe.prepare(&input, &control).unwrap().run(extras, &control).unwrap();
        let model = Model::from_bytes(&outcome.model.unwrap().to_bytes().unwrap()).unwrap();
        let again = model.predict(&input, false, &control).unwrap().labels;
        let same = again.iter().zip(outcome.labels.unwrap().as_slice()).filter(|(a, b)| a == b).count();
        assert!(same >= 594, "{same} of 600");
    });
}

#[test]
fn attaching_noise_changes_nothing_else() {
    for_each(0, |mut method| {
        let input = Input::from(method.touching(300));
        let before = method.labels(&input);
        method.recipe.attach_noise = true;
        let after = method.labels(&input);
        let clustered: Vec<u32> = (0..300).filter(|&row| before.as_slice()[row as usize] != NOISE).collect();
        assert!(select(&after, &clustered) == select(&before, &clustered));
        assert!(after.noise() == 0 || before.clusters() == 0);
    });
}

#[test]
fn the_unit_of_distance_does_not_matter() {
    for_each(0, |method| {
        if method.promises & NOT_EUCLIDEAN == 0 && !method.recipe.method.parameters().contains_key("eps") {
            let rows = points(300, 2, 30.0);
            let labels = |unit: f64| {
                method.labels(&Rows::from(dense(300, 2, |row, column| unit * rows.row(row)[column])).into())
            };
            let usual = labels(1.0);
            // A derived radius is rounded to a few decimal digits.
            assert!([1e-6, 1e9].map(labels).iter().all(|labels| *labels == usual));
        }
    });
}

/// Promptness is counted in steps, not seconds: once cancelled, a job may only finish the blocks it has begun.
#[test]
fn a_cancelled_job_stops_at_its_next_step() {
    for_each(0, |method| {
        let input = Input::from(method.touching(3000));
        let (switch, reports) = (Control::default(), Arc::new(AtomicUsize::new(0)));
        let counter = reports.clone();
        let control = switch.clone().with_progress(move |_, _, _| {
            counter.fetch_add(1, Relaxed);
            switch.cancel();
        });
        assert_eq!(method.recipe.run(&input, &control).err(), Some(Error::Cancelled));
        assert!(reports.load(Relaxed) <= 4 + 2 * rayon::current_num_threads(), "{reports:?} reports");
        assert_eq!(method.recipe.run(&input, &control).err(), Some(Error::Cancelled));
    });
}
