//! Turns a column's cells into numbers, or finds the first cell that stops it.

use std::sync::Arc;

use super::rows::{Row, line_at};
use crate::error::{Error, Result, Source};

/// The mark in a number's text.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    None,
    Point,
    DecimalComma,
    /// As in `1,250`, which is either 1.25 or 1250.
    DoubtfulComma,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Number(f64, Mark),
    Missing,
    Text,
}

impl Cell {
    pub fn read(text: &str) -> Self {
        const MISSING: [&str; 8] = ["", "NA", "NaN", "N/A", "#N/A", "null", ".", "?"];
        let is = |word: &str| text.eq_ignore_ascii_case(word);
        let parsed = text.parse().or_else(|_| text.replace(['\u{2212}', '\u{2013}'], "-").replace(',', ".").parse());
        match parsed {
            Ok(value) if f64::is_finite(value) => Self::Number(value, mark(text)),
            _ if MISSING.into_iter().any(is) => Self::Missing,
            _ if is("true") || is("false") => Self::Number(f64::from(is("true")), Mark::None),
            _ => Self::Text,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(..))
    }
}

fn mark(number: &str) -> Mark {
    let Some((whole, fraction)) = number.split_once(',') else {
        return if number.contains('.') { Mark::Point } else { Mark::None };
    };
    let digits = whole.trim_start_matches(|c: char| !c.is_ascii_digit());
    let grouped = fraction.len() == 3 && (1..=3).contains(&digits.len()) && !digits.starts_with('0');
    if grouped { Mark::DoubtfulComma } else { Mark::DecimalComma }
}

/// A cell that an error may have to point at.
struct Witness {
    text: String,
    row: usize,
    line_start: usize,
}

#[derive(Default)]
pub struct Column {
    values: Vec<f64>,
    first_non_number: Option<Witness>,
    first_point: Option<Witness>,
    first_doubtful_comma: Option<Witness>,
    decimal_comma: bool,
}

impl Column {
    pub fn push(&mut self, text: &str, row: &Row) {
        if self.first_non_number.is_some() {
            return;
        }
        let witness = || Witness { text: text.into(), row: self.values.len() + 1, line_start: row.start };
        let Cell::Number(value, mark) = Cell::read(text) else {
            self.first_non_number = Some(witness());
            return;
        };
        match mark {
            Mark::None => {}
            Mark::Point => _ = self.first_point.get_or_insert_with(witness),
            Mark::DoubtfulComma => _ = self.first_doubtful_comma.get_or_insert_with(witness),
            Mark::DecimalComma => self.decimal_comma = true,
        }
        self.values.push(value);
    }

    pub fn has_decimal_commas(&self) -> bool {
        self.decimal_comma && self.first_non_number.is_none()
    }

    /// The numbers, given whether any column of the file has decimal commas.
    pub fn finish(self, source: &Arc<Source>, heading: &str, decimal_commas: bool) -> Result<Arc<[f64]>> {
        let (cell, fault, hint) = match (&self.first_non_number, &self.first_point, &self.first_doubtful_comma) {
            (Some(cell), ..) if Cell::read(&cell.text) == Cell::Missing => {
                (cell, "has no value".into(), "fill it in or remove the row")
            }
            (Some(cell), ..) => (
                cell,
                format!("has the text `{}`", cell.text),
                "a column that a formula uses holds finite numbers only",
            ),
            (_, Some(cell), _) if decimal_commas => (
                cell,
                format!("has `{}`", cell.text),
                "other numbers in this file have decimal commas; use one decimal mark, and none between thousands",
            ),
            (.., Some(cell)) if !self.decimal_comma => (
                cell,
                format!("has `{}`", cell.text),
                "that may be a decimal comma or a mark between thousands; use decimal points and no other marks",
            ),
            _ => return Ok(self.values.into()),
        };
        let error = Error::new(format!("the column `{heading}` {fault} in row {}", cell.row));
        Err(error.hint(hint).at(&line_at(source, cell.line_start)))
    }
}
