//! The table of every run in the report.

use serde_json::Value;

use super::labels::{label, verdict};
use super::layout::Table;
use crate::document::anchor;
use crate::formula::Symbols;
use crate::report::context::{items, text};
use crate::report::lookup::cell;

pub fn summary(results: &[Value]) -> String {
    let chapter = |(number, case): (usize, &Value)| format!("[{number}](#{})", anchor(number, text(&case["title"])));
    let rows = (1..).zip(results).flat_map(|case| items(&case.1["runs"]).iter().map(move |run| (chapter(case), run)));
    let rows: Vec<(String, &Value)> = rows.collect();
    let least_size = |run: &Value| {
        let size = |name: &&String| run["variables"][name]["ess_bulk"].as_f64().unwrap_or(0.0);
        let names = run["target"]["variables"].as_object().into_iter().flat_map(serde_json::Map::keys);
        names
            .min_by(|a, b| size(a).total_cmp(&size(b)))
            .map(|name| cell(run, &["variables", name, "ess_bulk"]))
            .unwrap_or_default()
    };
    Table::new(&rows)
        .groups("chapter", |row| row.0.clone())
        .words("run", |row| label(row.1, &Symbols::default()))
        .numbers("draws", |row| cell(row.1, &["draws"]))
        .numbers("acceptance rate", |row| cell(row.1, &["acceptance_rate"]))
        .beside("exact", |row| cell(row.1, &["exact", "acceptance_rate"]))
        .numbers("bulk ESS", |row| least_size(row.1))
        .words("verdict", |row| verdict(row.1))
        .markdown()
}
