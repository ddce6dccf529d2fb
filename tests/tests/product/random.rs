//! Random commands and options on awkward inputs: no panic, hang, NaN or invalid labelling.
//!
//! `RYVAS_RANDOM_CASES=100000` runs more cases, and `RYVAS_RANDOM_CASES=731..732` one again. The files of a
//! case that fails are kept.

mod commands;
mod inputs;

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use ryvas::Labels;
use ryvas_tests::binary;
use serde_json::Value;

use self::inputs::pick;

const QUICK_CASES: u64 = 2000;
/// Every input is small enough for a second's work.
const HANG: Duration = Duration::from_secs(60);
/// Each command that reads a file of ours, after the files that it can read.
const FOLLOW_UPS: [(&str, &[&str]); 4] = [
    ("cut", &["tree.json", "tree.npy", "tree.nwk", "tree.csv"]),
    ("similar", &["out.index"]),
    ("score", &["out.csv"]),
    ("leiden", &["out.mtx"]),
];

type Verdict<T = ()> = Result<T, String>;

#[test]
fn no_command_breaks() {
    let wanted = std::env::var("RYVAS_RANDOM_CASES").unwrap_or(QUICK_CASES.to_string());
    let (first, end) = wanted.split_once("..").unwrap_or(("0", &wanted));
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let mut program = ryvas_cli::command();
    program.build();
    let verdicts: Vec<_> = seeds.into_par_iter().map(|seed| run_case(seed, &program)).collect();
    let faults: Vec<_> = verdicts.iter().filter_map(|verdict| verdict.clone().err()).collect();
    assert!(faults.is_empty(), "{} of {} cases failed:\n{}", faults.len(), verdicts.len(), faults.join("\n"));
    let accepted = verdicts.iter().filter(|verdict| **verdict == Ok(true)).count();
    assert!(
        verdicts.len() < 100 || accepted > verdicts.len() / 5,
        "only {accepted} cases got past the checks"
    );
}

/// Whether the command was accepted.
fn run_case(seed: u64, program: &clap::Command) -> Verdict<bool> {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Random::seed_from_u64(seed));
    let input = inputs::file(&mut random);
    let mut case = Case { folder: folder.path(), program, random, input: input.name, line: String::new() };
    case.write(input.name, &input.content);
    let rows = input.content.iter().filter(|&&byte| byte == b'\n').count()
        - usize::from(input.content.starts_with(b"x,y\n"));
    case.write(
        "labels.txt",
        (0..rows).map(|row| ["0\n", "1\n", "1\n", "-1\n"][row % 4]).collect::<String>().as_bytes(),
    );
    let verdict = case.run().and_then(|is_accepted| {
        demand(case.read(input.name) == input.content, "the input was changed").map(|()| is_accepted)
    });
    let line = case.line;
    verdict.map_err(|fault| format!("case {seed}, in {}: ryvas {line}\n    {fault}", folder.keep().display()))
}

fn demand(holds: bool, fault: &str) -> Verdict {
    if holds { Ok(()) } else { Err(fault.into()) }
}

struct Case<'a> {
    folder: &'a Path,
    program: &'a clap::Command,
    random: Random,
    input: &'static str,
    /// The last command.
    line: String,
}

impl Case<'_> {
    fn write(&self, name: &str, content: &[u8]) {
        fs::write(self.folder.join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.join(name)).unwrap_or_default()
    }

    fn has(&self, name: &str) -> bool {
        self.folder.join(name).exists()
    }

    /// One command on the input, and then those that take up what it wrote.
    fn run(&mut self) -> Verdict<bool> {
        let names = self.program.get_subcommands().map(clap::Command::get_name);
        let names: Vec<_> =
            names.filter(|name| !["cut", "similar", "assign", "run", "help"].contains(name)).collect();
        let name = pick(&mut self.random, &names);
        let output = match name {
            "index" => "out.index",
            "graph" => "out.mtx",
            _ => "out.csv",
        };
        let words = self.words(name, self.input);
        if !self.call(&words, output, 1)? {
            return Ok(false);
        }
        for (follow_up, files) in FOLLOW_UPS {
            if let Some(file) =
                files.iter().find(|file| self.has(file)).filter(|_| self.random.random_bool(0.5))
            {
                let mut words = self.words(follow_up, file);
                words.retain(|word| !word.starts_with("--save"));
                self.call(&words, &format!("{follow_up}.csv"), 2)?;
            }
        }
        if self.has("saved.model") {
            self.call(&["assign", self.input, "--model=saved.model"].map(String::from), "assigned.csv", 2)?;
        }
        // With a tree of parts, the output also gives each row's part.
        let tree = words.iter().map(String::as_str).filter(|word| word.starts_with("--tree"));
        let recipe: Vec<_> =
            ["run", "recipe.toml", self.input].into_iter().chain(tree).map(String::from).collect();
        if self.has("recipe.toml") || self.random.random_bool(0.3) && name != "index" {
            let again = output.replace("out.", "again.");
            let is_accepted = self.call(if self.has("recipe.toml") { &recipe } else { &words }, &again, 3)?;
            let is_tight = words.iter().any(|word| word.starts_with("--max-memory"));
            demand(
                is_tight || is_accepted && self.read(&again) == self.read(output),
                &format!("this differs from ryvas {}", words.join(" ")),
            )?;
        }
        Ok(true)
    }

    fn words(&mut self, name: &str, input: &str) -> Vec<String> {
        let options =
            commands::options(&mut self.random, self.program.find_subcommand(name).unwrap(), self.input);
        [name, input].map(String::from).into_iter().chain(options).collect()
    }

    /// Runs a command and checks how it ends. Gives whether it succeeded.
    fn call(&mut self, words: &[String], output: &str, threads: usize) -> Verdict<bool> {
        let command = self.program.find_subcommand(&words[0]).unwrap();
        let takes = |id: &str| command.get_arguments().any(|option| option.get_id() == id);
        let mut words = words.to_vec();
        words.extend(takes("output").then(|| format!("--output={output}")));
        words.extend(takes("summary").then(|| "--summary=summary.json".into()));
        words.push(format!("--threads={threads}"));
        words.extend(
            (!words.iter().any(|word| word.starts_with("--max-memory"))).then(|| "--max-memory=1G".into()),
        );
        self.line = words.join(" ");
        self.write("summary.json", b"null");

        let status = self.wait_for(&words)?;
        let said = String::from_utf8_lossy(&self.read("stderr.log")).into_owned();
        match status {
            Some(0) => self.check_results(output, &said).map(|()| true),
            Some(1 | 2) => {
                demand(said.starts_with("error: "), &format!("failed without an error: {said}"))?;
                demand(!self.has(output), &format!("failed, but left {output}: {said}")).map(|()| false)
            }
            _ => Err(format!(
                "ended with {status:?}: {}",
                said.trim().lines().take(2).collect::<Vec<_>>().join(" ")
            )),
        }
    }

    fn wait_for(&self, words: &[String]) -> Verdict<Option<i32>> {
        let log = File::create(self.folder.join("stderr.log")).unwrap();
        let mut command = Command::new(binary());
        command.args(words).current_dir(self.folder).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
        let (mut child, started) = (command.env("RUST_BACKTRACE", "0").spawn().unwrap(), Instant::now());
        while started.elapsed() < HANG {
            if let Some(status) = child.try_wait().unwrap() {
                return Ok(status.code());
            }
            std::thread::sleep(Duration::from_millis(1) + started.elapsed() / 8);
        }
        child.kill().and_then(|()| child.wait()).unwrap();
        Err("hangs".into())
    }

    fn check_results(&self, output: &str, said: &str) -> Verdict {
        let is_not_finite = |word: &str| ["NaN", "inf", "-inf"].contains(&word);
        let has_nan = |text: &[u8]| {
            String::from_utf8_lossy(text)
                .split([' ', ',', '\n', '"', '(', ')', '%', '>', '<', ':'])
                .any(is_not_finite)
        };
        // Cells of the input, and values of options, are repeated as they are.
        if !has_nan(&self.read(self.input)) && !self.line.contains("=inf") {
            demand(!has_nan(said.as_bytes()), &format!("the summary is not finite: {said}"))?;
            let files = [
                output,
                "profile.csv",
                "centers.csv",
                "values.csv",
                "components.csv",
                "tree.csv",
                "tree.nwk",
                "plot.svg",
                "report.html",
            ];
            for file in files.into_iter().filter(|file| !file.ends_with(".index")) {
                demand(!has_nan(&self.read(file)), &format!("{file} is not finite"))?;
            }
        }
        let summary: Value =
            serde_json::from_slice(&self.read("summary.json")).map_err(|error| error.to_string())?;
        if summary["clusters"].is_null()
            || ["assign", "score", "silhouette"].iter().any(|name| self.line.starts_with(name))
        {
            return Ok(());
        }
        let table = self.read(output);
        let mut table = csv::Reader::from_reader(&table[..]);
        let column = table
            .byte_headers()
            .unwrap()
            .iter()
            .position(|name| name == b"cluster")
            .ok_or("there is no cluster column")?;
        let label = |record: csv::Result<csv::ByteRecord>| match record.ok()?.get(column)? {
            b"" => Some(ryvas::NOISE),
            cell => str::from_utf8(cell).ok()?.parse().ok(),
        };
        let cells: Vec<i32> =
            table.byte_records().map(label).collect::<Option<_>>().ok_or("a label is not a number")?;
        let labels = Labels::try_from(cells.clone()).map_err(|error| error.to_string())?;
        demand(labels.as_slice() == cells, "the clusters are not numbered by falling size")?;
        demand(
            summary["rows"] == labels.len() && summary["sizes"] == Value::from(labels.sizes()),
            "the summary and the labels disagree",
        )
    }
}
