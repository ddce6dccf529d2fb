//! A figure as PNG.

use tiny_skia::{FillRule, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

use super::{Anchor, DASHES, FILL_OPACITY, Figure, HALO, Line, LineKind, Point, Shape, Text, font};
use crate::palette::{Color, Marker, PAPER};

/// Pixels of the file to one of the figure, for a sharp picture on dense screens and in print.
const DENSITY: f32 = 2.0;

impl Figure {
    /// The picture as a PNG file, at twice the size of the SVG.
    pub fn png(&self) -> Vec<u8> {
        let [width, height] = self.size.map(|length| (DENSITY * length) as u32);
        let mut canvas = Canvas(Pixmap::new(width, height).expect("a figure has a fixed, sound size"));
        canvas.0.fill(rgba(PAPER, 1.0));
        for shape in &self.shapes {
            // A shape without extent has no path, and needs no drawing.
            let _: Option<()> = match shape {
                Shape::Line(line) => canvas.line(line),
                Shape::Markers { at, marker, color, radius } => canvas.markers(at, marker, *color, *radius),
                Shape::Text(text) => canvas.text(text),
            };
        }
        canvas.0.encode_png().expect("encoding to memory cannot fail")
    }
}

struct Canvas(Pixmap);

impl Canvas {
    fn line(&mut self, line: &Line) -> Option<()> {
        let (path, place) = (polyline(line.points.iter().copied())?, origin_at([0.0, 0.0]));
        if line.kind == LineKind::Filled {
            self.0.fill_path(&path, &paint(line.color, FILL_OPACITY), FillRule::Winding, place, None);
        }
        let dash = StrokeDash::new(DASHES.into(), 0.0).filter(|_| line.kind == LineKind::Dashed);
        self.0.stroke_path(
            &path,
            &paint(line.color, 1.0),
            &Stroke { dash, ..stroke(line.width) },
            place,
            None,
        );
        Some(())
    }

    fn markers(&mut self, at: &[Point], marker: &Marker, color: Color, radius: f32) -> Option<()> {
        let path = match marker.corners {
            [] => PathBuilder::from_circle(0.0, 0.0, radius)?,
            corners => polyline(corners.iter().map(|corner| corner.map(|length| radius * length)))?,
        };
        let paint = paint(color, 1.0);
        at.iter().for_each(|&at| self.0.fill_path(&path, &paint, FillRule::Winding, origin_at(at), None));
        Some(())
    }

    fn text(&mut self, text: &Text) -> Option<()> {
        let path = font::outline(&text.text, text.size)?;
        let before = match text.anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => 0.5,
            Anchor::End => 1.0,
        };
        let place = origin_at(text.at)
            .pre_rotate(if text.is_turned { -90.0 } else { 0.0 })
            .pre_translate(-before * font::width_of(&text.text, text.size), text.drop());
        if text.has_halo {
            self.0.stroke_path(&path, &paint(PAPER, 1.0), &stroke(HALO), place, None);
        }
        self.0.fill_path(&path, &paint(text.color, 1.0), FillRule::Winding, place, None);
        Some(())
    }
}

fn origin_at([x, y]: Point) -> Transform {
    Transform::from_scale(DENSITY, DENSITY).pre_translate(x, y)
}

fn polyline(mut points: impl Iterator<Item = Point>) -> Option<Path> {
    let (mut path, [x, y]) = (PathBuilder::new(), points.next()?);
    path.move_to(x, y);
    points.for_each(|[x, y]| path.line_to(x, y));
    path.finish()
}

fn stroke(width: f32) -> Stroke {
    Stroke { width, line_join: LineJoin::Round, ..Stroke::default() }
}

fn rgba(color: Color, opacity: f32) -> tiny_skia::Color {
    let [_, red, green, blue] = color.0.to_be_bytes();
    tiny_skia::Color::from_rgba8(red, green, blue, (255.0 * opacity) as u8)
}

fn paint(color: Color, opacity: f32) -> Paint<'static> {
    Paint { shader: tiny_skia::Shader::SolidColor(rgba(color, opacity)), ..Paint::default() }
}
