//! A table as markdown, with the notes on its cells beneath it.

use indexmap::{IndexMap, IndexSet};

use crate::document::escape;
use crate::report::lookup::Printed;
use crate::words::capitalised;

struct Column {
    heading: String,
    is_numeric: bool,
    cells: Vec<Printed>,
}

/// A table with one line for each of `rows`, built a column at a time.
pub struct MarkdownTable<'a, Row> {
    rows: &'a [Row],
    columns: Vec<Column>,
    /// The names of the columns that are missing, by the reason.
    omissions: IndexMap<String, IndexSet<String>>,
}

impl<'a, Row> MarkdownTable<'a, Row> {
    pub fn new(rows: &'a [Row]) -> Self {
        Self { rows, columns: Vec::new(), omissions: IndexMap::new() }
    }

    /// A column of markdown. An empty one is left out.
    pub fn words(mut self, heading: &str, cell: impl Fn(&Row) -> String) -> Self {
        let texts: Vec<String> = self.rows.iter().map(cell).collect();
        if texts.iter().any(|text| !text.is_empty()) {
            self.columns.push(Column {
                heading: heading.into(),
                is_numeric: false,
                cells: texts.into_iter().map(Printed::from).collect(),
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
        let cells = self.rows.iter().map(name).map(Printed::from).collect();
        self.columns.push(Column { heading: heading.into(), is_numeric: false, cells });
        self
    }

    /// A column of numbers. If it has none, its reasons stand for it.
    pub fn numbers(self, heading: &str, cell: impl Fn(&Row) -> Printed) -> Self {
        self.add_numbers(heading, heading, cell)
    }

    /// A column such as "exact", which belongs to the one before it.
    pub fn beside(self, heading: &str, cell: impl Fn(&Row) -> Printed) -> Self {
        match self.columns.last().filter(|before| before.is_numeric) {
            Some(before) => {
                let name = format!("{heading} {}", before.heading);
                self.add_numbers(heading, &name, cell)
            }
            None => self,
        }
    }

    fn add_numbers(mut self, heading: &str, name: &str, cell: impl Fn(&Row) -> Printed) -> Self {
        let cells: Vec<Printed> = self.rows.iter().map(cell).collect();
        if cells.iter().any(|cell| cell.text.is_some()) {
            self.columns.push(Column { heading: heading.into(), is_numeric: true, cells });
        } else {
            for reason in cells.into_iter().filter_map(|cell| cell.note) {
                self.omissions.entry(reason).or_default().insert(name.into());
            }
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
                let Printed { text, note } = column.cells[row].clone();
                let mark = note.as_ref().map(|note| mark(notes.insert_full(note.clone()).0));
                text.unwrap_or_else(|| if note.is_some() { "–" } else { "" }.into()) + &mark.unwrap_or_default()
            };
            text += &line(self.columns.iter().map(write).collect());
        }
        let mut lines: Vec<String> =
            notes.iter().enumerate().map(|(index, note)| mark(index) + &sentence(note)).collect();
        let omission = |(reason, names): (String, IndexSet<String>)| {
            format!("The table has no {}: {}.", Vec::from_iter(names).join(" or "), escape(&reason))
        };
        lines.extend(self.omissions.into_iter().map(omission));
        format!("\n\n{text}\n{}\n\n", lines.join("<br>"))
    }
}

/// Letters, because a raised digit would read as a power.
fn mark(index: usize) -> String {
    let letter = char::from(b'a' + (index % 26) as u8);
    format!("<sup>{}</sup>", letter.to_string().repeat(index / 26 + 1))
}

fn sentence(clause: &str) -> String {
    escape(&(capitalised(clause) + "."))
}
