//! A table as markdown, with the notes on its cells beneath it.

use indexmap::IndexSet;

use super::lookup::Cell;
use crate::document::escape;

struct Column {
    heading: String,
    is_numeric: bool,
    cells: Vec<Cell>,
}

/// A table with one line for each of `rows`, built a column at a time.
pub struct Table<'a, Row> {
    rows: &'a [Row],
    columns: Vec<Column>,
    /// Why whole columns are missing.
    omissions: IndexSet<String>,
}

impl<'a, Row> Table<'a, Row> {
    pub fn new(rows: &'a [Row]) -> Self {
        Self { rows, columns: Vec::new(), omissions: IndexSet::new() }
    }

    /// A column of markdown. An empty one is left out.
    pub fn words(mut self, heading: &str, cell: impl Fn(&Row) -> String) -> Self {
        let texts: Vec<String> = self.rows.iter().map(cell).collect();
        if texts.iter().any(|text| !text.is_empty()) {
            self.columns.push(Column {
                heading: heading.into(),
                is_numeric: false,
                cells: texts.into_iter().map(Cell::from).collect(),
            });
        }
        self
    }

    /// A column that names its rows, without repeating a name on the rows below it.
    pub fn groups(mut self, heading: &str, cell: impl Fn(&Row) -> String) -> Self {
        let mut above = String::new();
        let name = |row| {
            Some(cell(row)).filter(|name| std::mem::replace(&mut above, name.clone()) != *name).unwrap_or_default()
        };
        let cells = self.rows.iter().map(name).map(Cell::from).collect();
        self.columns.push(Column { heading: heading.into(), is_numeric: false, cells });
        self
    }

    /// A column of numbers. If it has none, its reasons stand for it.
    pub fn numbers(mut self, heading: &str, cell: impl Fn(&Row) -> Cell) -> Self {
        let cells: Vec<Cell> = self.rows.iter().map(cell).collect();
        if cells.iter().any(|cell| cell.text.is_some()) {
            self.columns.push(Column { heading: heading.into(), is_numeric: true, cells });
        } else {
            self.omissions.extend(cells.into_iter().filter_map(|cell| cell.note));
        }
        self
    }

    pub fn markdown(self) -> String {
        let mut notes = IndexSet::new();
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let mut text = line(self.columns.iter().map(|column| column.heading.clone()).collect());
        text +=
            &line(self.columns.iter().map(|column| if column.is_numeric { "---:" } else { "---" }.into()).collect());
        for row in 0..self.rows.len() {
            let write = |column: &Column| {
                let Cell { text, note } = column.cells[row].clone();
                let mark = note.as_ref().map(|note| mark(notes.insert_full(note.clone()).0));
                text.unwrap_or_else(|| if note.is_some() { "–" } else { "" }.into()) + &mark.unwrap_or_default()
            };
            text += &line(self.columns.iter().map(write).collect());
        }
        let mut lines: Vec<String> =
            notes.iter().enumerate().map(|(index, note)| mark(index) + &sentence(note)).collect();
        lines.extend(self.omissions.iter().map(|reason| sentence(&format!("some columns are left out: {reason}"))));
        format!("\n\n{text}\n{}\n\n", lines.join("<br>"))
    }
}

/// Letters, because a raised digit would read as a power.
fn mark(index: usize) -> String {
    let letter = char::from(b'a' + (index % 26) as u8);
    format!("<sup>{}</sup>", letter.to_string().repeat(index / 26 + 1))
}

fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    escape(&letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect::<String>())
}

/// A name in the type used for code, unless it has signs that a code span in a table cannot hold.
pub fn code(name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || " _-./[]".contains(c));
    if is_plain { format!("`{name}`") } else { escape(name) }
}
