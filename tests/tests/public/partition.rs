//! Cuts against those of METIS and of reference bisections, and Chameleon on labelled shapes.

use ryvas::Labels;
use ryvas::eval::{Confusion, Noise};
use ryvas_tests::Folder;

/// The cuts of METIS's k-way partitioner at its defaults, through PyMetis, for 2, 8 and 64 parts.
const METIS_CUTS: [(&str, [f64; 3]); 9] = [
    ("3elt.graph", [90.0, 387.0, 1650.0]),
    ("4elt.graph.gz", [151.0, 640.0, 2812.0]),
    ("PGPgiantcompo.graph", [429.0, 1226.0, 3158.0]),
    ("add20.graph", [718.0, 1803.0, 3200.0]),
    ("data.graph", [227.0, 778.0, 3224.0]),
    ("delaunay_n15.graph.gz", [343.0, 1220.0, 4781.0]),
    ("polblogs.graph", [1214.0, 8585.0, 15759.0]),
    ("uk.graph", [20.0, 99.0, 494.0]),
    ("wing.graph.gz", [862.0, 2948.0, 8925.0]),
];

/// The cuts of the reference bisections, at 5% imbalance.
const REFERENCE_CUTS: [(&str, f64); 6] = [
    ("3elt.graph", 87.0),
    ("4elt.graph.gz", 137.0),
    ("add20.graph", 536.0),
    ("data.graph", 181.0),
    ("uk.graph", 18.0),
    ("wing.graph.gz", 770.0),
];

/// Runs a command on a public file, and gives its labels and its summary.
fn run(command: &str, file: &str, options: &str) -> (Vec<i32>, serde_json::Value) {
    let (folder, path) = (Folder::default(), crate::data(file));
    let ran = folder.run(&format!("{command} '{}' {options} --summary summary.json", path.display()));
    (ran.labels(), serde_json::from_str(&folder.read("summary.json")).unwrap())
}

fn assert_balanced(labels: &[i32], k: usize, imbalance: f64) {
    let limit = (1.0 + imbalance) * labels.len().div_ceil(k) as f64;
    let size = |part| labels.iter().filter(|&&label| label == part).count() as f64;
    assert!((0..k as i32).all(|part| (1.0..=limit).contains(&size(part))));
}

fn cut(graph: &str, k: usize, imbalance: f64, effort: &str) -> f64 {
    let options = format!("-k {k} --imbalance {imbalance} --effort {effort}");
    let (labels, summary) = run("partition", &format!("graphs/{graph}"), &options);
    assert_balanced(&labels, k, imbalance);
    summary["cut"].as_f64().unwrap()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn cuts_are_smaller_than_those_of_metis() {
    for (effort, most) in [("fast", 0.98), ("strong", 0.90)] {
        let jobs = METIS_CUTS
            .iter()
            .flat_map(|&(graph, cuts)| [2, 8, 64].into_iter().zip(cuts).map(move |job| (graph, job)));
        let ratio = mean(jobs.map(|(graph, (k, metis))| (cut(graph, k, 0.03, effort) / metis).ln())).exp();
        assert!(ratio <= most, "{effort}: {ratio}");
    }
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn strong_bisections_are_near_the_references() {
    let ratio =
        mean(REFERENCE_CUTS.iter().map(|&(graph, reference)| cut(graph, 2, 0.05, "strong") / reference));
    assert!(ratio <= 1.03, "{ratio}");
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn chameleon_finds_the_labelled_shapes() {
    let agreement = |name: String| {
        let text = std::fs::read_to_string(crate::data(&name)).unwrap();
        let truth: Vec<i32> =
            text.lines().skip(1).map(|line| line.rsplit(',').next().unwrap().parse().unwrap()).collect();
        let (found, _) =
            run("chameleon", &name, &format!("--ignore label -k {}", truth.iter().max().unwrap() + 1));
        let (truth, found): (Vec<_>, Vec<_>) =
            truth.into_iter().zip(found).filter(|&(class, _)| class >= 0).unzip();
        let [truth, found] = [truth, found].map(|labels| Labels::try_from(labels).unwrap());
        let index = Confusion::new(&truth, &found, Noise::default()).unwrap().adjusted_rand();
        assert!(index >= 0.95 || !name.contains("chameleon"), "{name}: {index}");
        index
    };
    let files = std::fs::read_dir(crate::data("shapes")).unwrap();
    let index = mean(files.map(|file| agreement(format!("shapes/{}", file.unwrap().file_name().display()))));
    assert!(index >= 0.92, "{index}");
}
