//! One self-contained page that shows every change, with each figure's old version beside its new one.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::change::{Change, summary};
use super::passage::Passage;
use crate::handout::escape_html as escape;

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>What changed in the report</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; max-width: 90rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.1rem; margin: 2rem 0 .5rem; padding-top: .5rem; border-top: 1px solid #ccc }
p { margin: .5rem 0 }
pre { margin: 0; padding: 0 .5rem; font-size: .85rem; white-space: pre-wrap; overflow-wrap: anywhere }
.removed { background: #fde8d7 }
.added { background: #dcecf8 }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 1rem }
figure { margin: 0 }
img { width: 100%; border: 1px solid #ccc }
</style>
<h1>What changed in the report</h1>
"#;

/// The page's HTML.
pub fn page(changes: &[Change], unexpected_verdicts: &[String]) -> String {
    let mut html = String::from(HEAD);
    for sentence in unexpected_verdicts {
        html += &format!("<p><strong>Unexpected verdict:</strong> {}</p>\n", escape(sentence));
    }
    if changes.is_empty() {
        html += "<p>No file differs.</p>\n";
    }
    html.extend(summary(changes).iter().map(|line| format!("<p>{}</p>\n", escape(line))));
    // A figure's two formats show the same thing, and its PNG is shown.
    let has_twin = |change: &Change| {
        let stem = change.path.strip_suffix(".svg");
        stem.is_some() && changes.iter().any(|other| other.path.strip_suffix(".png") == stem)
    };
    let mut shown: Vec<_> = changes.iter().filter(|change| !has_twin(change)).map(|one| (one, figures(one))).collect();
    // The terminal has shown the rest already.
    shown.sort_by_key(|(_, figures)| figures.is_none());
    for (change, figures) in shown {
        html += &format!("<h2>{}: {}</h2>\n", escape(change.path), change.status());
        html.extend(change.explanation.iter().map(passage).chain(figures));
    }
    html + "</html>\n"
}

fn passage(passage: &Passage) -> String {
    let lines = passage.lines.iter().map(|line| {
        let class = match line.chars().next() {
            Some('-') => r#" class="removed""#,
            Some('+') => r#" class="added""#,
            _ => "",
        };
        format!("<pre{class}>{}</pre>\n", escape(line))
    });
    format!("<p>{}</p>\n{}", escape(&passage.heading), lines.collect::<String>())
}

fn figures(change: &Change) -> Option<String> {
    let media_type = match change.path.rsplit_once('.')?.1 {
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "jpg" | "jpeg" => "image/jpeg",
        _ => return None,
    };
    let [old, new] = [("Old", change.old), ("New", change.new)].map(|(version, bytes)| {
        let image = bytes.map_or("None".into(), |bytes| {
            let (path, data) = (escape(change.path), BASE64_STANDARD.encode(bytes));
            format!(r#"<img alt="{version} {path}" src="data:{media_type};base64,{data}">"#)
        });
        format!("<figure><figcaption>{version}</figcaption>{image}</figure>")
    });
    Some(format!("<div class=\"pair\">{old}{new}</div>\n"))
}
