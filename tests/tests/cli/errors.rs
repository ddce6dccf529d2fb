//! Errors, notices and exit statuses.

use crate::folder;

#[test]
fn wrong_usage_is_refused_before_the_input_is_read() {
    let folder = folder();
    for (line, phrase) in [
        ("dbscan absent.csv --eps -1", "--eps"),
        ("dbscan absent.csv --min-points 0", "--min-points must be at least 1"),
        ("dbscan absent.csv --eps 5km --metric cosine", "haversine"),
        ("dbscan absent.csv --metric nearby", "euclidean"),
        ("dbscan absent.csv --approximate", "--approximate"),
        ("kmeans absent.csv -k 0", "-k must be at least 1"),
        ("kmeans absent.csv", "-k is needed"),
        ("kmeans absent.csv --choose gap", "needs a tree"),
        ("kmeans absent.csv --choose mdl --init centers.csv", "no range"),
        ("kmeans absent.csv -k 2 --metric manhattan", "medoids"),
        ("kmeans absent.csv -k 2 -o labels.png", "-o cannot write .png"),
        ("kmeans absent.csv -k 2 -o a.csv --profile a.csv", "another output"),
        ("linkage absent.csv -k 2 --height 1", "only one"),
        ("graph absent.csv --kind threshold", "--threshold"),
        ("knn absent.csv --max-memory much", "4G"),
        ("score absent.csv", "--truth"),
        ("dbscan", "INPUT"),
    ] {
        folder.refuse(line, 2, &[phrase]);
    }
    folder.refuse("dbscan absent.csv", 1, &["absent.csv"]);
}

#[test]
fn a_method_that_cannot_take_a_column_names_it() {
    let folder = folder();
    folder.refuse(
        "kmeans customers.csv -k 4",
        1,
        &["customers.csv", "plan, channel", "--ignore", "kmedoids"],
    );
    folder.refuse("dbscan shapes.csv --metric euclidean", 1, &["shape", "gower"]);
    folder.refuse("dbscan shapes.csv --columns x,z", 1, &["z", "shape"]);
    folder.refuse("kmeans network.graph -k 2", 1, &["a graph", "leiden"]);
    folder.refuse("leiden network.graph --scale standard", 1, &["--scale", "a graph"]);
    folder.refuse("kmeans vectors.npy -k 2 --within group", 1, &["--rows"]);
}

#[test]
fn tiny_and_broken_inputs_get_an_error_or_the_obvious_answer() {
    let folder = folder();
    folder.write("none.csv", "x,y\n");
    folder.write("one.csv", "x,y\n1,2\n");
    folder.write("ragged.csv", "x,y\n1,2\n3,4,5\n6,7\n");
    folder.refuse("dbscan none.csv", 1, &["none.csv", "no rows"]);
    folder.refuse("dbscan ragged.csv -o out.csv", 1, &["ragged.csv", "line 3"]);
    folder.refuse("knn groups.csv --neighbors 8 -o out.csv", 1, &["--neighbors is 8", "7"]);
    folder.refuse("kmeans groups.csv -k 9 -o out.csv", 1, &["-k", "8"]);
    assert!(!folder.path("out.csv").exists());
    for method in [
        "kmeans -k 1",
        "kmedoids -k 1",
        "linkage",
        "dbscan",
        "hdbscan",
        "snn",
        "jarvis-patrick",
        "chameleon",
        "leiden",
    ] {
        assert_eq!(folder.run(&format!("{method} one.csv")).labels().len(), 1, "{method}");
    }
}

#[test]
fn degenerate_results_say_which_parameter_to_move() {
    let folder = folder();
    folder.run("dbscan groups.csv --eps 0.1 --min-points 2").says(&["every row is noise", "raise --eps"]);
    folder.run("dbscan groups.csv --eps 900 --min-points 2").says(&["only one cluster", "lower --eps"]);
    folder
        .run(&format!("dbscan customers.csv --metric gower --min-points {}", usize::MAX))
        .says(&["every row is noise"]);
    folder.write("three.csv", format!("x\n{}", "1\n2\n3\n".repeat(10)));
    folder.run("kmeans three.csv -k 5").says(&["only 3 clusters"]);
    assert_eq!(folder.run("kmeans three.csv -k 5 -q").stderr, "");
}

#[test]
fn a_text_of_stop_words_is_left_out_and_named() {
    let folder = folder();
    folder.write("t.txt", "red apple pie\nthe and of\nred apple tart\nfast blue car\nfast blue bus\n");
    for method in ["kmeans -k 2", "linkage -k 2", "dbscan --eps 0.6 --min-points 2 --attach-noise"] {
        let ran = folder.run(&format!("{method} t.txt --format text"));
        assert_eq!(ran.says(&["stop words", "line 2"]).labels(), [0, -1, 0, 1, 1], "{method}");
    }
}

#[test]
fn places_wrap_around_and_swapped_columns_are_questioned() {
    let folder = folder();
    folder.write("t.csv", "lon,lat\n179.9999,10\n-179.9999,10\n0,10\n");
    assert_eq!(folder.run("dbscan t.csv --eps 50m --min-points 2").labels(), [0, 0, -1]);
    folder.refuse("dbscan t.csv --eps 50m --columns lon,lat", 1, &["swapped"]);
    folder.write("t.csv", "a,b\n10,10\n120,10\n");
    folder.refuse("dbscan t.csv --eps 50m", 1, &["line 3", "swapped"]);
}

#[test]
fn work_past_the_memory_budget_is_refused() {
    folder().refuse(
        "knn shapes.csv --columns x,y --neighbors 1000 --max-memory 1M",
        1,
        &["1.0 MiB", "--max-memory"],
    );
}

#[test]
fn an_output_never_replaces_an_input() {
    let folder = folder();
    folder.run("kmeans groups.csv -k 2 --centers centers.csv --save-recipe job.toml --save model");
    for line in [
        "kmeans groups.csv -k 2 -o ./groups.csv",
        "kmeans groups.csv --init centers.csv --centers centers.csv",
        "run job.toml groups.csv --save-recipe job.toml",
        "assign groups.csv --model model --summary model",
    ] {
        folder.refuse(line, 1, &["never replaced"]);
    }
    assert_eq!(folder.read("groups.csv"), crate::GROUPS);
}
