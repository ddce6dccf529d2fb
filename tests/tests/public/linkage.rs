//! ROCK's published results (Guha, Rastogi and Shim, 1999).

use ryvas_core::{Column, MISSING_CATEGORY, Mixed};
use ryvas_linkage::{Control, Metric, Rock, rock, space};

/// Clusters a table of one-letter values whose first column is the class, and gives for each cluster how many
/// rows are of the first row's class and how many are not.
fn classes_by_cluster(text: &str, params: &Rock) -> Vec<[usize; 2]> {
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let code = |cell: &str| if cell == "?" { MISSING_CATEGORY } else { cell.as_bytes()[0].into() };
    let column =
        |at| Column::Category(rows.iter().map(|row: &Vec<_>| code(row[at])).collect::<Vec<_>>().into());
    let space =
        space(Mixed::new((1..rows[0].len()).map(column).collect()).unwrap(), Metric::Jaccard).unwrap();
    let count = |members: &Vec<u32>| {
        let first = members.iter().filter(|&&row| rows[row as usize][0] == rows[0][0]).count();
        [first, members.len() - first]
    };
    rock(&*space, params, &Control::default()).unwrap().labels.members().iter().map(count).collect()
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn rock_finds_the_published_mushroom_clusters() {
    let file = std::fs::File::open(crate::data("tables/agaricus-lepiota.data.gz")).unwrap();
    let text = std::io::read_to_string(flate2::read::GzDecoder::new(file)).unwrap();
    let clusters = classes_by_cluster(&text, &Rock::new(0.8, 20).unwrap());
    let sizes: Vec<_> = clusters.iter().map(|[poisonous, edible]| poisonous + edible).collect();
    assert_eq!(
        sizes,
        [1728, 1728, 1296, 768, 704, 288, 288, 256, 192, 192, 192, 104, 96, 96, 48, 48, 36, 32, 16, 8, 8]
    );
    let mixed: Vec<_> = clusters.iter().filter(|counts| !counts.contains(&0)).collect();
    assert_eq!(mixed, [&[72, 32]]);
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn rock_splits_the_house_by_party() {
    let text = std::fs::read_to_string(crate::data("tables/house-votes-84.data")).unwrap();
    let clusters = classes_by_cluster(&text, &Rock::new(0.73, 2).unwrap());
    assert!(clusters.len() >= 2, "{clusters:?}");
    for (found, published) in clusters.iter().flatten().zip([5, 201, 144, 22]) {
        assert!(found.abs_diff(published) <= 3, "{clusters:?}");
    }
}
