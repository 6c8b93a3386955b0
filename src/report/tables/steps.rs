//! The table of a chain's first steps, with enough digits to check them by hand.

use super::chosen::Chosen;
use super::layout::MarkdownTable;
use crate::analysis::Step;
use crate::error::{Error, Result};
use crate::math::exp;
use crate::numerals::{count, magnitude, padded, significant, to_place, with_own_digits};
use crate::report::lookup::Printed;

pub fn steps(chosen: &Chosen) -> Result<String> {
    const USUAL_STEPS: usize = 8;
    const MOST_LINES: usize = 1_000;
    const MOST_COORDINATES: usize = 4;
    let analysis = chosen.only_run()?.analysis;
    let (first, updates) = (chosen.first_steps.unwrap_or(USUAL_STEPS), analysis.run.model.moves.len());
    if first == 0 || first.saturating_mul(updates) > MOST_LINES {
        return Err(Error::new(format!(
            "`first` is {first}, but a table of steps has 1 to {} lines",
            count(MOST_LINES)
        )));
    }
    let steps = chosen.analysis.first_steps(&analysis.run, 0, first)?;
    let variables = analysis.variables();
    // Five digits of the chain's range let a reader reproduce the ratio.
    let place = |index: usize| match &variables[index].summary.sd {
        Ok(sd) if *sd > 0.0 => magnitude(*sd) - 4,
        _ => -4,
    };
    let coordinate = |index: usize, value: f64| match variables[index].integer {
        true => to_place(value, 0),
        false => with_own_digits(value, place(index)),
    };
    let point = |step: &Step, point: &[f64]| {
        let shown = if variables.len() > MOST_COORDINATES {
            step.coordinates.clone()
        } else {
            Vec::from_iter(0..variables.len())
        };
        let mut numbers: Vec<String> =
            shown.iter().copied().take(MOST_COORDINATES).map(|index| coordinate(index, point[index])).collect();
        numbers.extend((shown.len() > MOST_COORDINATES).then(|| "…".into()));
        Printed::from(if shown.len() > 1 { format!("({})", numbers.join(", ")) } else { numbers.concat() })
    };
    let updated = |step: &Step| {
        if updates > 1 { chosen.symbol(&variables[step.coordinates[0]].name) } else { String::new() }
    };
    let ratio = |step: &Step| match exp(step.decision.log_ratio) {
        ratio if (0.001..1_000.0).contains(&ratio) => padded(ratio, 4),
        0.0 if step.decision.log_ratio.is_finite() => "almost 0".into(),
        ratio => significant(ratio, 3),
    };
    let table = MarkdownTable::new(&steps)
        .groups("step", |step| step.number.to_string())
        .words("update", updated)
        .numbers("state", |step| point(step, &step.state))
        .numbers("candidate", |step| point(step, &step.candidate))
        .numbers("ratio", |step| ratio(step).into())
        .numbers("$u$", |step| to_place(step.decision.uniform, -4).into());
    Ok(table.words("decision", |step| if step.decision.accepted { "accept" } else { "reject" }.into()).markdown())
}
