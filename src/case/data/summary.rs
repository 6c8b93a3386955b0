//! Finds a spreadsheet's row of totals or means, which would pass for one more observation.

use std::collections::BTreeMap;
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use super::cell::CellValue;
use super::column::Column;
use super::rows::{Row, line_at};
use crate::error::{Error, Result, Source};
use crate::numerals::value_of;

const LABELS: [&str; 24] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "mean",
    "average",
    "avg",
    "all",
    "overall",
    "summe",
    "gesamt",
    "ergebnis",
    "mittelwert",
    "somme",
    "moyenne",
    "suma",
    "soma",
    "totale",
    "totaal",
    "summa",
    "итого",
    "合计",
    "合計",
];
/// A last row with one of the first few is a summary whatever its numbers, as of rows that were since deleted.
const SURE_LABELS: usize = 7;

/// Under a column of numbers, these label a summary too. Among names they may be names, as SD is a state's.
const STATISTICS: [&str; 10] = ["sd", "stdev", "std", "se", "median", "min", "max", "count", "n", "variance"];

/// A sheet may end with this many rows of summaries, such as a sum, a mean and an sd.
const LAST_ROWS: usize = 3;

/// How a row stands out, from the weakest sign to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    /// It is one of the last.
    AtAnEnd,
    /// It has a cell of another kind than those before, such as an empty one among names.
    OddCell,
    Labelled,
}

struct Suspect {
    sign: Sign,
    line_start: usize,
}

/// The rows that stand out, gathered as they are read: a few for each column.
pub struct Suspects {
    /// By the row's index.
    rows: BTreeMap<usize, Suspect>,
    columns: Vec<Habit>,
    /// Where the latest rows start, each at its index modulo their number.
    latest_starts: [usize; LAST_ROWS],
}

/// What a column's cells have been so far.
#[derive(Clone, Default)]
struct Habit {
    kind: Option<Discriminant<CellValue>>,
    is_broken: bool,
    /// How often each of [`LABELS`] has come.
    labels: [usize; LABELS.len()],
}

impl Suspects {
    pub fn new(columns: usize) -> Self {
        Self { rows: BTreeMap::new(), columns: vec![Habit::default(); columns], latest_starts: [0; LAST_ROWS] }
    }

    /// Notes a cell of the row with this index.
    pub fn watch(&mut self, column: usize, text: &str, cell: CellValue, index: usize, row: &Row) {
        self.latest_starts[index % LAST_ROWS] = row.start;
        let habit = &mut self.columns[column];
        let is_odd = !habit.is_broken && *habit.kind.get_or_insert(discriminant(&cell)) != discriminant(&cell);
        habit.is_broken |= is_odd;
        let label = (cell == CellValue::Text).then(|| label(text)).flatten();
        label.inspect(|&label| habit.labels[label] += 1);
        let sign = match label {
            Some(label) if habit.labels[label] == 1 => Sign::Labelled,
            // `NA` says that the row is an observation.
            _ if is_odd && (text.is_empty() || cell == CellValue::Text) => Sign::OddCell,
            _ if index == 0 && text.is_empty() => Sign::OddCell,
            _ => return,
        };
        self.add(index, row.start, sign);
    }

    fn add(&mut self, index: usize, line_start: usize, sign: Sign) {
        let suspect = self.rows.entry(index).or_insert(Suspect { sign, line_start });
        suspect.sign = suspect.sign.max(sign);
    }

    /// Refuses the first row that is a summary, once the `last` of `count` rows has been read.
    pub fn check(mut self, source: &Arc<Source>, columns: &[Column], last: &Row, count: usize) -> Result<()> {
        let refusal = |message: String, line_start: usize| {
            let hint = "remove it; or if it is an observation, give it a label like the others' and another place";
            Err(Error::new(message).hint(hint).at(&line_at(source, line_start)))
        };
        let is_sure = |(text, habit): &(&str, &Habit)| {
            let is_under_numbers = habit.kind == Some(discriminant(&CellValue::Number([None; 2])));
            label(text).is_some_and(|at| at < SURE_LABELS && habit.labels[at] == 1)
                || (is_under_numbers && STATISTICS.contains(&text.trim_end_matches([':', '.']).to_lowercase().as_str()))
        };
        if let Some((text, _)) = last.cells().zip(&self.columns).find(is_sure) {
            return refusal(format!("the last row is labelled `{text}`, so it seems to be a summary"), last.start);
        }
        for index in count.saturating_sub(LAST_ROWS)..count {
            self.add(index, self.latest_starts[index % LAST_ROWS], Sign::AtAnEnd);
        }
        for (index, Suspect { sign, line_start }) in self.rows {
            if let Some(statistic) = statistic(columns, index, sign) {
                let (number, others) = (index + 1, if index == 0 { "below" } else { "above" });
                let message =
                    format!("row {number} holds the {statistic} of the rows {others} it, so it seems to be a summary");
                return refusal(message, line_start);
            }
        }
        Ok(())
    }
}

/// Which of [`LABELS`] a cell is. Spreadsheets label a group's subtotal as in "North Total".
fn label(text: &str) -> Option<usize> {
    const LONGEST: usize = 16;
    let text = if text.ends_with(" Total") { "subtotal" } else { text.trim_end_matches([':', '.']) };
    let word = Some(text).filter(|word| word.len() <= LONGEST)?.to_lowercase();
    LABELS.iter().position(|label| *label == word)
}

#[derive(Clone, Copy, PartialEq)]
enum Statistic {
    Sum,
    Mean,
}

/// What the row at `index` holds of the others, if chance is no likely reason. The weaker its sign, the more it takes.
fn statistic(columns: &[Column], index: usize, sign: Sign) -> Option<&'static str> {
    let has_number = |column: &&Column| column.readings().any(|values| !values[index].is_nan());
    let found = |column: &Column| column.readings().find_map(|values| statistic_of(values, index, sign));
    let found: Vec<Option<Statistic>> = columns.iter().filter(has_number).map(found).collect();
    let (matching, has_sum) = (found.iter().flatten().count(), found.contains(&Some(Statistic::Sum)));
    let is_summary = match sign {
        Sign::AtAnEnd => has_sum && matching == found.len(),
        _ => matching > 0 && 2 * matching >= found.len(),
    };
    is_summary.then_some(if has_sum { "sum" } else { "mean" })
}

fn statistic_of(values: &[f64], index: usize, sign: Sign) -> Option<Statistic> {
    // Among one-digit counts, 1 + 2 + 3 is often followed by 6.
    const LEAST_TELLING_SUM: f64 = 10.0;
    let (value, others) = (values[index], if index == 0 { &values[1..] } else { &values[..index] });
    let numbers = || others.iter().copied().filter(|other| !other.is_nan());
    let (sum, terms) = (numbers().sum::<f64>(), numbers().filter(|&other| other != 0.0).count());
    // A number is shown rounded to its last decimal. A whole one must be exact, or many would match.
    let decimals = value.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
    let rounding = if decimals > 0 { value_of(5, -decimals - 1) } else { 0.0 };
    let is_near = |exact: f64, roundings: f64| (value - exact).abs() <= roundings * rounding + 1e-9 * exact.abs();
    let is_sum = match sign {
        Sign::AtAnEnd => {
            let is_largest = numbers().all(|other| other.abs() < value.abs());
            is_near(sum, 0.0) && is_largest && terms >= 3 && (value.abs() >= LEAST_TELLING_SUM || decimals > 0)
        }
        // The cells above were rounded too, and their errors partly cancel.
        _ => terms >= 2 && is_near(sum, 1.0 + (terms as f64).sqrt()),
    };
    let may_be_mean = (sign == Sign::Labelled && terms >= 2) || (index + LAST_ROWS >= values.len() && terms >= 3);
    let is_mean = may_be_mean && is_near(sum / numbers().count() as f64, 1.0) && numbers().any(|other| other != value);
    is_sum.then_some(Statistic::Sum).or(is_mean.then_some(Statistic::Mean))
}
