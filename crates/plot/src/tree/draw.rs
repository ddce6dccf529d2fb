//! A condensed dendrogram as a figure.

use super::{Node, Owner, Tree};
use crate::axis::Axis;
use crate::figure::{Anchor, Figure, Line, LineKind, Text, fit, width_of};
use crate::frame::{Frame, LABEL_SIZE};
use crate::palette::{ACCENT, Color, INK, MUTED, NOISE, style};
use crate::text::{count, counted};

/// A drawn tree, and where its cuts lie.
pub(crate) struct Drawn {
    pub(crate) frame: Frame,
    /// Vertical positions from the top down: a line between entries k − 1 and k cuts k clusters.
    pub(crate) levels: Vec<f32>,
}

const NAME_SIZE: f32 = 11.0;
const LONGEST_NAME: f32 = 120.0;

impl Tree {
    /// The dendrogram in the colours of the clusters, with a legend and the cut.
    pub fn figure(&self, title: &str) -> Figure {
        let mut frame = Frame::titled(title, &self.census.sentence());
        frame.legend(&self.census);
        let Drawn { mut frame, levels } = self.draw(frame);
        if let Some(k) = self.cut().filter(|&k| k > 1) {
            let (y, label) = (levels[k - 1].midpoint(levels[k]), counted(k, "cluster"));
            let line = Line::new([[frame.left, y], [frame.right, y]], ACCENT, 1.5);
            frame.figure.line(Line { kind: LineKind::Dashed, ..line });
            let label = Text::new(label, [frame.right, y - 10.0], Anchor::End, LABEL_SIZE, INK);
            frame.figure.text(Text { has_halo: true, ..label });
        }
        frame.figure
    }

    pub(crate) fn draw(&self, mut frame: Frame) -> Drawn {
        let heights = Axis::from_zero(self.nodes.iter().map(|node| node.height));
        let names: Vec<_> = self.names.iter().map(|name| fit(name, NAME_SIZE, LONGEST_NAME)).collect();
        let longest = names.iter().map(|name| width_of(name, NAME_SIZE)).fold(0.0, f32::max);
        frame.name_axes([&self.caption(), "height"], &heights, longest + 8.0);
        frame.y_axis(&heights);

        let rows = self.nodes[self.nodes.len() - 1].rows.max(1);
        let row_width = frame.width() / rows as f32;
        let width = if self.tips() > 200 { 1.0 } else { 1.5 };
        let (mut places, mut rows_before) = (Vec::<[f32; 2]>::new(), 0);
        for (at, node) in self.nodes.iter().enumerate() {
            let y = frame.y(&heights, node.height);
            let Some(children) = node.children else {
                let [start, end] =
                    [0, node.rows].map(|rows| frame.left + row_width * (rows_before + rows) as f32);
                rows_before += node.rows;
                places.push([(start + end) / 2.0, y]);
                if node.rows > 1 {
                    // A part that has no height of its own still shows its width.
                    let top = [places[at][0], y.min(frame.bottom - 3.0)];
                    let wedge =
                        Line::new([[start, frame.bottom], top, [end, frame.bottom]], color(node), 0.6);
                    frame.figure.line(Line { kind: LineKind::Filled, node: Some(at), ..wedge });
                }
                continue;
            };
            let [left, right] = children.map(|child| places[child]);
            places.push([(left[0] + right[0]) / 2.0, y]);
            let is_real = at + self.trees <= self.nodes.len();
            let kind = if is_real { LineKind::Solid } else { LineKind::Dashed };
            let bracket = Line::new([left, [left[0], y], [right[0], y], right], color(node), width);
            frame.figure.line(Line { kind, node: Some(at), ..bracket });
        }
        for (name, [x, _]) in names.into_iter().zip(&places) {
            let name = Text::new(name, [*x, frame.bottom + 6.0], Anchor::End, NAME_SIZE, INK);
            frame.figure.text(Text { is_turned: true, ..name });
        }
        Drawn { levels: self.levels(&frame, &places), frame }
    }

    /// A merge that lies below an earlier one counts as tied with it, so that a cut always undoes the last.
    fn levels(&self, frame: &Frame, places: &[[f32; 2]]) -> Vec<f32> {
        let mut highest = frame.bottom;
        let levels = places.iter().map(|place| {
            highest = highest.min(place[1]);
            highest
        });
        let mut levels: Vec<f32> = levels.skip(self.tips() - 1).chain([frame.top]).collect();
        levels.reverse();
        levels
    }

    fn caption(&self) -> String {
        match self.is_condensed {
            true => format!("rows, in {} branches as wide as they have rows", count(self.tips())),
            false => "rows".into(),
        }
    }
}

fn color(node: &Node) -> Color {
    match node.owner {
        Owner::Noise => NOISE,
        Owner::Cluster(cluster) => style(Some(cluster)).0,
        Owner::Several => MUTED,
    }
}
