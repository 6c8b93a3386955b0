//! Every kind of figure on ordinary and awkward runs: its size, its words and its pixels.

use std::io::Cursor;

use mhreport::error::Result;
use mhreport::files::Inputs;
use mhreport::internals::analysis::Analysis;
use mhreport::internals::case::Case;
use mhreport::internals::figure::{self, Figure};
use serde_json::{Value, json};

use crate::support::{repository, snapshot};

/// All but `marginals`, which is another name for `histogram`.
const KINDS: &str = "target histogram density ecdf qq trace running_mean autocorrelation burn_in rank rhat acceptance efficiency pairs path";

fn analyse(name: &str) -> Analysis {
    let inputs = Inputs { files: snapshot(&repository().join("tests/fixtures/figures")) };
    Analysis::new(Case::read(&inputs, name).unwrap(), &|_| {}).unwrap()
}

fn plan(analysis: &Analysis, request: Value) -> Result<Figure> {
    figure::plan(&serde_json::from_value(request).unwrap(), analysis)
}

/// The caption and the alt text.
fn words(analysis: &Analysis, request: Value) -> String {
    let figure = plan(analysis, request).unwrap();
    format!("{} {}", figure.caption(), figure.alt())
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in: {text}"));
}

/// Rows of red, green and blue.
fn pixels(png: &[u8]) -> Vec<Vec<[u8; 3]>> {
    let mut decoder = png::Decoder::new(Cursor::new(png));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    bytes.chunks(frame.line_size).map(|row| row.as_chunks().0.to_vec()).collect()
}

/// The share of an image's pixels that pass a test.
fn share(rows: &[Vec<[u8; 3]>], test: impl Fn([u8; 3]) -> bool) -> f64 {
    rows.iter().flatten().filter(|&&pixel| test(pixel)).count() as f64 / (rows.len() * rows[0].len()) as f64
}

/// Checks a figure's size and words, and that both images have axes or labels on them. Returns its pixels.
#[track_caller]
fn assert_sound(figure: &Figure) -> Vec<Vec<[u8; 3]>> {
    let (images, text) = (figure.draw(), format!("{} {}", figure.caption(), figure.alt()));
    let rows = pixels(&images.png);
    let size = (rows[0].len(), rows.len());
    assert!(size.0 == 1600 && (400..=2200).contains(&size.1), "{size:?}: {text}");
    let (paper, ink) =
        (share(&rows, |pixel| pixel == [255; 3]), share(&rows, |pixel| pixel.iter().all(|&channel| channel < 128)));
    assert!(paper > 0.1 && ink > 0.001, "{paper} of the image is paper and {ink} is ink: {text}");
    assert!(images.svg.len() <= 200_000, "{} bytes: {text}", images.svg.len());
    let svg = roxmltree::Document::parse(str::from_utf8(&images.svg).unwrap()).unwrap();
    // A path with an `id` is only the outline of a letter.
    let is_drawn = |node: roxmltree::Node| node.has_tag_name("path") && !node.has_attribute("id");
    assert!(svg.descendants().any(is_drawn), "the SVG draws nothing: {text}");
    assert!(figure.caption().ends_with('.') && figure.alt().ends_with('.') && !text.contains("NaN"), "{text}");
    rows
}

/// Axes, grids and labels are grey, so a pixel with a hue is data.
fn has_hue([red, green, blue]: [u8; 3]) -> bool {
    red.max(green).max(blue) - red.min(green).min(blue) > 16
}

#[test]
fn every_kind_draws_every_case_or_says_what_it_needs() {
    let cases = [
        ("plane", "acceptance efficiency"),
        ("islands", "acceptance efficiency pairs"),
        ("ten", ""),
        ("thousand", "acceptance efficiency"),
        ("cauchy", "acceptance efficiency pairs"),
        ("narrow", "acceptance efficiency pairs"),
        ("poles", "acceptance efficiency"),
        ("idle", "pairs"),
    ];
    // A target in the plane is drawn as grey contours. The others here have no values to draw.
    let all_grey = [
        ("plane", "target"),
        ("plane", "burn_in"),
        ("ten", "burn_in"),
        ("thousand", "burn_in"),
        ("idle", "rhat"),
        ("idle", "efficiency"),
    ];
    for (case, refused) in cases {
        let analysis = analyse(case);
        for kind in KINDS.split(' ') {
            match plan(&analysis, json!({ "kind": kind })) {
                Ok(figure) if !refused.contains(kind) => {
                    let rows = assert_sound(&figure);
                    let coloured = rows.iter().flatten().filter(|&&pixel| has_hue(pixel)).count();
                    assert!(
                        coloured > 500 || all_grey.contains(&(case, kind)),
                        "{case}, {kind}: {coloured} pixels of data"
                    );
                }
                Err(error) if refused.contains(kind) => assert_holds(&error.summary(), &[kind, "needs"]),
                other => panic!("{case}, {kind}: {other:?}"),
            }
        }
    }
}

#[test]
fn extreme_arguments_keep_a_figure_sound() {
    let [plane, ten, idle, crowd] = ["plane", "ten", "idle", "crowd"].map(analyse);
    for (analysis, request) in [
        (&ten, json!({ "kind": "histogram", "bins": 1000 })),
        (&crowd, json!({ "kind": "rank", "bins": 100 })),
        (&crowd, json!({ "kind": "trace" })),
        (&ten, json!({ "kind": "autocorrelation", "lags": 100_000 })),
        (&plane, json!({ "kind": "path", "run": "each", "first": 1000 })),
        (&plane, json!({ "kind": "pairs", "run": "joint", "first": 201, "bins": 1 })),
    ] {
        assert_sound(&plan(analysis, request).unwrap());
    }
    for kind in "target histogram density ecdf qq trace running_mean pairs path".split(' ') {
        for range in [[1e300, 1.1e300], [0.0, 1e-300]] {
            assert_sound(&plan(&plane, json!({ "kind": kind, "run": "each", "range": range })).unwrap());
        }
    }
    for kind in "histogram density ecdf qq trace running_mean autocorrelation rank rhat".split(' ') {
        assert_sound(&plan(&plane, json!({ "kind": kind, "run": "joint", "variable": "a", "first": 201 })).unwrap());
        assert_sound(&plan(&idle, json!({ "kind": kind, "run": "brief" })).unwrap());
    }
}

#[test]
fn a_bad_request_is_refused_with_its_cause() {
    let (plane, poles, idle) = (analyse("plane"), analyse("poles"), analyse("idle"));
    for (analysis, request, parts) in [
        (&plane, json!({ "kind": "histogam" }), ["no kind", "did you mean `histogram`"]),
        (&plane, json!({ "kind": "trace", "run": "gibs" }), ["no run `gibs`", "did you mean `gibbs`"]),
        (&plane, json!({ "kind": "trace", "variable": "c" }), ["no variable `c`", "`a`"]),
        (&plane, json!({ "kind": "trace", "bins": 3 }), ["no use for `bins`", "`thinned`"]),
        (&plane, json!({ "kind": "rank", "bins": 101 }), ["`bins` is 101", "at most 100"]),
        (&plane, json!({ "kind": "trace", "range": [2, 1] }), ["from 2 to 1", "the lower first"]),
        (&plane, json!({ "kind": "trace", "label": "speed" }), ["one `label`", "`variable`"]),
        (&plane, json!({ "kind": "histogram", "first": 200 }), ["`joint` are all burn-in", "more than 200"]),
        (&plane, json!({ "kind": "path", "run": "joint", "first": 251 }), ["too long", "at most 250"]),
        (&poles, json!({ "kind": "path", "variable": "huge" }), ["reported quantity", "`trace`"]),
        (&idle, json!({ "kind": "acceptance", "run": "brief" }), ["`brief` has none", "`stuck`"]),
    ] {
        assert_holds(&plan(analysis, request).unwrap_err().summary(), &parts);
    }
}

#[test]
fn captions_name_only_what_is_drawn_and_say_what_is_left_out() {
    let (islands, ten) = (analyse("islands"), analyse("ten"));
    assert_holds(&words(&islands, json!({ "kind": "histogram", "run": "leaning" })), &["target's", "predicted"]);
    assert!(!words(&islands, json!({ "kind": "histogram", "run": "ring" })).contains("predicted"));
    for kind in ["histogram", "density", "ecdf", "qq", "running_mean", "autocorrelation", "acceptance", "efficiency"] {
        let text = words(&ten, json!({ "kind": kind }));
        assert!(!text.contains("target") && !text.contains("exact"), "{text}");
    }
    let text = words(&analyse("thousand"), json!({ "kind": "trace", "variable": "theta" }));
    assert_holds(&text, &["θ[1] to θ[12]", "first 12 of the 1,000 variables", "first 8 chains"]);
    assert_holds(&words(&analyse("poles"), json!({ "kind": "histogram" })), &["not finite numbers are left out"]);
}

#[test]
fn alt_text_gives_the_known_answers() {
    let text = words(&analyse("cauchy"), json!({ "kind": "histogram" }));
    assert_holds(&text, &["the target has median 0 and 90% between −6.31 and 6.31"]);
    let text = words(&analyse("narrow"), json!({ "kind": "target" }));
    assert_holds(&text, &["<very> long & winding", "highest near 1,000,000."]);
    let text = words(&analyse("plane"), json!({ "kind": "path", "run": "gibbs" }));
    assert_holds(&text, &["from (−2.5, 2.5)", "rejects 0 of 200 candidates", "each update is drawn"]);
}

#[test]
fn a_path_is_the_chain_that_was_sampled() {
    let islands = analyse("islands");
    let states = &islands.runs[0].quantities[0].states[0][..=50];
    let stays = states.windows(2).filter(|pair| pair[0] == pair[1]).count();
    let expected = format!("from 10 to {} and rejects {stays} of 50", states[50]);
    assert_holds(&words(&islands, json!({ "kind": "path", "run": "ring" })), &[&expected]);
}

#[test]
fn thinning_by_five_shows_the_fifth_lag_first() {
    let islands = analyse("islands");
    let fifth = islands.runs[0].kernel.autocorrelations(5).unwrap()[5];
    let text = words(&islands, json!({ "kind": "autocorrelation", "run": "ring", "thinned": true }));
    assert_holds(&text, &["thinned draws", &format!("at lag 1 (exactly, {fifth:.2})")]);
}

#[test]
fn the_best_step_is_marked_between_the_swept_values() {
    // A dense kernel on 601 points, solved with NumPy, has its shortest autocorrelation time at 2.46.
    let text = words(&analyse("bell"), json!({ "kind": "efficiency" }));
    assert_holds(&text, &["with the exact curve", "most efficient value, σ ≈ 2.5."]);
}

#[test]
fn bars_stand_as_high_as_their_probabilities() {
    const BAR: [u8; 3] = [0x9a, 0xc7, 0xe6];
    let rows = pixels(&plan(&analyse("islands"), json!({ "kind": "target" })).unwrap().draw().png);
    let heights: Vec<usize> = (0..1600).map(|x| rows.iter().filter(|row| row[x] == BAR).count()).collect();
    let bars = heights.split(|&height| height == 0).filter_map(|bar| bar.iter().max());
    let bars: Vec<f64> = bars.map(|&height| height as f64).collect();
    assert_eq!(bars.len(), 10);
    // The axis covers a pixel of each bar, and its top is rounded to one.
    (1..).zip(&bars).for_each(|(k, height)| assert!((height - bars[9] * f64::from(k) / 10.0).abs() <= 2.0, "{bars:?}"));
}
