use ryvas_plot::{Aspect, Curve, Dendrogram, Figure, Labels, Scatter, Tree};
use tiny_skia::Pixmap;

use crate::{AWKWARD, chain, in_turns};

/// The texts of a well-formed SVG that holds only sound numbers.
fn texts(figure: &Figure) -> Vec<String> {
    let svg = figure.svg();
    assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
    let document = roxmltree::Document::parse(&svg).unwrap();
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| node.text())
        .map(String::from)
        .collect()
}

/// The width and height of the box around the pixels of one colour, left of the legend.
fn extent(figure: &Figure, rgb: [u8; 3]) -> [u32; 2] {
    let picture = Pixmap::decode_png(&figure.png()).unwrap();
    let pixels = (0..picture.height()).flat_map(|y| (0..picture.width() * 4 / 5).map(move |x| [x, y]));
    let has_color =
        |&[x, y]: &[u32; 2]| picture.pixel(x, y).is_some_and(|p| [p.red(), p.green(), p.blue()] == rgb);
    let found: Vec<_> = pixels.filter(has_color).collect();
    [0, 1].map(|side| {
        found.iter().map(|at| at[side]).max().unwrap() - found.iter().map(|at| at[side]).min().unwrap()
    })
}

fn scatter(labels: &Labels, point: impl Fn(f64) -> [f64; 2]) -> Scatter {
    Scatter::new(labels, (0..labels.len() as u32).map(|row| (row, point(row.into())))).unwrap()
}

#[test]
fn a_circle_stays_round_where_the_units_relate() {
    let circle = |aspect, width: f64| {
        let circle = scatter(&in_turns(200, 1), |angle| [width * angle.cos(), 60.0 + angle.sin()]);
        let [across, up] = extent(&circle.with_axes("", "", aspect).figure(""), [0x00, 0x72, 0xb2]);
        f64::from(across) / f64::from(up)
    };
    assert!((circle(Aspect::Equal, 1.0) - 1.0).abs() < 0.01);
    assert!((circle(Aspect::Geographic, 2.0) - 1.0).abs() < 0.01);
    assert!(circle(Aspect::Free, 1.0) > 1.2);
}

#[test]
fn the_legend_sums_up_the_clusters_that_it_cannot_list() {
    let texts = texts(&scatter(&in_turns(1000, 100), |row| [row, row % 7.0]).figure(""));
    assert!(texts.windows(2).any(|pair| pair == ["80 more", "800"]), "{texts:?}");
}

#[test]
fn users_text_stays_text() {
    let labels = in_turns(2, 2);
    let curve = Curve { title: AWKWARD.into(), axes: [AWKWARD; 2].map(String::from), ..Curve::default() };
    for (figure, mentions) in [
        (scatter(&labels, |row| [row, row]).with_axes(AWKWARD, AWKWARD, Aspect::Free).figure(AWKWARD), 3),
        (Tree::new(&chain(2), &labels).unwrap().with_names(|_| AWKWARD.into()).figure(AWKWARD), 3),
        (curve.figure(), 3),
    ] {
        assert_eq!(texts(&figure).iter().filter(|text| text.starts_with("</script><b>=1")).count(), mentions);
    }
}

#[test]
fn any_magnitude_and_any_number_of_points_can_be_drawn() {
    for (rows, scale) in [(0, 1.0), (1, 1.0), (5, 0.0), (5, 8e307), (5, 1e-308), (5, 5e-324), (5, f64::NAN)] {
        let point = |row: f64| [(row - 2.0) * scale, (row % 2.0) * scale];
        let points = (0..rows).map(|row| point(row.into())).collect();
        let curve = Curve { points, chosen: Some((point(1.0), "k".into())), ..Curve::default() };
        let scatter = scatter(&in_turns(rows, 2), point).with_axes("x", "y", Aspect::Equal);
        for figure in [curve.figure(), scatter.figure("")] {
            assert!(texts(&figure).len() >= 4, "{rows} rows at {scale}");
        }
    }
}

#[test]
fn a_small_tree_names_its_leaves_in_order_and_shows_the_cut() {
    let dendrogram = Dendrogram::from_merges(4, [(0, 2, 1.0), (1, 3, 2.0), (4, 5, 9.0)]).unwrap();
    let tree =
        Tree::new(&dendrogram, &dendrogram.cut(2).unwrap()).unwrap().with_names(|row| format!("row {row}"));
    assert!(
        texts(&tree.figure(""))
            .ends_with(&["row 0", "row 2", "row 1", "row 3", "2 clusters"].map(String::from))
    );

    let uneven = Tree::new(&dendrogram, &dendrogram.cut_at_nodes(&[0, 2, 5]).unwrap()).unwrap();
    assert!(!texts(&uneven.figure("")).contains(&"3 clusters".to_owned()), "no line makes this cut");
}

#[test]
fn a_long_chain_is_condensed_on_a_small_stack() {
    let draw = || {
        let dendrogram = chain(200_000);
        let figure = Tree::new(&dendrogram, &dendrogram.cut(3).unwrap()).unwrap().figure("");
        assert!(figure.png().len() < 400_000);
        figure.svg()
    };
    let svg = std::thread::Builder::new().stack_size(256 << 10).spawn(draw).unwrap().join().unwrap();
    assert!(svg.len() < 400_000 && svg.contains("1,500 branches") && svg.contains(">3 clusters<"));
}

#[test]
fn parts_that_do_not_fit_together_are_errors() {
    assert!(Tree::new(&chain(3), &in_turns(4, 2)).is_err());
    assert!(Tree::of_parts(&chain(3), &[0, 3], &in_turns(2, 2)).is_err());
    assert!(Tree::of_parts(&chain(3), &[-1, 2], &in_turns(2, 2)).is_ok());
    assert!(Scatter::new(&in_turns(2, 2), [(2, [0.0, 0.0])]).is_err());
}
