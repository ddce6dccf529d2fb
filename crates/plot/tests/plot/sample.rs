use ryvas_plot::{Labels, sample};

use crate::in_turns;

#[test]
fn a_small_input_is_shown_whole() {
    assert_eq!(sample(&in_turns(5, 2), 5), [0, 1, 2, 3, 4]);
}

#[test]
fn clusters_keep_their_shares_and_small_ones_stay() {
    let group =
        |row: u32| if row < 3 { Some(2) } else { [Some(0), Some(0), Some(1), None][row as usize % 4] };
    let labels = Labels::from_groups((0..100_000).map(group));
    let rows = sample(&labels, 2000);
    let shown = |cluster| rows.iter().filter(|&&row| labels.cluster_of(row as usize) == cluster).count();
    assert!(rows.len() <= 2000 && rows.is_sorted());
    assert_eq!([Some(0), Some(1), Some(2), None].map(shown), [959, 480, 3, 480]);
    assert!((850..1070).contains(&rows.iter().filter(|&&row| row < 50_000).count()));
}

#[test]
fn more_clusters_than_the_limit_still_fill_it() {
    assert!((99..=100).contains(&sample(&in_turns(10_000, 10_000), 100).len()));
    assert!(sample(&in_turns(10, 2), 0).is_empty());
}
