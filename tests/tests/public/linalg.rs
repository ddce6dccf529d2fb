//! Documents: TF-IDF, their nearest neighbours, and the topics of their clusters.

use std::collections::HashMap;

use ryvas_tests::Folder;

use crate::data;

fn newspaper_sections() -> Vec<String> {
    std::fs::read_to_string(data("documents/la1.mat.rclass")).unwrap().lines().map(String::from).collect()
}

/// Tan, Steinbach and Kumar report 0.39 and about 20% for the Los Angeles Times articles.
#[test]
#[ignore = "needs RYVAS_DATA"]
fn a_fifth_of_the_nearest_articles_are_from_another_section() {
    let (articles, sections) = (data("documents/la1.mat.gz"), newspaper_sections());
    let ran = Folder::default().run(&format!("knn {articles:?} --scale tfidf --metric cosine --neighbors 1"));
    let numbers = |name| ran.column(name).iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>();
    let mean_similarity = 1.0 - numbers("distance").iter().sum::<f64>() / 3204.0;
    let pairs = numbers("source").into_iter().zip(numbers("target"));
    let strays = pairs.filter(|&(a, b)| sections[a as usize] != sections[b as usize]).count();
    assert!((mean_similarity - 0.404).abs() < 0.001, "{mean_similarity}");
    assert!((strays as f64 / 3204.0 - 0.197).abs() < 0.002, "{strays}");
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn shared_neighbours_find_pure_stories() {
    let articles = data("documents/la1.mat.gz");
    let labels = Folder::default().run(&format!("snn {articles:?} --scale tfidf --metric cosine")).labels();
    let mut counts = HashMap::<i32, HashMap<String, usize>>::new();
    for (&label, section) in labels.iter().zip(newspaper_sections()).filter(|row| *row.0 >= 0) {
        *counts.entry(label).or_default().entry(section).or_default() += 1;
    }
    let clustered = labels.iter().filter(|&&label| label >= 0).count();
    let pure: usize = counts.values().filter_map(|sections| sections.values().max()).sum();
    assert!(100 * clustered >= 45 * labels.len() && 100 * pure >= 85 * clustered, "{pure} of {clustered}");
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn kmeans_names_the_four_topics_of_the_news() {
    let ran = Folder::default().run(&format!("kmeans {:?} --text text -k 4", data("texts/news.csv.gz")));
    let clusters: Vec<&str> = ran.stderr.lines().filter(|line| line.trim().starts_with("cluster ")).collect();
    let mut named = ["olympic", "president", "software", "prices"]
        .map(|term| clusters.iter().position(|terms| terms.contains(term)));
    named.sort();
    assert_eq!(named, [0, 1, 2, 3].map(Some), "{}", ran.stderr);
}
