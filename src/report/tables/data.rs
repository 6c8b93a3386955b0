//! The table of the start of a case's data.

use super::chosen::Chosen;
use super::labels::code;
use super::layout::MarkdownTable;
use crate::error::Result;
use crate::formula::Definition;
use crate::numerals::{count, significant};

/// Enough to show what the data look like, and to fit a page.
const MOST_ROWS: usize = 12;
const MOST_COLUMNS: usize = 8;

pub fn data(chosen: &Chosen) -> Result<String> {
    let columns = chosen.analysis.case.definitions.iter().filter_map(|(name, definition)| match definition {
        Definition::Column(Ok(values)) => Some((name, values)),
        _ => None,
    });
    let columns: Vec<_> = columns.collect();
    let Some((_, first)) = columns.first() else { return Ok(String::new()) };
    let rows = Vec::from_iter(0..first.len().min(MOST_ROWS));
    let table = columns.iter().take(MOST_COLUMNS).fold(MarkdownTable::new(&rows), |table, (name, values)| {
        table.numbers(&code(name), |&row| {
            values.get(row).map(|&value| significant(value, 10).into()).unwrap_or_default()
        })
    });
    let whole =
        format!("That is the start of {} rows and {} columns of numbers.\n\n", count(first.len()), columns.len());
    Ok(table.markdown() + if first.len() > MOST_ROWS || columns.len() > MOST_COLUMNS { &whole } else { "" })
}
