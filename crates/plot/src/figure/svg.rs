//! A figure as SVG.

use std::fmt::{self, Formatter};

use super::{Anchor, DASHES, FILL_OPACITY, Figure, HALO, Line, LineKind, Point, Shape, Text};
use crate::palette::{Color, Marker, PAPER};
use crate::text::Escaped;

impl Figure {
    /// The picture as an SVG document, in which text stays text.
    pub fn svg(&self) -> String {
        fmt::from_fn(|out| self.write_svg(out)).to_string()
    }

    fn write_svg(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let [width, height] = self.size;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="{}" font-family="'DejaVu Sans', system-ui, sans-serif" stroke-linejoin="round">"#,
            Escaped(&self.description)
        )?;
        writeln!(out, r#"<rect width="{width}" height="{height}" fill="{PAPER}"/>"#)?;
        for shape in &self.shapes {
            match shape {
                Shape::Line(line) => write_line(out, line)?,
                Shape::Markers { at, marker, color, radius } => {
                    write_markers(out, at, marker, *color, *radius)?
                }
                Shape::Text(text) => write_text(out, text)?,
            }
        }
        writeln!(out, "</svg>")
    }
}

fn write_line(out: &mut Formatter<'_>, Line { points, color, width, kind, node }: &Line) -> fmt::Result {
    write!(out, r#"<polyline color="{color}" stroke="currentColor" stroke-width="{width}" "#)?;
    match kind {
        LineKind::Solid => write!(out, r#"fill="none""#)?,
        LineKind::Dashed => write!(out, r#"fill="none" stroke-dasharray="{} {}""#, DASHES[0], DASHES[1])?,
        LineKind::Filled => write!(out, r#"fill="currentColor" fill-opacity="{FILL_OPACITY}""#)?,
    }
    if let Some(node) = node {
        write!(out, r#" data-node="{node}""#)?;
    }
    write!(out, r#" points=""#)?;
    points.iter().try_for_each(|[x, y]| write!(out, "{x:.1},{y:.1} "))?;
    writeln!(out, r#""/>"#)
}

/// One path holds many markers, which keeps the file small and quick to draw.
fn write_markers(
    out: &mut Formatter<'_>,
    at: &[Point],
    marker: &Marker,
    color: Color,
    radius: f32,
) -> fmt::Result {
    // Older XML parsers refuse very long attributes.
    for at in at.chunks(2000) {
        if marker.corners.is_empty() {
            write!(
                out,
                r#"<path stroke="{color}" stroke-width="{:.1}" stroke-linecap="round" d=""#,
                2.0 * radius
            )?;
            at.iter().try_for_each(|[x, y]| write!(out, "M{x:.1} {y:.1}h.01"))?;
        } else {
            write!(out, r#"<path fill="{color}" d=""#)?;
            for [x, y] in at {
                write!(out, "M")?;
                marker.corners.iter().try_for_each(|[right, down]| {
                    write!(out, "{:.1} {:.1} ", x + radius * right, y + radius * down)
                })?;
            }
        }
        writeln!(out, r#""/>"#)?;
    }
    Ok(())
}

fn write_text(out: &mut Formatter<'_>, text: &Text) -> fmt::Result {
    let Text { at: [x, y], size, color, .. } = text;
    let anchor = match text.anchor {
        Anchor::Start => "start",
        Anchor::Middle => "middle",
        Anchor::End => "end",
    };
    let baseline = y + text.drop();
    write!(
        out,
        r#"<text x="{x:.1}" y="{baseline:.1}" font-size="{size}" fill="{color}" text-anchor="{anchor}""#
    )?;
    if text.is_turned {
        write!(out, r#" transform="rotate(-90 {x:.1} {y:.1})""#)?;
    }
    if text.has_halo {
        write!(out, r#" stroke="{PAPER}" stroke-width="{HALO}" paint-order="stroke""#)?;
    }
    writeln!(out, ">{}</text>", Escaped(&text.text))
}
