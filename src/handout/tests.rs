//! Both editions of small documents.

use super::*;
use crate::document::tests::{EVERYDAY_TEX, document};

fn svg(colour: &str) -> Vec<u8> {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="800" height="500"><path d="M0 0H800V500z" fill="{colour}"/></svg>"#).into()
}

fn handout(front: &str, chapter: &str, secret_colour: &str) -> Result<Handout> {
    let built = Files::from([
        ("walk/bars.svg".into(), svg("teal")),
        ("walk/secret.svg".into(), svg(secret_colour)),
        ("walk/results.json".into(), secret_colour.into()),
    ]);
    let files = Files::from([
        ("templates/own.svg".into(), svg("grey")),
        ("templates/notes.txt".into(), b"notes".into()),
        ("templates/cut.png".into(), b"\x89PNG\r\n".into()),
    ]);
    Handout::new(&document(front, &[chapter])?, &built, &Inputs { files }, None)
}

#[test]
fn the_student_edition_does_not_depend_on_the_solutions() {
    let student_files = |answer: &str, colour| {
        let front = format!("::: contents\n:::\n::: solutions-only\n## {answer}\n| {answer} |\n|-|\n:::\n");
        let chapter = format!(
            "[Numbers](walk/results.json)\n<!-- {answer} -->\n::: exercise\nWhy?\n:::\n::: solution\n## {answer}\n\
             So.[^a]\n::: figure\n![{answer}](walk/secret.png)\n\n{answer}\n:::\n:::\n## Next\n\
             ::: figure\n![Bars](walk/bars.png)\n\nBars.\n:::\n\n[^a]: {answer}"
        );
        let mut handout = handout(&front, &chapter, colour).unwrap();
        assert!(handout.html(Audience::Solutions).contains(answer));
        handout.student.fingerprint.clear();
        print(&handout.student, "student", "walk").unwrap().files
    };
    let files = student_files("Next", "red");
    assert!(files == student_files("A long answer. ".repeat(40).trim_end(), "blue"));
    assert_eq!(files.len(), 1 + usize::from(MAKES_PDF));
    assert!(String::from_utf8_lossy(&files["student/walk.html"]).contains(r#"<div class="answer-space">"#));
}

#[test]
fn both_editions_print_a_fingerprint_that_follows_the_solutions() {
    let with = |answer| handout("", &format!("::: solution\n{answer}\n:::"), "red").unwrap();
    let first = with("One");
    for audience in [Audience::Student, Audience::Solutions] {
        assert!(first.html(audience).contains(first.fingerprint()));
    }
    assert_eq!(first.fingerprint(), with("One").fingerprint());
    assert_ne!(first.fingerprint(), with("Two").fingerprint());
}

#[test]
fn a_page_holds_all_that_it_shows() {
    let chapter = "![Own](own.svg) [notes](notes.txt) $x^2$ \"a\" \\<b\\>\n::: figure\n![Bars](walk/bars.png)\n:::";
    let html = handout("", chapter, "red").unwrap().html(Audience::Student);
    for opening in ["src=\"", "href=\"", "url("] {
        assert!(html.contains(opening) && html.split(opening).skip(1).all(|rest| rest.starts_with("data:")));
    }
    for part in [r#"download="notes.txt""#, "<msup>", "“a” &lt;b&gt;", r#"alt="Bars""#, "Figure 1.1."] {
        assert!(html.contains(part), "{part}");
    }
}

#[test]
fn a_formula_keeps_its_punctuation_and_a_table_its_note() {
    let chapter = "So ($x$), ($y$) and $z$\n\n| a |\n|-|\n\n<sup>a</sup>Rough.";
    let html = handout("", chapter, "red").unwrap().html(Audience::Student);
    for part in [
        r#"So <span class="joined">(<math"#,
        r#"</math>),</span> <span class="joined">(<math"#,
        r#"</math>)</span> and <span class="joined"><math"#,
        r#"<p class="note"><sup>a</sup>Rough."#,
    ] {
        assert!(html.contains(part), "{part}");
    }
}

#[test]
fn images_that_cannot_be_shown_are_refused() {
    for (path, message) in [("https://example.org/a.png", "holds its own images"), ("notes.txt", "is not a PNG")] {
        let error = handout("", &format!("\n![A]({path})"), "red").err().unwrap().to_string();
        assert!(error.contains(message) && error.contains("templates/walk.md:2:6"), "{error}");
    }
}

#[test]
fn everyday_markup_prints_to_the_same_bytes() {
    let formulas: String = EVERYDAY_TEX.iter().map(|tex| format!("So ${tex}$ and\n$${tex}$$\n")).collect();
    let chapter = format!(
        "## On $\\theta$[^a]\n*A* **b** ~~c~~ `d\"` \\\\ \\# [e](https://example.org) [f](#on-theta) [g](notes.txt)\n\n\
         ![Own](own.svg)\n\n> 3. a\n>    - b\n\n| a | $b$ |\n|-|-:|\n| 1 |\n\n```toml\nx = 1\n```\n\n***\n{formulas}\n[^a]: Note."
    );
    let printed = || handout("::: contents\n:::", &chapter, "red").unwrap().print("walk").unwrap();
    let first = printed();
    assert!(first.files == printed().files);
    assert_eq!(first.missing_characters, BTreeSet::new());
    assert_eq!(first.files.contains_key("solutions/walk.pdf"), MAKES_PDF);
}

#[cfg(feature = "pdf")]
#[test]
fn what_a_pdf_cannot_show_is_reported() {
    let print = |chapter| handout("", chapter, "red").unwrap().print("walk");
    let error = print("\n![A](cut.png)").err().unwrap().to_string();
    assert!(error.contains("cannot put `cut.png` in the PDF") && error.contains("templates/walk.md:2:6"), "{error}");
    assert_eq!(print("θ ≈ ж 漢").unwrap().missing_characters, BTreeSet::from(['漢']));
}
