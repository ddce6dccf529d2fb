//! The report in a real browser.

mod chromium;

use ryvas_tests::Folder;
use serde_json::{Value, json};

use self::chromium::Page;

const LEGEND_SIZES: &str = "$$('#legend .size').map(size => Number(size.textContent.replaceAll(',', '')))";
const PICTURE: &str = "$('canvas').toDataURL()";

fn report(folder: &Folder, line: &str) -> Page {
    folder.run(&format!("{line} --report report.html"));
    Page::open(&folder.path("report.html"))
}

fn sizes(folder: &Folder, line: &str) -> Value {
    folder.run(&format!("{line} --summary summary.json"));
    serde_json::from_str::<Value>(&folder.read("summary.json")).unwrap()["sizes"].take()
}

#[test]
#[ignore = "needs Chromium"]
fn every_kind_of_input_gives_a_quiet_page_with_a_map() {
    let folder = Folder::default();
    for (line, mentions) in [
        ("kmedoids customers.csv -k 2..6", "plan: premium"),
        ("dbscan places.csv --metric haversine", "Stop "),
        ("kmeans documents.txt -k 5", "goalkeeper"),
        ("rock baskets.txt --theta 0.4 -k 4", "nappies"),
        ("hdbscan vectors.npy", "column "),
        ("leiden friends.edges", "edges"),
    ] {
        let mut page = report(&folder, line);
        let expected = sizes(&folder, line);
        let clusters = expected.as_array().unwrap().len();
        assert_eq!(page.eval(&format!("{LEGEND_SIZES}.slice(0, {clusters})")), expected, "{line}");
        assert_eq!(page.eval("$$('.card .rows').length"), clusters, "{line}");
        assert!(
            page.eval("$$('.card').map(card => card.textContent).join()")
                .as_str()
                .unwrap()
                .contains(mentions),
            "{line}"
        );
        let colored = "$('canvas').getContext('2d').getImageData(0, 0, 800, 500).data
            .filter((red, at, all) => at % 4 == 0 && all[at + 2] - red > 100).length";
        assert!(page.eval(colored).as_u64().unwrap() > 100, "{line}: the first cluster is not on the map");
        assert!(page.eval("$('#command').textContent").as_str().unwrap().starts_with("ryvas "), "{line}");
        assert_eq!(page.complaints(), [""; 0], "{line}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn dragging_the_cut_gives_the_clusters_of_that_k() {
    let (folder, line) = (Folder::default(), "linkage shapes.csv --ignore shape --method ward -k");
    let mut page = report(&folder, &format!("{line} 3"));
    let before = page.eval(PICTURE);

    let (handle, low) = (page.locate("#cut rect", [0.5, 0.5]), page.locate("#tree svg", [0.5, 0.75]));
    page.drag(handle, low);
    let k: usize = page.eval("$('#k').value").as_str().unwrap().parse().unwrap();
    assert!(k > 5, "the cut gives {k} clusters");
    assert_eq!(page.eval(LEGEND_SIZES), sizes(&folder, &format!("{line} {k}")));
    assert_ne!(page.eval(PICTURE), before);
    assert!(page.eval("$('#cut-note').value").as_str().unwrap().contains(&format!("-k {k}")));

    page.click("#cut-reset");
    assert_eq!(page.eval(LEGEND_SIZES), sizes(&folder, &format!("{line} 3")));
    assert_eq!(page.eval(PICTURE), before);
    assert_eq!(page.complaints(), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_map_zooms_moves_and_picks_out_a_cluster() {
    let folder = Folder::default();
    let mut page = report(&folder, "hdbscan shapes.csv --ignore shape");
    let middle = page.locate("canvas", [0.5, 0.5]);
    page.click("canvas");
    let mut pictures = vec![page.eval(PICTURE)];
    page.scroll_up(middle);
    pictures.push(page.eval(PICTURE));
    page.drag(middle, [middle[0] + 90.0, middle[1]]);
    pictures.push(page.eval(PICTURE));
    page.click("#legend button");
    pictures.push(page.eval(PICTURE));
    assert!(pictures.windows(2).all(|pair| pair[0] != pair[1]));

    page.click("#legend button");
    page.click("#zoom-reset");
    assert_eq!(page.eval(PICTURE), pictures[0]);
    assert_eq!(page.complaints(), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn markup_in_cells_names_and_headings_stays_text() {
    let (folder, markup) = (Folder::default(), "</script></svg><!--<script>console.log(1)</script><hr>");
    let rows: String =
        (0..9).map(|row| format!("\"=1+1, [{row}] {markup}\",{},{}\n", row % 3, row / 3)).collect();
    folder.write("<hr>.csv", format!("name,<hr>,y\n{rows}"));
    let mut page = report(&folder, "linkage '<hr>.csv' -k 3");

    // The axes take 76 pixels on the left and 44 below, and the middle row lies in the middle of the rest.
    let [x, y] = page.locate("canvas", [0.5, 0.5]);
    page.hover([x + 38.0, y - 22.0]);
    assert!(page.eval("$('#tip').textContent").as_str().unwrap().contains(&format!("=1+1, [4] {markup}")));
    assert!(page.eval("$('.card').textContent").as_str().unwrap().contains(markup));
    assert!(page.eval("$('#tree svg').textContent").as_str().unwrap().contains("=1+1, [0] </"));
    assert_eq!(
        page.eval("[$$('hr').length, $$('script').length, document.title.includes('<hr>')]"),
        json!([0, 2, true])
    );
    assert_eq!(page.complaints(), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn errors_and_requests_would_be_noticed() {
    let folder = Folder::default();
    folder
        .write("page.html", "<img src=absent.png><script>console.error('logged'); undefined.field</script>");
    let complaints = Page::open(&folder.path("page.html")).complaints().concat();
    for kind in ["requestWillBeSent", "consoleAPICalled", "exceptionThrown"] {
        assert!(complaints.contains(kind), "{kind} is not in {complaints}");
    }
}
