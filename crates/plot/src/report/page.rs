//! The sections of the page, in their order.

use std::fmt::{self, Formatter};

use super::{Report, cards, data};
use crate::frame::Frame;
use crate::text::{Escaped, count, percent, shorten};
use crate::tree::Drawn;

/// Forbids every request, so that even a slip in escaping could send nothing anywhere.
const POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
const SCRIPTS: [&str; 3] = [include_str!("map.js"), include_str!("cut.js"), include_str!("page.js")];

impl Report {
    /// The page, which holds its own styles, scripts and data, and works offline.
    pub fn html(&self) -> String {
        fmt::from_fn(|out| self.write_page(out)).to_string()
    }

    fn write_page(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let tree = self.tree.as_ref().map(|tree| tree.draw(Frame::new([1120.0, 360.0], "The dendrogram")));
        write!(
            out,
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}</style>
<main>
"#,
            Escaped(&self.title),
            include_str!("style.css")
        )?;
        self.write_header(out)?;
        self.write_overview(out, tree.as_ref())?;
        cards::write_clusters(out, self)?;
        cards::write_outliers(out, self)?;
        self.write_curves(out)?;
        self.write_run(out)?;
        writeln!(out, "<footer>Made by ryvas {}</footer>\n</main>", env!("CARGO_PKG_VERSION"))?;
        writeln!(
            out,
            r#"<script type="application/json" id="data">{}</script>"#,
            data::json(self, tree.as_ref())
        )?;
        writeln!(out, "<script type=\"module\">\n{}</script>\n</html>", SCRIPTS.concat())
    }

    fn write_header(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (rows, noise, sizes) = (self.census.rows(), self.census.noise, &self.census.sizes);
        let mut tiles = vec![("Rows", count(rows)), ("Clusters", count(sizes.len()))];
        if let [largest, .., smallest] = sizes[..] {
            tiles.extend([("Largest", count(largest)), ("Smallest", count(smallest))]);
        }
        if noise > 0 {
            tiles.push(("Noise", format!("{} ({})", count(noise), percent(noise as f64 / rows as f64))));
        }
        writeln!(out, "<header><h1>{}</h1><dl class=tiles>", Escaped(&shorten(&self.title, 200)))?;
        tiles
            .iter()
            .try_for_each(|(name, value)| writeln!(out, "<div><dt>{name}<dd>{}</div>", Escaped(value)))?;
        writeln!(out, "</dl></header>")?;
        self.notices.iter().try_for_each(|notice| writeln!(out, "<p class=notice>{}</p>", Escaped(notice)))
    }

    fn write_overview(&self, out: &mut Formatter<'_>, tree: Option<&Drawn>) -> fmt::Result {
        writeln!(out, "<section class=panel><div class=overview>")?;
        if let Some(map) = &self.map {
            writeln!(out, include_str!("map.html"), notes = Escaped(&map.notes()))?;
        }
        writeln!(out, r#"<ul id=legend aria-label="Clusters and their sizes"></ul></div>"#)?;
        if let Some(Drawn { frame, .. }) = tree {
            writeln!(out, include_str!("cut.html"), svg = frame.figure.svg())?;
        }
        writeln!(out, "</section>")
    }

    fn write_curves(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for curve in &self.curves {
            let svg = curve.draw(Frame::new([1120.0, 340.0], &curve.title)).svg();
            let (title, explanation) = (Escaped(&curve.title), Escaped(&curve.explanation));
            writeln!(
                out,
                "<h2>{title}</h2><p class=note>{explanation}</p><section class=panel>{svg}</section>"
            )?;
        }
        Ok(())
    }

    fn write_run(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if self.facts.is_empty() && self.command.is_none() {
            return Ok(());
        }
        writeln!(out, "<h2>How this was made</h2><section class=panel><dl class=facts>")?;
        for (name, value) in &self.facts {
            writeln!(out, "<dt>{}<dd>{}", Escaped(name), Escaped(&shorten(value, 1000)))?;
        }
        if let Some(command) = &self.command {
            writeln!(out, "<dt>To repeat it<dd><code id=command>{}</code>", Escaped(command))?;
        }
        writeln!(out, "</dl></section>")
    }
}
