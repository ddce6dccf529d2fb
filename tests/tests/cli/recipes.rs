//! Repeating a job, from a recipe or from the command in its summary.

use crate::{CLUSTERERS, GROUP_LABELS, folder, summary};

#[test]
fn the_saved_recipe_and_the_printed_command_repeat_the_result() {
    let folder = folder();
    let others = [
        "kmeans customers.csv --ignore plan,channel --missing drop --scale range --column-weights age=2 -k 2..6 --seed 18446744073709551615 --init random",
        "kmedoids customers.csv -k 3 --squared --types visits=ordinal --where 'plan!=basic' --within channel --header yes",
        "dbscan places.csv --metric haversine --attach-noise",
        "linkage documents.txt --reduce 10",
        "leiden friends.edges --objective cpm",
        "partition network.graph -k 3",
        "knn vectors.npy --metric minkowski:3",
        "graph groups.csv --weighting rank",
        "svd reviews.csv --rank 3",
        "dedup documents.txt",
        "fingerprint baskets.txt --format baskets --hashes 4",
    ];
    for line in CLUSTERERS.iter().chain(&others) {
        let command = summary(&folder, &format!("{line} --save-recipe job.toml -o first.csv"))["command"]
            .as_str()
            .unwrap()
            .to_owned();
        let input = line.split(' ').nth(1).unwrap();
        for again in [format!("run job.toml {input}"), command.replacen("ryvas ", "", 1)] {
            let derived = summary(&folder, &format!("{again} -o again.csv"))["derived"].clone();
            assert_eq!(derived, serde_json::json!([]), "{again}");
            assert!(folder.read("first.csv") == folder.read("again.csv"), "{line}\n{again}");
        }
    }
}

#[test]
fn a_recipe_can_be_typed_and_is_checked() {
    let folder = folder();
    let recipe = "version = 1\n[method]\nname = \"dbscan\"\neps = 2\nmin_points = 2\n[preparation]\ncolumns = [\"x\", \"y\"]\n";
    folder.write("job.toml", recipe);
    assert_eq!(folder.run("run job.toml groups.csv").labels(), GROUP_LABELS);
    folder.refuse("run job.toml groups.csv --centers c.csv", 2, &["--centers", "dbscan"]);
    for (right, wrong, phrase) in
        [("eps", "radius", "radius"), ("= 2\n[", "= 0\n[", "min_points"), ("= 1", "= 2", "version 2")]
    {
        folder.write("job.toml", recipe.replace(right, wrong));
        folder.refuse("run job.toml groups.csv", 1, &["job.toml", phrase]);
    }
}
