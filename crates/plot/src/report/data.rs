//! What the page's scripts need, as JSON.

use serde_json::{Value, json};

use super::{ClusterProfile, Report};
use crate::palette::{COLORS, MARKERS, MUTED, NOISE};
use crate::text::shorten;
use crate::tree::{Drawn, NO_TIP};
use crate::{Scatter, Tree};

/// The most clusters that the legend lists.
const MOST_LISTED: usize = 200;
/// The characters that all captions share, which keeps a page of many rows light.
const CAPTION_BUDGET: usize = 1_200_000;
/// A point is given in so many steps of the map's width and height.
const RESOLUTION: f64 = 1e6;

/// JSON that is safe inside a script element.
pub(super) fn json(report: &Report, drawn: Option<&Drawn>) -> String {
    let sizes = &report.census.sizes;
    let headlines: Vec<_> =
        report.profiles.iter().take(Report::MOST_PROFILES).map(ClusterProfile::headline).collect();
    let data = json!({
        "colors": COLORS.map(|color| color.to_string()),
        "markers": MARKERS.map(|marker| json!({ "glyph": marker.glyph, "corners": marker.corners })),
        "noiseColor": NOISE.to_string(),
        "mutedColor": MUTED.to_string(),
        "rows": report.census.rows(),
        "mostListed": MOST_LISTED,
        "run": {
            "clusters": sizes.len(),
            "sizes": sizes[..sizes.len().min(MOST_LISTED)],
            "noise": report.census.noise,
            "headlines": headlines,
            "labels": report.map.iter().flat_map(|map| &map.dots).map(|dot| dot.cluster.map_or(-1, |at| at as i64)).collect::<Vec<_>>(),
        },
        "map": report.map.as_ref().map(|map| map_data(map, &report.captions)),
        "tree": report.tree.as_ref().zip(drawn).map(|(tree, drawn)| tree_data(tree, drawn, report.map.as_ref())),
    });
    // Only `<` can end the element or open a comment in it, and in JSON it occurs only inside strings.
    data.to_string().replace('<', "\\u003c")
}

fn map_data(map: &Scatter, captions: &[String]) -> Value {
    let ranges = map.ranges();
    let steps = |side: usize| {
        map.dots.iter().map(move |dot| (RESOLUTION * ranges[side].share(dot.at[side])).round() as i32)
    };
    let longest = (CAPTION_BUDGET / captions.len().max(1)).clamp(12, 300);
    json!({
        "resolution": RESOLUTION,
        "steps": ([0, 1].map(|side| steps(side).collect::<Vec<_>>())),
        "ranges": ranges.map(|range| json!({ "middle": range.middle, "half": range.half })),
        "axes": map.axes.each_ref().map(|name| shorten(name, 60)),
        "shape": map.shape(),
        "radius": map.radius(),
        "captions": captions.iter().map(|caption| shorten(caption, longest)).collect::<Vec<_>>(),
    })
}

fn tree_data(tree: &Tree, Drawn { frame, levels }: &Drawn, map: Option<&Scatter>) -> Value {
    let (tips, merges) = tree.nodes.split_at(tree.tips());
    let tip = |row: u32| {
        tree.tip_of_row.get(row as usize).filter(|&&tip| tip != NO_TIP).map_or(-1, |&tip| i64::from(tip))
    };
    json!({
        "sizes": tips.iter().map(|tip| tip.rows).collect::<Vec<_>>(),
        "firstRows": tips.iter().map(|tip| tip.first_row.min(ryvas_core::MAX_ROWS)).collect::<Vec<_>>(),
        "merges": merges.iter().map(|merge| merge.children).collect::<Vec<_>>(),
        "tipOfDot": map.into_iter().flat_map(Scatter::rows).map(tip).collect::<Vec<_>>(),
        "levels": levels.iter().map(|&y| (100.0 * f64::from(y)).round() / 100.0).collect::<Vec<_>>(),
        "ends": [frame.left, frame.right],
        "fewest": tree.trees.min(tips.len()),
        "k": tree.cut(),
    })
}
