//! Recipes on data in memory, as a binding to another language runs them.

use ryvas::io::{Classes, Documents, Strings, Table};
use ryvas::methods::{Dbscan, Init, KMeans, KMedoids, Linkage, Score};
use ryvas::{Control, Dense, Error, Extras, Input, Meaning, Model, Outcome, Pairwise, Recipe, Rows, Sparse};

const VALUES: [f64; 6] = [0.0, 1.0, 2.0, 10.0, 11.0, 40.0];

fn fit(recipe: &Recipe, input: &Input<'_>) -> Outcome {
    let control = Control::default();
    recipe
        .prepare(input, &control)
        .unwrap()
        .run(Extras { model: true, ..Extras::default() }, &control)
        .unwrap()
}

/// Labels `input` by a model that has been through its bytes.
fn predict(outcome: &Outcome, input: &Input<'_>, approximate: bool) -> Vec<i32> {
    let model = Model::from_bytes(&outcome.model.as_ref().unwrap().to_bytes().unwrap()).unwrap();
    model.predict(input, approximate, &Control::default()).unwrap().labels
}

#[test]
fn borrowed_rows_reach_the_method_uncopied() {
    let values = VALUES.to_vec();
    let input = Input::from(Dense::new(&values, 1).unwrap());
    let prepared = Recipe::new(Dbscan::default()).prepare(&input, &Control::default()).unwrap();
    assert!(
        matches!(prepared.rows(), Some((Rows::Dense64(rows), _)) if rows.values().as_ptr() == values.as_ptr())
    );
}

#[test]
fn given_centres_and_weights_give_weighted_means() {
    let init = Some(Init::Centers(vec![vec![40.0], vec![0.0]]));
    let recipe = Recipe::new(KMeans { init, ..KMeans::default() });
    assert_eq!(Recipe::from_toml(&recipe.to_toml().unwrap()).unwrap(), recipe);
    let input =
        Input::from(Dense::new(&VALUES, 1).unwrap()).with_weights(&[4.0, 1.0, 1.0, 1.0, 1.0, 1.0]).unwrap();
    let outcome = fit(&recipe, &input);
    assert_eq!(outcome.centers.as_ref().unwrap().values(), [3.0, 40.0]);
    assert_eq!(predict(&outcome, &Dense::new(&[30.0f32, 20.0], 1).unwrap().into(), false), [1, 0]);
}

#[test]
fn a_model_takes_new_rows_of_another_precision_or_layout() {
    let recipe = Recipe::new(Dbscan { eps: Some(1.5.into()), min_points: Some(2) });
    let outcome = fit(&recipe, &Dense::new(&VALUES, 1).unwrap().into());
    let new = Dense::new(&[0.0f32, 12.0, 25.0], 1).unwrap();
    assert_eq!(predict(&outcome, &Sparse::from_dense(&new).into(), false), [0, 1, -1]);
    let wide = Input::from(Dense::new(&VALUES, 2).unwrap());
    assert!(outcome.model.unwrap().predict(&wide, false, &Control::default()).is_err());
}

#[test]
fn tables_and_texts_are_built_in_memory() {
    let mut table = Table::new(6);
    table.push_column("x", VALUES).unwrap();
    table.push_column("kind", ["a", "a", "a", "b", "b", "b"]).unwrap();
    let input = Input::from(table);
    let outcome = fit(&Recipe::new(KMedoids::new(2)), &input);
    assert_eq!(outcome.medoids, Some(vec![1, 4]));
    assert_eq!(predict(&outcome, &input, false), [0, 0, 0, 1, 1, 1]);

    let texts = |texts: &[&str]| Input::from(Documents::from(texts.iter().copied().collect::<Strings>()));
    let outcome = fit(&Recipe::new(KMeans::new(2)), &texts(&["red apple", "green apple", "blue car"]));
    assert_eq!(predict(&outcome, &texts(&["car park", "apple pie", "unheard"]), false), [1, 0, -1]);
}

#[test]
fn a_matrix_gives_a_tree_but_no_model() {
    let input =
        Input::from(Pairwise::new(Dense::new(&[1.0, 9.0, 7.0], 1).unwrap(), Meaning::Distance).unwrap());
    let (recipe, control) =
        (Recipe::new(Linkage { k: Some(2.into()), ..Linkage::default() }), Control::default());
    let tree = recipe.run(&input, &control).unwrap().tree.unwrap();
    assert_eq!(tree.dendrogram.merges().iter().map(|merge| merge.height).collect::<Vec<_>>(), [1.0, 8.0]);
    let saved =
        recipe.prepare(&input, &control).unwrap().run(Extras { model: true, ..Extras::default() }, &control);
    assert!(matches!(saved, Err(Error::Parameter { name: "save", .. })));
}

#[test]
fn labels_are_scored_without_any_rows() {
    let classes =
        |labels: &[i32]| Classes { labels: labels.to_vec(), names: ["p", "q"].into_iter().collect() };
    let input = Input::of_len(4)
        .with_labels(classes(&[0, 0, 1, 1]))
        .unwrap()
        .with_truth(classes(&[1, 1, 0, 0]))
        .unwrap();
    let outcome = Recipe::new(Score::default()).run(&input, &Control::default()).unwrap();
    assert_eq!(outcome.summary.facts["adjusted_rand"], 1.0);
    assert_eq!(outcome.confusion.unwrap().classes, ["q", "p"]);
}

#[test]
fn approximate_assignment_agrees_with_the_exact_one() {
    // Points along a curve through 24 dimensions, in pieces that gaps keep apart.
    let curve = |rows: usize, shift: f32| {
        let place = move |row: usize| (row as f32 + shift) * 60.0 / rows as f32 + (row * 6 / rows) as f32;
        let cells = (0..rows * 24).map(|at| (place(at / 24) * 0.01 * (1 + at % 24) as f32).sin());
        Input::from(Dense::new(cells.collect::<Vec<_>>(), 24).unwrap())
    };
    let outcome =
        fit(&Recipe::new(Dbscan { eps: Some(0.1.into()), min_points: Some(3) }), &curve(51_000, 0.0));
    assert_eq!(outcome.summary.clusters, Some(6));
    let new = curve(3000, 0.3);
    assert_eq!(predict(&outcome, &new, true), predict(&outcome, &new, false));
}
