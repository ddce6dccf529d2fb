//! Random command lines, made from the program's own definition of its options, so that new ones join in.

use clap::{Arg, Command};
use rand::RngExt;

use super::Random;
use super::inputs::{COLUMNS, pick};

/// Options that the run itself sets, or that end it before any work.
const LEFT_OUT: [&str; 6] = ["help", "version", "output", "summary", "threads", "quiet"];

/// The options for one call of `command`: those that it needs, many of its own, and a few shared ones.
pub(super) fn options(random: &mut Random, command: &Command, input: &str) -> Vec<String> {
    let mut words = Vec::new();
    for option in command.get_arguments().filter(|option| !option.is_positional()) {
        let name = option.get_long().unwrap_or(option.get_id().as_str());
        let chance = match (name, option.get_help_heading()) {
            _ if LEFT_OUT.contains(&name) => 0.0,
            _ if option.is_required_set() => 1.0,
            ("k" | "method" | "truth" | "labels" | "row", _) => 0.8,
            ("metric" | "data", _) => 0.25,
            (_, None) => 0.25,
            (_, Some("Outputs")) => 0.12,
            (_, Some("Reading")) => 0.01,
            _ => 0.03,
        };
        if random.random_bool(chance) {
            let flag = option.get_long().map_or_else(|| format!("-{name}"), |long| format!("--{long}"));
            let value = option.get_action().takes_values().then(|| value(random, name, option, input));
            words.push(value.map_or(flag.clone(), |value| format!("{flag}={value}")));
        }
    }
    words
}

fn value(random: &mut Random, name: &str, option: &Arg, input: &str) -> String {
    let is_wild = random.random_bool(0.1);
    let mut among = |choices: &str| pick(random, &choices.split(' ').collect::<Vec<_>>()).to_owned();
    let listed: Vec<_> =
        option.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    if !listed.is_empty() {
        return among(&listed.join(" "));
    }
    let columns = COLUMNS.join(" ");
    let kind = option.get_value_names().and_then(|names| names.first()).map_or("", |kind| kind.as_str());
    match (name, kind) {
        ("metric", _) => among(
            "euclidean squared-euclidean manhattan chebyshev minkowski:3 minkowski:0.5 minkowski:900 cosine \
             correlation extended-jaccard haversine jaccard hamming matching gower",
        ),
        ("plot", _) => among("plot.svg plot.svg plot.svg plot.png"),
        ("report", _) => "report.html".into(),
        ("tree", _) => among("tree.json tree.json tree.npy tree.nwk tree.csv"),
        ("save" | "model", _) => "saved.model".into(),
        ("save-recipe", _) => "recipe.toml".into(),
        ("data" | "query" | "rows", _) => input.into(),
        ("keep", _) => input.replace("in.", "kept."),
        (_, "FILE") => format!("{name}.{}", among("csv csv npy jsonl")),
        (_, "FILE_OR_COLUMN") => among("kind kind weight labels.txt labels.txt"),
        ("init", _) => among(&format!("random kmeans++ {input}")),
        ("weights", _) => among("weight weight x"),
        ("within", _) => among("kind x"),
        ("where", _) => among("kind=a kind!=a x=0 x!=1"),
        ("types", _) => format!("{}={}", among(&columns), among("category ordinal number text date")),
        ("column-weights", _) => among("x=2 x=0 y=1e300 1=0.5 kind=3 x=-1"),
        ("nodes", _) => among("0 2 0,1 4 3,2 6"),
        ("max-memory", _) => among("1 1K 100K 1M"),
        ("delimiter", _) => among(", ; tab space"),
        ("encoding", _) => among("utf-8 latin1 utf-16le"),
        (_, "A,B" | "COLUMN") => among(&format!("{columns} 1 2 x,y")),
        // Asking for endless repeats would be a hang of the user's own making.
        ("restarts" | "max-rounds" | "iterations" | "rounds" | "patience", _) => among("0 1 2 3 30"),
        ("k", _) if !is_wild => among("1 2 2 3 3 4 5 13 2..5 1..40"),
        (_, "N" | "RANK" | "WORDS" | "ID") if is_wild => {
            among("0 0 -1 300 65536 4294967296 18446744073709551615")
        }
        (_, "N" | "RANK" | "WORDS" | "ID") => among("1 2 2 3 4 5 8 17 40"),
        _ if is_wild => among("0 0 -1 1e-320 1e-30 1e30 1e308 inf NaN 50km"),
        _ => among("0.01 0.1 0.3 0.5 0.8 1 1 2"),
    }
}
