use ryvas_eval::{Choice, Control, Criterion, Dense, Metric, Result, choose_k, space};

use crate::{blobs, labels};

const CRITERIA: [Criterion; 3] = [Criterion::Elbow, Criterion::Mdl, Criterion::Silhouette];

/// Row `i` is of group `i % 5`. Fewer clusters merge the last groups; more take parts off the first.
fn choose(
    rows: Dense<'_, f64>,
    ks: std::ops::RangeInclusive<usize>,
    criterion: Criterion,
    most: usize,
) -> Result<Choice> {
    let count = rows.len() as i32;
    choose_k(&*space(rows, Metric::Euclidean)?, None, ks, criterion, &Control::default(), |k| {
        let k = k.min(most) as i32;
        Ok(labels((0..count).map(|row| if row % 20 < k { row % 20 } else { (row % 5).min(k - 1) })))
    })
}

#[test]
fn every_criterion_finds_five_groups() {
    let groups: Vec<i32> = (0..200).map(|row| row % 5).collect();
    for criterion in CRITERIA {
        let choice = choose(blobs(&groups, 2, 12.0), 1..=15, criterion, 20).unwrap();
        assert_eq!(choice.k, 5, "{criterion:?}");
        assert!(
            choice
                .curve
                .iter()
                .map(|point| point.k)
                .eq(1 + usize::from(criterion == Criterion::Silhouette)..=15)
        );
    }
}

#[test]
fn five_distinct_rows_give_five_whether_or_not_copies_are_split() {
    let rows = Dense::new((0..200).map(|row| f64::from(row % 5) / 10.0).collect::<Vec<_>>(), 1).unwrap();
    for (criterion, most) in CRITERIA.into_iter().flat_map(|criterion| [(criterion, 5), (criterion, 20)]) {
        let choice = choose(rows.view(), 2..=12, criterion, most).unwrap();
        assert_eq!((choice.k, choice.curve.len()), (5, most.min(12) - 1), "{criterion:?}");
        assert!(choice.curve.iter().all(|point| point.value.is_finite()));
    }
}

#[test]
fn copies_of_one_row_give_the_least_k() {
    for criterion in CRITERIA {
        assert_eq!(choose(Dense::new(vec![0.1; 300], 1).unwrap(), 2..=4, criterion, 1).unwrap().k, 2);
    }
}

#[test]
fn a_range_without_a_choice_is_refused() {
    let rows = Dense::new(&[0.0, 1.0, 5.0], 1).unwrap();
    for (ks, criterion) in
        [(0..=2, Criterion::Mdl), (3..=9, Criterion::Elbow), (1..=1, Criterion::Silhouette)]
    {
        assert!(choose(rows.view(), ks, criterion, 20).unwrap_err().to_string().starts_with("k must"));
    }
}
