use ryvas_plot::{ClusterProfile, Curve, Example, Labels, Report, Scatter, Spread, Trait, Tree, sample};

use crate::{AWKWARD, chain, in_turns};

/// A report with `text` wherever text can go.
fn report(labels: &Labels, text: &str) -> Report {
    let text = || text.to_owned();
    let example = Example { cells: vec![text()], cluster: Some(0), score: Some(1.5) };
    let spread = Spread { low: 0.0, middle: 1.0, high: 2.0 };
    let traits = vec![
        Trait::Number { column: text(), inside: spread, outside: spread },
        Trait::Share { name: text(), inside: 0.9, outside: 0.1 },
    ];
    let shown = sample(labels, 20_000);
    let map =
        Scatter::new(labels, shown.iter().map(|&row| (row, [f64::from(row).sin(), row.into()]))).unwrap();

    let mut report = Report::new(text(), labels);
    (report.facts, report.notices, report.command) = (vec![(text(), text())], vec![text()], Some(text()));
    report.map = Some(map.with_axes(text(), text(), Default::default()).with_note(text()));
    (report.outlier_note, report.captions) = (text(), vec![text(); shown.len()]);
    report.tree = Some(Tree::new(&chain(labels.len() as u32), labels).unwrap().with_names(|_| text()));
    report.curves =
        vec![Curve { title: text(), explanation: text(), axes: [text(), text()], ..Curve::default() }];
    (report.columns, report.outliers) = (vec![text()], vec![example.clone()]);
    report.profiles = vec![ClusterProfile { traits, typical: vec![example] }; labels.clusters().min(100)];
    report
}

#[test]
fn users_text_adds_no_markup() {
    let tags = |text: &str| report(&in_turns(4, 2), text).html().matches('<').count();
    assert_eq!(tags(AWKWARD), tags(&AWKWARD.replace('<', "=")));
}

#[test]
fn the_page_stays_light_at_a_million_rows() {
    let page = report(&in_turns(1_000_000, 100_000), &"long text ".repeat(100)).html();
    assert!(page.len() < 2_500_000, "{} bytes", page.len());
    assert!(page.contains("99,950 smaller clusters"));
}

#[test]
fn empty_parts_are_left_out() {
    let page = Report::new("", &Labels::default()).html();
    assert!(!page.contains("<h2") && !page.contains("<canvas") && !page.contains("NaN"));
}
