use ryvas_eval::{Control, Dbcv, Dense, Metric, dbcv, space};

use crate::{assert_close, blobs, labels};

fn score(rows: Dense<'_, f64>, groups: &[i32]) -> Dbcv {
    dbcv(&*space(rows, Metric::Euclidean).unwrap(), &labels(groups.to_vec()), &Control::default()).unwrap()
}

#[test]
fn a_worked_example() {
    // On a line, a core distance is the harmonic mean of a row's distances. With x = 0, 2, 3, 6 they are 3,
    // 12/7, 9/5 and 4, and the tree joins 2 and 3 at 9/5. The pair 20, 22 has core distances of 2.
    let found = score(
        Dense::new(&[0.0, 2.0, 3.0, 6.0, 20.0, 22.0, 99.0, 50.0], 1).unwrap(),
        &[0, 0, 0, 0, 1, 1, -1, 2],
    );
    // Each end row reaches both middle rows equally, and joins the nearer.
    let validities = [(17.0 - 1.8) / 17.0, (17.0 - 2.0) / 17.0, 0.0];
    found.validities.iter().zip(validities).for_each(|(&found, expected)| assert_close(found, expected));
    assert_close(found.score, (4.0 * validities[0] + 2.0 * validities[1]) / 8.0);
}

#[test]
fn pairs_and_triples_follow_the_definition_in_any_dimension() {
    // The triple is a right triangle around the origin, and the pair lies on the axis through that.
    for width in [3, 7, 40] {
        let mut values = vec![0.0; 5 * width];
        (values[0], values[width], values[2 * width + 1]) = (5.0, -5.0, 5.0);
        (values[3 * width + 2], values[4 * width + 2]) = (12.0, 13.0);
        let (near, far, power) = (50f64.sqrt(), 10f64, width as f64);
        let core = ((near.powf(-power) + far.powf(-power)) / 2.0).powf(-1.0 / power);
        let found = score(Dense::new(values, width).unwrap(), &[0, 0, 0, 1, 1]);
        assert_close(found.validities[0], (13.0 - core) / 13.0);
        assert_close(found.validities[1], 12.0 / 13.0);
    }
}

#[test]
fn rings_score_higher_than_their_halves_however_they_are_shuffled() {
    let place = |row: i32| {
        let (angle, radius) =
            (f64::from(row / 2) * std::f64::consts::TAU / 150.0, f64::from(3 + row % 2 * 4));
        [radius * angle.cos(), radius * angle.sin()]
    };
    let run = |step: i32, label: fn(i32) -> i32| {
        let order = || (0..300).map(|row| row * step % 300);
        score(
            Dense::new(order().flat_map(place).collect::<Vec<_>>(), 2).unwrap(),
            &order().map(label).collect::<Vec<_>>(),
        )
        .score
    };
    assert!(run(1, |row| row % 2) > 0.6 && run(1, |row| row / 150) < 0.0);
    assert_close(run(77, |row| row / 150), run(1, |row| row / 150));
}

#[test]
fn two_thousand_dimensions_and_copies_give_finite_values() {
    let groups: Vec<i32> = (0..60).map(|row| row % 3).collect();
    for scale in [1e-6, 1e6] {
        let rows = Dense::new(
            blobs(&groups, 2000, 3.0).values().iter().map(|value| value * scale).collect::<Vec<_>>(),
            2000,
        )
        .unwrap();
        assert!((0.4..=1.0).contains(&score(rows, &groups).score));
    }
    assert_eq!(score(Dense::new(vec![1.0; 60], 1).unwrap(), &groups).score, 0.0);
    assert_eq!(
        score(Dense::new(groups.iter().copied().map(f64::from).collect::<Vec<_>>(), 1).unwrap(), &groups)
            .score,
        1.0
    );
}
