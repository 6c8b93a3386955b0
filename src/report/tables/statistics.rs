//! The tables that set statistics of the draws beside their exact values.

use super::chosen::{Chosen, Row};
use super::labels::verdict;
use super::layout::MarkdownTable;
use crate::analysis::results::{Descriptives, Reading};
use crate::error::Result;
use crate::math::square;
use crate::numerals::padded;
use crate::report::lookup::{Printed, printed};

pub fn results(chosen: &Chosen) -> Result<String> {
    let mean = match chosen.leading().len() == chosen.runs.len() {
        true => format!("mean of {}", chosen.symbol(chosen.runs[0].variable())),
        false => "mean".into(),
    };
    let table = chosen.with_acceptance().numbers(&mean, |row| printed(&row.draws().descriptives.mean));
    let table = if chosen.runs.iter().any(|row| row.analysis.kernel.law.is_ok()) {
        table.beside("exact", |row| or_blank(row.exact().map(|law| &law.descriptives.mean)))
    } else {
        table.beside("target", |row| or_blank(row.target().map(|law| &law.mean)))
    };
    let table = table.numbers(&chosen.about_variable("bulk ESS"), |row| printed(&row.draws().ess_bulk));
    Ok(table.words("verdict", |row| chosen.once_a_run(row, verdict(row.results))).markdown())
}

/// One statistic of one run, in a table of comparisons.
struct Comparison {
    run: String,
    statistic: String,
    simulated: Printed,
    exact: Printed,
    target: Printed,
}

pub fn comparison(chosen: &Chosen) -> Result<String> {
    let lines: Vec<Comparison> = chosen.leading().iter().flat_map(|row| comparisons(chosen, row)).collect();
    let mut table = MarkdownTable::new(&lines);
    if chosen.runs.len() > 1 {
        table = table.groups(&chosen.run_column.heading, |line| line.run.clone());
    }
    let table = table
        .words("quantity", |line| line.statistic.clone())
        .numbers("simulated", |line| line.simulated.clone())
        .numbers("exact for this sampler", |line| line.exact.clone())
        .numbers("target", |line| line.target.clone());
    Ok(table.markdown())
}

fn comparisons(chosen: &Chosen, row: &Row) -> Vec<Comparison> {
    let symbol = chosen.symbol(row.variable());
    let of_chain = |statistic: String, simulated: Printed, exact: Option<&Reading>| Comparison {
        run: chosen.run_column.cell(row.results),
        statistic,
        simulated,
        exact: or_blank(exact),
        target: Printed::default(),
    };
    let of_law = |name: &str, field: fn(&Descriptives) -> &Reading| {
        let (simulated, exact) = (field(&row.draws().descriptives), row.exact().map(|law| field(&law.descriptives)));
        let line = of_chain(format!("{name} of {symbol}"), printed(simulated), exact);
        Comparison { target: or_blank(row.target().map(field)), ..line }
    };
    let run = row.results;
    let acceptance =
        of_chain("acceptance rate".into(), printed(&run.acceptance_rate), Some(&run.exact.acceptance_rate));
    let of_variable = [
        of_law("mean", |law| &law.mean),
        of_law("standard deviation", |law| &law.sd),
        of_law("median", |law| &law.median),
        of_chain(format!("autocorrelation time of {symbol}"), estimated_iat(row), row.exact().map(|law| &law.iat)),
        of_chain("the same, on ranks".into(), estimated_iat_bulk(row), row.exact().map(|law| &law.iat_bulk)),
    ];
    chosen.once_a_run(row, Some(acceptance)).into_iter().chain(of_variable).collect()
}

pub fn variables(chosen: &Chosen) -> Result<String> {
    let interval = |row: &Row| {
        let [low, high] = row.draws().descriptives.central_95().map(or_blank);
        let text = low.text.zip(high.text).map(|(low, high)| format!("{low} to {high}"));
        Printed { text, note: low.note.or(high.note) }
    };
    let table = chosen
        .by_quantity()
        .numbers("mean", |row| printed(&row.draws().descriptives.mean))
        .beside("target", |row| or_blank(row.target().map(|law| &law.mean)))
        .numbers("sd", |row| printed(&row.draws().descriptives.sd))
        .beside("target", |row| or_blank(row.target().map(|law| &law.sd)));
    Ok(table.numbers("central 95% of draws", interval).markdown())
}

pub fn diagnostics(chosen: &Chosen) -> Result<String> {
    let table = chosen
        .by_quantity()
        .numbers("KS distance", |row| printed(&row.draws().ks))
        .numbers("R-hat", |row| printed(&row.draws().rhat))
        .numbers("bulk ESS", |row| printed(&row.draws().ess_bulk))
        .beside("expected", |row| or_blank(row.analysis.kernel_of(row.position).map(|_| &row.results.exact.ess_bulk)));
    Ok(table.numbers("tail ESS", |row| printed(&row.draws().ess_tail)).markdown())
}

pub fn efficiency(chosen: &Chosen) -> Result<String> {
    let table = chosen
        .with_acceptance()
        .numbers(&chosen.about_variable("autocorrelation time of ranks"), estimated_iat_bulk)
        .beside("exact", |row| or_blank(row.exact().map(|law| &law.iat_bulk)));
    Ok(table.words("verdict", |row| chosen.once_a_run(row, verdict(row.results))).markdown())
}

fn or_blank(reading: Option<&Reading>) -> Printed {
    reading.map(printed).unwrap_or_default()
}

/// The integrated autocorrelation time that the standard error of the mean implies: draws × (error / sd)².
fn estimated_iat(row: &Row) -> Printed {
    let draws = row.draws();
    match draws.standard_error.number().zip(draws.descriptives.sd.number()) {
        Some((error, sd)) => padded(row.results.draws as f64 * square(error / sd), 3).into(),
        None => printed(&draws.standard_error),
    }
}

/// The same on ranks: draws / bulk ESS.
fn estimated_iat_bulk(row: &Row) -> Printed {
    let size = &row.draws().ess_bulk;
    size.number().map_or_else(|| printed(size), |size| padded(row.results.draws as f64 / size, 3).into())
}
