//! What the tests that span crates share: the executable, and a folder in which to run it.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are in a folder of the repository")
}

/// The `ryvas` executable. Cargo builds another package's for no test, so this one builds the same source.
pub fn binary() -> PathBuf {
    let test = std::env::current_exe().expect("a test knows its path");
    let folder = test.ancestors().nth(2).expect("a test is in target/PROFILE/deps");
    folder.join("ryvas-tested").with_extension(std::env::consts::EXE_EXTENSION)
}

/// A temporary folder that holds a copy of the samples in `docs/samples`.
pub struct Folder(tempfile::TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    /// Its exit status, unless a signal ended it.
    pub status: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Default for Folder {
    fn default() -> Self {
        let folder = Self(tempfile::tempdir().expect("a temporary folder"));
        for sample in std::fs::read_dir(root().join("docs/samples")).expect("the samples").flatten() {
            std::fs::copy(sample.path(), folder.path(sample.file_name())).expect("a copy of a sample");
        }
        folder
    }
}

impl Folder {
    /// The path of a file in it.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file in it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).expect("a writable folder");
    }

    /// Reads a text file in it.
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The executable with these arguments, set to run in the folder.
    pub fn command(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = Command::new(binary());
        command.args(arguments).current_dir(self.0.path());
        command
    }

    /// Runs a line of arguments, split as a shell would, with `input` on standard input.
    pub fn pipe(&self, line: &str, input: &str) -> Ran {
        let mut command = self.command(shlex::split(line).expect("balanced quotes"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().expect("the executable is built");
        let mut stdin = child.stdin.take().expect("a pipe");
        let output = std::thread::scope(|scope| {
            // A command may end without reading.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output().expect("the command's output")
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Runs a line of arguments that must succeed.
    #[track_caller]
    pub fn run(&self, line: &str) -> Ran {
        let ran = self.pipe(line, "");
        assert_eq!(ran.status, Some(0), "ryvas {line}\n{}", ran.stderr);
        ran
    }

    /// Runs a line of arguments that must end with `status`, and say each of `phrases`.
    #[track_caller]
    pub fn refuse(&self, line: &str, status: i32, phrases: &[&str]) {
        let ran = self.pipe(line, "");
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(status), ""), "ryvas {line}\n{}", ran.stderr);
        ran.says(phrases);
    }
}

impl Ran {
    /// Asserts that standard error holds each of `phrases`.
    #[track_caller]
    pub fn says(&self, phrases: &[&str]) -> &Self {
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "{phrase:?} is not in:\n{}", self.stderr);
        }
        self
    }

    /// The cells of one column of the CSV on standard output.
    #[track_caller]
    pub fn column(&self, name: &str) -> Vec<String> {
        let mut reader = csv::Reader::from_reader(self.stdout.as_bytes());
        let header = reader.headers().expect("a header").clone();
        let at =
            header.iter().position(|cell| cell == name).unwrap_or_else(|| panic!("no {name} in {header:?}"));
        reader.records().map(|record| record.expect("a whole row")[at].to_owned()).collect()
    }

    /// The column `cluster`.
    #[track_caller]
    pub fn labels(&self) -> Vec<i32> {
        self.column("cluster").iter().map(|cell| cell.parse().expect("a label")).collect()
    }
}
