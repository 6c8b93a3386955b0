//! Turns a column's cells into numbers, or finds the first cell that stops it.

use std::sync::Arc;

use super::cell::{CellValue, Decimal};
use super::rows::{Row, line_at};
use crate::error::{Error, Result, Source};

/// A cell that an error may have to point at.
struct Witness {
    text: String,
    row: usize,
    line_start: usize,
}

#[derive(Default)]
pub struct Column {
    cell_count: usize,
    /// With each decimal mark, and NaN where a cell is then no number. Both are empty until a number comes, and the
    /// second unless it differs from the first and may be right.
    values: [Vec<f64>; 2],
    first_non_number: Option<Witness>,
    /// For each decimal mark, the first number that cannot have it.
    first_against: [Option<Witness>; 2],
    /// The first number that has a different value with each mark.
    first_doubtful: Option<Witness>,
    /// How many such numbers there are, and how many of them end in 0.
    doubtful: usize,
    doubtful_round: usize,
}

/// What the case and the rest of the file say of a column's decimal mark.
#[derive(Clone, Copy)]
pub struct Clues {
    pub stated: Option<Decimal>,
    /// For each mark, whether some column can have no other.
    pub is_proven: [bool; 2],
    /// `None` if the file has one column.
    pub separator: Option<u8>,
}

impl Column {
    pub fn push(&mut self, text: &str, cell: CellValue, row: &Row) {
        let count = self.cell_count;
        self.cell_count += 1;
        let witness = || Witness { text: text.into(), row: count + 1, line_start: row.start };
        let readings = match cell {
            CellValue::Number(readings) => readings,
            _ => {
                self.first_non_number.get_or_insert_with(witness);
                [None; 2]
            }
        };
        match readings {
            [None, Some(_)] => _ = self.first_against[0].get_or_insert_with(witness),
            [Some(_), None] => _ = self.first_against[1].get_or_insert_with(witness),
            [point, comma] if point != comma => {
                self.first_doubtful.get_or_insert_with(witness);
                self.doubtful += 1;
                self.doubtful_round += usize::from(text.ends_with('0'));
            }
            _ => {}
        }
        let [points, commas] = &mut self.values;
        if points.is_empty() && !cell.is_number() {
            return;
        }
        points.resize(count, f64::NAN);
        if self.first_against[1].is_some() {
            *commas = Vec::new();
        } else if readings[1].is_some() && readings[0] != readings[1] || !commas.is_empty() {
            if commas.len() < count {
                commas.clone_from(points);
            }
            commas.push(readings[1].unwrap_or(f64::NAN));
        }
        points.push(readings[0].unwrap_or(f64::NAN));
    }

    /// Whether its numbers can have this decimal mark and no other.
    pub fn proves(&self, decimal: Decimal) -> bool {
        let [own, other] = [decimal as usize, 1 - decimal as usize].map(|mark| self.first_against[mark].is_some());
        other && !own && self.first_non_number.is_none()
    }

    /// The numbers with each decimal mark that they may have.
    pub fn readings(&self) -> impl Iterator<Item = &[f64]> {
        self.values.iter().map(Vec::as_slice).filter(|values| !values.is_empty())
    }

    pub fn finish(self, source: &Arc<Source>, heading: &str, clues: Clues) -> Result<Arc<[f64]>> {
        let decimal = self.decimal(source, clues).map_err(|(cell, fault, hint)| {
            let error = Error::new(format!("the column `{heading}` {fault} in row {}", cell.row));
            error.hint(hint).at(&line_at(source, cell.line_start))
        })?;
        let [points, commas] = self.values;
        Ok(if decimal == Decimal::Comma && !commas.is_empty() { commas } else { points }.into())
    }

    /// The column's decimal mark; or the cell that stops it from being read, what is wrong there, and what to do.
    fn decimal(&self, source: &Source, clues: Clues) -> Result<Decimal, (&Witness, String, String)> {
        fn fault<'a>(cell: &'a Witness, hint: &str) -> (&'a Witness, String, String) {
            (cell, format!("has `{}`", cell.text), hint.into())
        }
        match &self.first_non_number {
            Some(cell) if CellValue::read(&cell.text) == CellValue::Missing => {
                return Err((cell, "has no value".into(), "fill it in or remove the row".into()));
            }
            Some(cell) => {
                let hint = "a column that a formula uses holds finite numbers only";
                return Err((cell, format!("has the text `{}`", cell.text), hint.into()));
            }
            None => {}
        }
        match (clues.stated, &self.first_against, &self.first_doubtful) {
            (Some(decimal), against, _) if let Some(cell) = &against[decimal as usize] => {
                Err(fault(cell, &format!("that is no number with `decimal = \"{}\"`", decimal.mark())))
            }
            (Some(decimal), ..) => Ok(decimal),
            (_, [comma, Some(point)], _) if comma.is_some() || clues.is_proven[Decimal::Comma as usize] => {
                Err(fault(point, "other numbers in this file have decimal commas; use one decimal mark throughout"))
            }
            (_, [Some(_), _], _) => Ok(Decimal::Comma),
            (_, [_, Some(_)], _) | (.., None) => Ok(Decimal::Point),
            (.., Some(cell)) => {
                self.settled(&cell.text, clues).ok_or_else(|| fault(cell, &both_readings(cell, source)))
            }
        }
    }

    /// The decimal mark of a column whose marks all have three digits after them, as `text` has, if it is beyond doubt.
    fn settled(&self, text: &str, clues: Clues) -> Option<Decimal> {
        let largest = |is_doubtful: bool| {
            let pairs =
                self.values[0].iter().zip(&self.values[1]).filter(|(point, comma)| (point != comma) == is_doubtful);
            pairs.map(|(point, _)| point.abs()).fold(0.0, f64::max)
        };
        // A program that pads 1.25 to three decimals pads 950 too; and 950 belongs among 1,253s sooner than 1.253s.
        let is_mixed =
            self.doubtful < self.values[0].len() && (self.doubtful_round > 0 || largest(false) > 10.0 * largest(true));
        // Few measurements all end in 0.
        let is_like_thousands = is_mixed || self.doubtful_round == self.doubtful;
        match (text.contains('.'), clues.is_proven, clues.separator) {
            (true, [_, false], Some(b',')) => Some(Decimal::Point),
            (true, [true, false], _) if !is_mixed => Some(Decimal::Point),
            (false, [false, true], _) => Some(Decimal::Comma),
            // Spreadsheets of every country save with these, so only the case can tell.
            (_, _, Some(b';' | b'\t')) => None,
            (true, [_, false], _) if !is_like_thousands => Some(Decimal::Point),
            _ => None,
        }
    }
}

fn both_readings(cell: &Witness, source: &Source) -> String {
    let [point, comma] = match CellValue::read(&cell.text) {
        CellValue::Number(readings) => readings.map(Option::unwrap_or_default),
        _ => [0.0; 2],
    };
    format!(
        "that is {point} with decimal points and {comma} with decimal commas, since the other mark parts thousands; \
         say which in the case: `data = {{ file = \"{}\", decimal = \".\" }}`, or `decimal = \",\"`",
        source.path.trim_start_matches("cases/")
    )
}
