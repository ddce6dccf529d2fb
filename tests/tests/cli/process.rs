//! Help, pipes and signals.

use std::process::Stdio;

use crate::folder;

#[test]
fn every_command_has_help_with_examples_that_parse() {
    let folder = folder();
    for command in ryvas_cli::command().get_subcommands() {
        let help = folder.run(&format!("{} --help", command.get_name())).stdout;
        let examples: Vec<_> = help.lines().filter(|line| line.starts_with("  ryvas ")).collect();
        assert!(examples.iter().any(|line| line.contains(command.get_name())), "{help}");
        for example in examples {
            ryvas_cli::command().try_get_matches_from(example.split_whitespace()).unwrap();
        }
    }
    ryvas_cli::command().debug_assert();
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = folder();
    let mut command = folder.command("knn vectors.npy --neighbors 300 -q".split(' '));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_the_job_and_leaves_an_earlier_output_alone() {
    use std::io::Write;

    let folder = folder();
    folder.write("out.csv", "earlier");
    let files = || std::fs::read_dir(folder.path("")).unwrap().count();
    let before = files();
    let mut child = folder.command("dbscan - -o out.csv".split(' ')).stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds: once this is written, the command is reading.
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all("1,2\n".repeat(100_000).as_bytes()).unwrap();
    std::process::Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!((folder.read("out.csv"), files()), ("earlier".into(), before));
}
