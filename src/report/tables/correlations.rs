//! The table of one run's correlations: the triangle below the diagonal.

use super::chosen::Chosen;
use super::layout::MarkdownTable;
use crate::analysis::results::Reading;
use crate::error::{Error, Result};
use crate::numerals::to_place;
use crate::report::lookup::{Printed, printed};

/// More columns would not fit a page.
const MOST_SHOWN: usize = 10;

pub fn correlations(chosen: &Chosen) -> Result<String> {
    let results = chosen.only_run()?.results;
    let shown = &chosen.quantities[..chosen.quantities.len().min(MOST_SHOWN)];
    if shown.len() < 2 {
        return Err(Error::new("a table of correlations needs two variables or more"));
    }
    let mut table = MarkdownTable::new(&shown[1..]).words("correlation", |row| chosen.symbol(row.variable()));
    for (index, column) in shown.iter().enumerate() {
        table = table.numbers(&chosen.symbol(column.variable()), |row| {
            let is_below = shown[index + 1..].iter().any(|later| later.position == row.position);
            let in_order = results.correlation(column.variable(), row.variable());
            let reading = in_order.or(results.correlation(row.variable(), column.variable()));
            match reading.and_then(Reading::number) {
                _ if !is_below => Printed::default(),
                Some(correlation) => to_place(correlation, -2).into(),
                None => reading.map(printed).unwrap_or_default(),
            }
        });
    }
    let rest = (chosen.quantities.len() > MOST_SHOWN)
        .then(|| format!("The table shows the first {MOST_SHOWN} variables.\n\n"));
    Ok(table.markdown() + &rest.unwrap_or_default())
}
