//! Scores, profiles, inspection and near-duplicates.

use serde_json::json;

use crate::{folder, npy, summary};

#[test]
fn score_shows_the_confusion_matrix_by_class_name() {
    let folder = folder();
    let table = "kind,x,cluster\ncat,0,0\ncat,1,0\ndog,2,0\ndog,10,1\ndog,11,1\nowl,30,-1\n";
    let shown = folder.pipe("score - --truth kind", table).stdout;
    let words = |start: &str| {
        shown
            .lines()
            .find(|line| line.starts_with(start))
            .map(|line| line.split_whitespace().collect::<Vec<_>>())
    };
    assert_eq!(
        words("dog"),
        Some(vec!["dog", "1", "2", "0", "3", "1", "1.000", "0.667", "0.800"]),
        "{shown}"
    );
    folder.write("t.csv", table);
    folder.write("truth.txt", "a\na\na\nb\nb\nc\n");
    assert_eq!(summary(&folder, "score t.csv --truth truth.txt")["adjusted_rand"], 1.0);
    let scores = summary(&folder, "score t.csv --truth kind --data t.csv");
    assert_eq!((&scores["columns"], &scores["squared_error"]), (&json!(["x"]), &json!(2.5)));
    assert_eq!(
        (&scores["merge_distance_single"], &scores["merge_distance_complete"]),
        (&json!(1.0), &json!(2.0))
    );
    folder.refuse("score t.csv --truth absent", 1, &["absent", "kind"]);
}

#[test]
fn silhouette_takes_a_column_or_a_file() {
    let folder = folder();
    folder.write("t.csv", "x,side\n0,1\n2,1\n8,2\n");
    assert_eq!(folder.run("silhouette t.csv --labels side").column("silhouette")[0], "0.75");
    folder.run("kmeans t.csv --columns x -k 2 -o labels.npy");
    assert_eq!(
        folder.run("silhouette t.csv --columns x --labels labels.npy").column("silhouette")[0],
        "0.75"
    );
    folder.refuse("silhouette groups.csv --labels labels.npy", 1, &["8 rows", "3 labels"]);
}

#[test]
fn a_profile_is_in_the_original_units() {
    let folder = folder();
    folder.write("t.csv", "x,kind\n10,a\n20,a\n,a\n30,b\n900,c\n920,c\n");
    folder.run("kmedoids t.csv -k 2 --column-weights x=9 --profile p.csv");
    assert_eq!(folder.read("p.csv"), "cluster,size,x,kind,kind_share\n0,4,20.0,a,0.75\n1,2,910.0,c,1.0\n");
    folder.run("dbscan groups.csv --scale range --eps 0.05 --min-points 2 --profile p.csv");
    assert!(folder.read("p.csv").starts_with("cluster,size,x,y\n0,4,50.5,50.5\n"));
    assert!(folder.read("p.csv").ends_with("-1,1,200.0,0.0\n"));
    folder.run("kmeans reviews.csv -k 4 --profile p.csv");
    assert!(folder.read("p.csv").starts_with("cluster,size,terms\n"));
}

#[test]
fn inspect_finds_what_needs_a_remedy_and_its_suggestions_run() {
    let folder = folder();
    folder.write("t.csv", "id,age,income\n1,20,10000\n2,20,10000\n3,,52000\n4,61,90000\n5,33,41000\n");
    let found = summary(&folder, "inspect t.csv");
    assert_eq!(
        [&found["incomplete_rows"], &found["duplicate_rows"], &found["columns"][1]["missing"]],
        [1, 1, 1]
    );
    assert_eq!(
        (&found["dominating_column"], &found["columns"][0]["is_feature"]),
        (&json!("income"), &json!(false))
    );
    for input in
        ["t.csv", "customers.csv", "survey.csv", "places.csv", "reviews.csv", "vectors.npy", "friends.edges"]
    {
        let suggestions = summary(&folder, &format!("inspect {input}"))["suggestions"].clone();
        assert!(suggestions[1].is_string(), "{input}");
        for command in suggestions.as_array().unwrap() {
            folder.run(&command.as_str().unwrap().replacen("ryvas ", "", 1));
        }
    }
}

#[test]
fn dedup_groups_repeats_and_keeps_rows_as_they_were() {
    let folder = folder();
    folder.write("t.txt", "Hello world\ngood night\n\nhello, world!\n\n");
    folder.run("dedup t.txt --shingle 5 -o groups.npy --keep kept.txt");
    assert_eq!(npy(&folder, "groups.npy").1, [0, 1, 2, 0, 4]);
    assert_eq!(folder.read("kept.txt"), "Hello world\ngood night\n\n\n");
    folder.write("t.csv", "site,body\na,one two\nb,one two\na,\"One two\"\n");
    assert_eq!(
        folder.run("dedup t.csv --text body --within site --keep kept.csv").column("group"),
        ["0", "1", "0"]
    );
    assert_eq!(folder.read("kept.csv"), "site,body\na,one two\nb,one two\n");
    folder.write("b.txt", "tea milk\nmilk  tea\njam\n");
    folder.run("dedup b.txt --format baskets --keep kept.txt");
    assert_eq!(folder.read("kept.txt"), "tea milk\njam\n");
    folder.write("v.csv", "x,y\n1,0\n0,1\n2,0.01\n");
    assert_eq!(folder.run("dedup v.csv").says(&["cosine"]).column("group"), ["0", "1", "0"]);
}

#[test]
fn an_index_answers_by_row_and_by_query() {
    let folder = folder();
    folder.write("t.csv", "key,body\nk1,one two three four\nk2,five six seven\nk3,one two three four\n");
    folder.run("index t.csv --text body --id key --shingle 2 -o t.index");
    assert_eq!(folder.run("similar t.index --row k3").stdout, "row,name,similarity\n0,k1,1.0\n2,k3,1.0\n");
    folder.write("q.txt", "nothing alike here\nFive six seven\n");
    assert_eq!(folder.run("similar t.index --query q.txt").stdout, "query,row,name,similarity\n1,1,k2,1.0\n");
    folder.refuse("similar t.index --row k9", 1, &["k9"]);
    folder.run("index baskets.txt --format baskets -o b.index");
    folder.write("q.txt", folder.read("baskets.txt").lines().nth(7).unwrap());
    assert!(folder.run("similar b.index --query q.txt --threshold 1").column("row").contains(&"7".into()));
}
