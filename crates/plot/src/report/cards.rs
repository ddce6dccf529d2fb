//! The clusters one by one, and the outliers.

use std::fmt::{self, Formatter};

use super::{ClusterProfile, Example, Report, Spread, Trait};
use crate::axis::Axis;
use crate::palette::style;
use crate::text::{Escaped, counted, number, percent, shorten};

const LONGEST_CELL: usize = 280;
const LONGEST_NAME: usize = 60;

pub(super) fn write_clusters(out: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let shown = report.profiles.len().min(report.census.sizes.len()).min(Report::MOST_PROFILES);
    if shown == 0 {
        return Ok(());
    }
    writeln!(out, "<h2>The clusters</h2>")?;
    if report.profiles.iter().any(|profile| !profile.traits.is_empty()) {
        let is_number = |feature: &Trait| matches!(feature, Trait::Number { .. });
        let has_numbers = report.profiles.iter().flat_map(|profile| &profile.traits).any(is_number);
        let ranges = if has_numbers {
            " A range spans the middle 80% of the values, with a mark at the median."
        } else {
            ""
        };
        writeln!(out, "<p class=note>Each cluster is in colour, above all other rows in grey.{ranges}</p>")?;
    }
    for (cluster, profile) in report.profiles[..shown].iter().enumerate() {
        write_card(out, report, cluster, profile)?;
    }
    match &report.census.sizes[shown..] {
        [] => Ok(()),
        rest => {
            let (clusters, rows) =
                (counted(rest.len(), "smaller cluster"), counted(rest.iter().sum(), "row"));
            writeln!(out, "<p class=note>Not described here: {clusters}, with {rows} in all.</p>")
        }
    }
}

fn write_card(
    out: &mut Formatter<'_>,
    report: &Report,
    cluster: usize,
    profile: &ClusterProfile,
) -> fmt::Result {
    let (size, (color, marker)) = (report.census.sizes[cluster], style(Some(cluster)));
    let share = percent(size as f64 / report.census.rows() as f64);
    writeln!(out, r#"<article class="panel card" id=cluster-{cluster} style="--color:{color}">"#)?;
    write!(
        out,
        "<h3><i>{}</i> Cluster {cluster} <span class=headline>{}</span>",
        marker.glyph,
        Escaped(&profile.headline())
    )?;
    writeln!(out, "<span class=size>{}, {}</span></h3><div>", counted(size, "row"), Escaped(&share))?;
    if !profile.traits.is_empty() {
        writeln!(
            out,
            "<table class=traits><tr><th colspan=2>What sets it apart<th class=number>Here<th class=number>Others"
        )?;
        // Even telling terms are in few rows, so the greatest share fills its bar.
        let share = |feature: &Trait| {
            if let Trait::Share { inside, outside, .. } = feature { inside.max(*outside) } else { 1.0 }
        };
        let full_bar = profile.traits.iter().map(share).fold(0.01, f64::max);
        profile.traits.iter().try_for_each(|feature| write_trait(out, feature, full_bar))?;
        writeln!(out, "</table>")?;
    }
    if !profile.typical.is_empty() {
        writeln!(out, "<div class=typical><h4>Typical rows</h4>")?;
        write_examples(out, &report.columns, &profile.typical, false)?;
        writeln!(out, "</div>")?;
    }
    writeln!(out, "</div></article>")
}

impl ClusterProfile {
    /// The first traits in a few words: `high income · plan: premium`.
    pub(super) fn headline(&self) -> String {
        let words = self.traits.iter().take(3).map(|feature| match feature {
            Trait::Number { column, inside, outside } => {
                let level = if inside.low > outside.low
                    && inside.high < outside.high
                    && inside.covers_middle_of(outside)
                {
                    "middling"
                } else if inside.middle > outside.middle
                    || inside.middle == outside.middle && inside.high > outside.high
                {
                    "high"
                } else {
                    "low"
                };
                format!("{level} {}", shorten(column, LONGEST_NAME))
            }
            Trait::Share { name, .. } => shorten(name, LONGEST_NAME),
        });
        words.collect::<Vec<_>>().join(" · ")
    }
}

impl Spread {
    /// Whether its median lies in the middle third of the other's range.
    fn covers_middle_of(&self, other: &Self) -> bool {
        (1.0 / 3.0..2.0 / 3.0).contains(&Axis::over([other.low, other.high]).share(self.middle))
    }
}

fn write_trait(out: &mut Formatter<'_>, feature: &Trait, full_bar: f64) -> fmt::Result {
    let (name, bars, values) = match feature {
        Trait::Number { column, inside, outside } => {
            let axis = Axis::over([inside.low, inside.high, outside.low, outside.high]);
            let range = |spread: &Spread| {
                let [low, middle, high] =
                    [spread.low, spread.middle, spread.high].map(|value| 100.0 * axis.share(value));
                format!(
                    r#"<b style="left:{low:.1}%;width:{:.1}%"></b><u style="left:{middle:.1}%"></u>"#,
                    high - low
                )
            };
            let sides = [inside, outside];
            (column, sides.map(range), sides.map(|spread| number(spread.middle, axis.half / 10.0)))
        }
        Trait::Share { name, inside, outside } => {
            let sides = [*inside, *outside];
            (
                name,
                sides.map(|share| format!(r#"<b style="width:{:.1}%"></b>"#, 100.0 * share / full_bar)),
                sides.map(percent),
            )
        }
    };
    write!(
        out,
        "<tr><td>{}<td class=bars><div>{}</div><div>{}</div>",
        Escaped(&shorten(name, LONGEST_NAME)),
        bars[0],
        bars[1]
    )?;
    writeln!(
        out,
        r#"<td class=number>{}<td class="number others">{}"#,
        Escaped(&values[0]),
        Escaped(&values[1])
    )
}

pub(super) fn write_outliers(out: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    if report.outliers.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "<h2>Outliers</h2><p class=note>{}</p><section class=panel id=outliers>",
        Escaped(&report.outlier_note)
    )?;
    write_examples(out, &report.columns, &report.outliers, true)?;
    writeln!(out, "</section>")
}

fn write_examples(
    out: &mut Formatter<'_>,
    columns: &[String],
    rows: &[Example],
    are_outliers: bool,
) -> fmt::Result {
    let class = |column: usize| {
        let mut cells = rows.iter().filter_map(|row| row.cells.get(column));
        if cells.clone().all(|cell| cell.is_empty() || cell == "NA" || cell.parse::<f64>().is_ok()) {
            " class=number"
        } else if cells.any(|cell| cell.len() > 30) {
            " class=prose"
        } else {
            ""
        }
    };
    let classes: Vec<_> = (0..columns.len()).map(class).collect();
    let has_scores = rows.iter().any(|row| row.score.is_some());
    write!(out, "<div class=scroll><table class=rows><tr>")?;
    write!(
        out,
        "{}{}",
        if are_outliers { "<th>cluster" } else { "" },
        if has_scores { "<th class=number>score" } else { "" }
    )?;
    for (name, class) in columns.iter().zip(&classes) {
        write!(out, "<th{class}>{}", Escaped(&shorten(name, LONGEST_NAME)))?;
    }
    for row in rows {
        write!(out, "\n<tr>")?;
        if are_outliers {
            let (color, marker) = style(row.cluster);
            let name = row.cluster.map_or("noise".into(), |cluster| cluster.to_string());
            write!(out, r#"<td><i style="--color:{color}">{}</i> {name}"#, marker.glyph)?;
        }
        if has_scores {
            write!(
                out,
                "<td class=number>{}",
                row.score.map(|score| number(score, 0.0)).unwrap_or_default()
            )?;
        }
        for (cell, class) in row.cells.iter().zip(&classes) {
            write!(out, "<td{class}>{}", Escaped(&shorten(cell, LONGEST_CELL)))?;
        }
    }
    writeln!(out, "</table></div>")
}
