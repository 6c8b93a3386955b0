//! The table of each run's sampler and length.

use super::chosen::{Chosen, Row};
use super::labels::{code, label, sweep_name};
use super::layout::MarkdownTable;
use crate::error::Result;
use crate::model::Rule;
use crate::numerals::count;
use crate::report::lookup::Printed;
use crate::report::typeset;

pub fn settings(chosen: &Chosen) -> Result<String> {
    let case = &chosen.analysis.case;
    // A sweep's runs share their settings, so one line stands for them all.
    let blocks: Vec<&[Row]> =
        chosen.runs.chunk_by(|a, b| std::sync::Arc::ptr_eq(&a.analysis.run.sampler, &b.analysis.run.sampler)).collect();
    let name = |rows: &&[Row]| match rows {
        [row] => label(row.results, &case.symbols),
        _ => code(sweep_name(rows[0].results)),
    };
    let lines = |parts: Vec<String>| parts.iter().map(|part| format!("${part}$")).collect::<Vec<_>>().join("<br>");
    let rule = |rows: &&[Row]| {
        let sampler = &rows[0].analysis.run.sampler;
        let rule = match sampler.rule {
            Rule::Hastings => "Hastings".into(),
            Rule::Metropolis => "Metropolis".into(),
            Rule::Formula(_) => format!("${}$", typeset::acceptance(case, &sampler.rule)),
        };
        rule + if sampler.one_at_a_time { ", one variable at a time" } else { "" }
    };
    let length = |rows: &&[Row]| match &rows[0].analysis.run {
        run if run.chains > 1 => format!("{}\u{a0}×\u{a0}{}", run.chains, count(run.steps)).into(),
        run => count(run.steps).into(),
    };
    let burn_in = |rows: &&[Row]| {
        let lengths = || rows.iter().map(|row| row.analysis.burn_in);
        let [least, most] = [lengths().min(), lengths().max()].map(|length| count(length.unwrap_or(0)));
        let note = rows.iter().find_map(|row| Some((row, row.results.burn_in_note.clone()?)));
        let note =
            note.map(|(row, note)| if least == most { note } else { format!("in {}, {note}", row.analysis.run.name) });
        Printed { text: Some(if least == most { least } else { format!("{least} to {most}") }), note }
    };
    let table = MarkdownTable::new(&blocks)
        .words("run", name)
        .words("proposal", |rows| lines(typeset::proposals(case, &rows[0].analysis.run)))
        .words("rule", rule)
        .words("start", |rows| lines(typeset::starts(case, &rows[0].analysis.run)))
        .numbers("states", length);
    let has_burn_in = chosen.runs.iter().any(|row| row.analysis.burn_in > 0);
    Ok(if has_burn_in { table.numbers("burn-in", burn_in) } else { table }.markdown())
}
