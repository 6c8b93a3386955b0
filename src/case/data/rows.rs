//! Splits a data file into rows of trimmed cells, whichever separator it uses.

use std::sync::Arc;

use super::cell::CellValue;
use crate::error::{Place, Source};

/// One row that is not blank.
#[derive(Default)]
pub struct Row {
    record: csv::StringRecord,
    /// Whether a run of separators counts as one, as in a table lined up with spaces.
    aligned: bool,
    /// The offset of its first byte in the file.
    pub start: usize,
}

impl Row {
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        let cells = self.record.iter().map(str::trim).filter(|cell| !(self.aligned && cell.is_empty()));
        // The reader leaves quotes in place when a space comes before them.
        cells.map(|cell| cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell))
    }

    pub fn place(&self, source: &Arc<Source>) -> Place {
        line_at(source, self.start)
    }

    pub fn is_quoted(&self, source: &Source) -> bool {
        source.text.as_bytes().get(self.start) == Some(&b'"')
    }

    /// Whether a quoted cell runs on over lines that look like rows of data.
    pub fn swallows_rows(&self, separator: u8) -> bool {
        let looks_like_row = |line: &str| {
            let cells = || line.split(char::from(separator));
            cells().count() >= self.record.len() && cells().any(|cell| CellValue::read(cell.trim()).is_number())
        };
        self.record.as_slice().contains('\n') && self.record.iter().any(|cell| cell.lines().skip(1).any(looks_like_row))
    }
}

/// The line that starts at an offset.
pub fn line_at(source: &Arc<Source>, start: usize) -> Place {
    let length = source.text.get(start..).and_then(|rest| rest.lines().next()).map_or(0, str::len);
    source.place(start..start + length)
}

/// A file's rows in order.
pub struct Rows<'a> {
    reader: csv::Reader<&'a [u8]>,
    source: &'a Source,
    offset: usize,
    pub separator: u8,
}

impl<'a> Rows<'a> {
    /// Takes the separator that splits both of the first two rows, or failing that, either. If the case `states_decimal`
    /// marks, one that is not in the header is a part of the numbers.
    pub fn new(source: &'a Source, states_decimal: bool) -> Self {
        let splits = |separator: u8| {
            let mut rows = Self::split_at(source, separator).map(|row| row.cells().count() > 1);
            (rows.next() == Some(true), rows.next() == Some(true))
        };
        // A tab after a comma is padding.
        let padded = source.text.trim_start().lines().next().is_some_and(|header| header.contains(",\t"));
        let separators = if padded { *b";,\t " } else { *b";\t, " };
        let best = separators.into_iter().min_by_key(|&separator| match (splits(separator), separator) {
            ((false, _), b',' | b' ') if states_decimal => 7,
            ((true, true), b' ') => 2,
            ((true, true), _) => 0,
            ((false, true), b' ') => 3,
            ((false, true), _) => 1,
            // One column may have a heading of several words.
            (_, b' ') => 6,
            ((true, false), _) => 2,
            (_, b',') => 4,
            _ => 5,
        });
        Self::split_at(source, best.unwrap_or(b','))
    }

    /// The same rows from the start.
    pub fn restarted(&self) -> Self {
        Self::split_at(self.source, self.separator)
    }

    pub fn has_more_than(mut self, count: usize) -> bool {
        let mut row = Row::default();
        (0..=count).all(|_| self.read(&mut row))
    }

    fn split_at(source: &'a Source, separator: u8) -> Self {
        // Excel's `sep=;` line is no row, and NumPy puts `# ` before the header.
        let text = match source.text.split_once('\n') {
            Some((first, rest)) if first.starts_with("sep=") => rest,
            _ => source.text.strip_prefix("# ").unwrap_or(&source.text),
        };
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self { reader, source, offset: source.text.len() - text.len(), separator }
    }

    /// Overwrites `row` with the next one. False at the end.
    pub fn read(&mut self, row: &mut Row) -> bool {
        row.aligned = self.separator == b' ';
        loop {
            let start = self.offset + self.reader.position().byte() as usize;
            if !self.reader.read_record(&mut row.record).expect("rows of any length are read from text in memory") {
                return false;
            }
            row.start = start + self.source.text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count();
            // In a file of one column, `""` is how a missing value differs from a blank line.
            if row.cells().any(|cell| !cell.is_empty()) || (row.record.len() == 1 && row.is_quoted(self.source)) {
                return true;
            }
        }
    }
}

impl Iterator for Rows<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let mut row = Row::default();
        self.read(&mut row).then_some(row)
    }
}
