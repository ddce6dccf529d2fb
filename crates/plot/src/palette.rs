//! The colour and marker of each cluster.

use std::fmt;

/// `0xRRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Color(pub(crate) u32);

pub(crate) const PAPER: Color = Color(0xffffff);
pub(crate) const INK: Color = Color(0x1c2430);
pub(crate) const MUTED: Color = Color(0x5d6877);
pub(crate) const GRID: Color = Color(0xe8ebef);
pub(crate) const NOISE: Color = Color(0xb9bec6);
pub(crate) const ACCENT: Color = Color(0xd55e00);

/// Six of Okabe and Ito's colours, and three dark ones. They stay apart without red, green or blue cones.
pub(crate) const COLORS: [Color; 9] = [
    Color(0x0072b2),
    Color(0xe69f00),
    Color(0x009e73),
    Color(0x882255),
    Color(0x56b4e9),
    Color(0xd55e00),
    Color(0x332288),
    Color(0xcc79a7),
    Color(0x6b4f00),
];

/// Tells apart the clusters that share a colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Marker {
    /// Its stand-in in running text.
    pub(crate) glyph: char,
    /// The corners, for the area of a unit circle. A circle has none.
    pub(crate) corners: &'static [[f32; 2]],
}

pub(crate) const MARKERS: [Marker; 4] = [
    Marker { glyph: '●', corners: &[] },
    Marker { glyph: '▲', corners: &[[0.0, -1.55], [1.35, 0.8], [-1.35, 0.8]] },
    Marker { glyph: '■', corners: &[[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]] },
    Marker { glyph: '◆', corners: &[[0.0, -1.3], [1.3, 0.0], [0.0, 1.3], [-1.3, 0.0]] },
];

/// How a cluster is drawn; `None` is noise.
pub(crate) fn style(cluster: Option<usize>) -> (Color, Marker) {
    cluster.map_or((NOISE, MARKERS[0]), |at| {
        (COLORS[at % COLORS.len()], MARKERS[at / COLORS.len() % MARKERS.len()])
    })
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#{:06x}", self.0)
    }
}
