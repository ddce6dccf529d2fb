//! The built-in font, DejaVu Sans: its measures lay out every figure, and its outlines draw the PNG.

use std::sync::LazyLock;

use tiny_skia::{Path, PathBuilder, Transform};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

use crate::text::{printable, shorten};

static FACE: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the built-in font is sound"));

/// Each glyph with its advance in font units. A character that the font lacks is an empty box.
fn glyphs(text: &str) -> impl Iterator<Item = (GlyphId, f32)> {
    let glyphs = text.chars().map(|letter| FACE.glyph_index(printable(letter)).unwrap_or_default());
    glyphs.map(|glyph| (glyph, FACE.glyph_hor_advance(glyph).unwrap_or_default().into()))
}

fn scale(size: f32) -> f32 {
    size / f32::from(FACE.units_per_em())
}

/// The width of `text` in pixels.
pub(crate) fn width_of(text: &str, size: f32) -> f32 {
    scale(size) * glyphs(text).map(|(_, advance)| advance).sum::<f32>()
}

/// As much of `text` as fits in `width` pixels.
pub(crate) fn fit(text: &str, size: f32, width: f32) -> String {
    // Marks that have no width could otherwise make a text of any length fit.
    const MOST_LETTERS: usize = 300;
    let mut room = width / scale(size);
    let fits = |(_, advance): &(GlyphId, f32)| {
        room -= advance;
        room >= 0.0
    };
    shorten(text, glyphs(text).take(MOST_LETTERS).take_while(fits).count())
}

/// The outline of `text`, which starts at the origin on its baseline.
pub(super) fn outline(text: &str, size: f32) -> Option<Path> {
    let mut pen = Pen { path: PathBuilder::new(), left: 0.0 };
    for (glyph, advance) in glyphs(text) {
        FACE.outline_glyph(glyph, &mut pen);
        pen.left += advance;
    }
    pen.path.finish()?.transform(Transform::from_scale(scale(size), -scale(size)))
}

struct Pen {
    path: PathBuilder,
    left: f32,
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.left + x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.left + x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.left + x1, y1, self.left + x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.left + x1, y1, self.left + x2, y2, self.left + x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
