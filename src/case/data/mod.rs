//! A CSV file as named columns of numbers. What could be read in two ways is refused, with the cause.

mod cell;
mod column;
mod rows;
mod summary;

use std::sync::Arc;

use indexmap::IndexMap;
use unicode_normalization::char::is_combining_mark;

use crate::error::{Error, Result, Source};
use crate::numerals::count;
use cell::CellValue;
pub use cell::Decimal;
use column::{Clues, Column};
use rows::{Row, Rows};
use summary::Suspects;

/// The most rows of data, the header and empty rows aside.
pub const MOST_ROWS: usize = 10_000_000;

/// The columns of a data file.
#[derive(Clone, Debug)]
pub struct Data {
    columns: IndexMap<String, Result<Arc<[f64]>>>,
}

impl Data {
    /// Reads a table whose first row names its columns. With no `decimal` mark stated, the file has to show which it has.
    pub fn read(source: &Arc<Source>, decimal: Option<Decimal>) -> Result<Self> {
        let mut rows = Rows::new(source, decimal.is_some());
        // Counting rows is quicker than reading them, and counting lines quicker still.
        if source.text.lines().nth(MOST_ROWS + 1).is_some() && rows.restarted().has_more_than(MOST_ROWS + 1) {
            return Err(Error::new(format!("`{}` has more than the limit of {} rows", source.path, count(MOST_ROWS))));
        }
        let [mut header, mut row, mut next] = <[Row; 3]>::default();
        if !(rows.read(&mut header) && rows.read(&mut row)) {
            let error = Error::new("this file has no data").hint("write a row of column names, then the values");
            return Err(error.at(&source.place(0..0)));
        }
        // R's `write.table` starts each row with its quoted name, and gives that column no heading.
        let row_names = usize::from(row.cells().count() == header.cells().count() + 1 && row.is_quoted(source));
        let headings: Vec<&str> = std::iter::repeat_n("", row_names).chain(header.cells()).collect();
        check_header(source, rows.restarted(), &header, &headings)?;

        let named = headings.iter().rposition(|heading| !heading.is_empty()).map_or(0, |last| last + 1);
        let mut columns: Vec<Column> = headings.iter().map(|_| Column::default()).collect();
        let (mut suspects, mut row_count) = (Suspects::new(headings.len()), 0);
        loop {
            if row.swallows_rows(rows.separator) {
                return Err(Error::new("a quotation mark in this row is never closed").at(&row.place(source)));
            }
            if row.cells().count() < named || row.cells().skip(headings.len()).any(|cell| !cell.is_empty()) {
                return Err(ragged(source, &row, headings.len(), rows.separator));
            }
            for (position, (column, text)) in columns[..named].iter_mut().zip(row.cells()).enumerate() {
                let cell = CellValue::read(text);
                column.push(text, cell, &row);
                suspects.watch(position, text, cell, row_count, &row);
            }
            row_count += 1;
            if !rows.read(&mut next) {
                break;
            }
            std::mem::swap(&mut row, &mut next);
        }
        suspects.check(source, &columns[..named], &row, row_count)?;

        let is_proven = Decimal::ALL.map(|decimal| columns.iter().any(|column| column.proves(decimal)));
        let clues = Clues { stated: decimal, is_proven, separator: (headings.len() > 1).then_some(rows.separator) };
        let mut named_columns = IndexMap::new();
        for (heading, column) in headings.into_iter().zip(columns) {
            let Some(name) = formula_name(heading) else { continue };
            let values = match named_columns.contains_key(&name) {
                true => Err(Error::new(format!("two columns are named `{name}`")).at(&header.place(source))),
                false => column.finish(source, heading, clues),
            };
            named_columns.insert(name, values);
        }
        Ok(Self { columns: named_columns })
    }

    /// Each column under its name in formulas. One that is not all numbers holds the error to raise if it is used.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &Result<Arc<[f64]>>)> {
        self.columns.iter().map(|(name, values)| (name.as_str(), values))
    }
}

/// A heading as a formula can write it: `body.mass` is `body_mass`, `dose (mg)` is `dose_mg` and `2020` is `x2020`.
fn formula_name(heading: &str) -> Option<String> {
    let words: Vec<&str> = heading
        .split(|c: char| !(c.is_alphanumeric() || is_combining_mark(c) || c == '_'))
        .filter(|word| !word.is_empty())
        .collect();
    let prefix = if words.first()?.starts_with(char::is_numeric) { "x" } else { "" };
    Some(format!("{prefix}{}", words.join("_")))
}

/// Refuses a first row that is data or a title, judging by the first row below it that has a number.
fn check_header(source: &Arc<Source>, rows: Rows, header: &Row, headings: &[&str]) -> Result<()> {
    const ROWS_SEARCHED: usize = 20;
    let kinds = |row: &Row| row.cells().map(CellValue::read).collect::<Vec<_>>();
    let below: Vec<Row> = rows.skip(1).take(ROWS_SEARCHED).collect();
    let Some(values) = below.iter().map(kinds).find(|cells| cells.iter().any(CellValue::is_number)) else {
        return Ok(());
    };
    let above_numbers = |cells: Vec<CellValue>| -> Vec<CellValue> {
        cells.into_iter().zip(&values).filter(|(_, value)| value.is_number()).map(|(cell, _)| cell).collect()
    };
    let second = above_numbers(kinds(&below[0]));
    let stands_alone = headings.iter().skip(1).all(|heading| heading.is_empty());
    let padded = stands_alone && headings.len() > 1 && below[0].cells().skip(1).any(|cell| !cell.is_empty());
    if padded || second.iter().all(|cell| *cell == CellValue::Text) {
        let error = Error::new("the data do not start right below this line")
            .hint("keep one row of column names, with no title above it and no units below it");
        return Err(error.at(&header.place(source)));
    }
    let first = above_numbers(headings.iter().copied().map(CellValue::read).collect());
    if !first.is_empty() && first.iter().all(CellValue::is_number) {
        let error = Error::new("the first row holds numbers, not column names").hint("add a header, such as `x,y`");
        return Err(error.at(&header.place(source)));
    }
    Ok(())
}

fn ragged(source: &Arc<Source>, row: &Row, expected: usize, separator: u8) -> Error {
    let found = row.cells().count();
    let hint = match separator {
        _ if found < expected => "give every row a cell for each column, and remove any notes or totals",
        b',' => {
            "if the numbers have decimal commas, separate the columns with `;`, or for one column set `decimal = \",\"`"
        }
        _ => "name every column in the first row, and put text that holds the separator in double quotes",
    };
    Error::new(format!("this row has {found} cells, but the header has {expected}")).hint(hint).at(&row.place(source))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::seq::IndexedRandom;

    use super::*;

    fn column(text: &str, name: &str) -> Result<Vec<f64>> {
        column_with(text, name, None)
    }

    fn column_with(text: &str, name: &str, decimal: Option<Decimal>) -> Result<Vec<f64>> {
        let data = Data::read(&Source::new("data.csv", text), decimal)?;
        let (_, values) = data.columns().find(|(column, _)| *column == name).expect(text);
        values.clone().map(|values| values.to_vec())
    }

    #[test]
    fn files_as_people_save_them_give_the_clean_files_numbers() {
        for text in [
            "n,body_mass\n1,-1.5\n2,20\n",
            "n,body.mass\n1,\u{2212}1.5\n2,2e1",
            "n;body mass\n1;-1,5\n2;20\n",
            "n, total;body mass\n1;-1.5\n2;20\n",
            "sep=;\nn;body mass\n1;-1,5\n2;20\n",
            "n\tbody_mass\n1\t-1,5\n2\t20\n",
            "n,\tbody_mass\n1,\t-1.5\n2,\t20\n",
            "\n n , \"body_mass\" \n\n 1 , -1.5 \n,\n  \n2,\u{a0}20\n\n",
            "n   body_mass\n 1  -1.5\n 2  20\n",
            "# n body_mass\n1 -1.5\n2 20\n",
            "\"\",\"body.mass\"\n\"1\",-1.5\n\"2\",20\n",
            "\"n\" \"body.mass\"\n\"1\" 7 -1.5\n\"2\" 8 20\n",
            "body (mass)\n-1.5\n20\n",
            "body_mass,note,\n-1.5,\"a, b\nc\",\n20,NA\n",
            "n,body_mass\n1,\"-1,5\"\n2,20,\n",
        ] {
            assert_eq!(column(text, "body_mass"), Ok(vec![-1.5, 20.0]), "{text}");
        }
        assert_eq!(column("died\nTRUE\nfalse\n", "died"), Ok(vec![1.0, 0.0]));
        assert_eq!(column("x;y\n0,125;1\n1,250;2\n", "x"), Ok(vec![0.125, 1.25]));
        assert_eq!(column("n,2020\n1,3\n", "x2020"), Ok(vec![3.0]));
    }

    #[test]
    fn a_stated_decimal_mark_settles_the_doubt() {
        let read = |text, decimal| column_with(text, "x", Some(decimal));
        for text in ["x;y\n1.250;1\n2,5;2\n", "x\n1.250\n2,5\n", "x\n1 250,0\n2,500\n"] {
            assert_eq!(read(text, Decimal::Comma), Ok(vec![1250.0, 2.5]), "{text}");
        }
        for text in ["x;y\n1,250;1\n2.500;2\n", "x,y\n\"1,250.0\",1\n2.5,2\n"] {
            assert_eq!(read(text, Decimal::Point), Ok(vec![1250.0, 2.5]), "{text}");
        }
        assert!(read("x;y\n1.25;1\n", Decimal::Comma).unwrap_err().summary().contains("no number with"));
    }

    #[test]
    fn ordinary_rows_and_decimals_raise_no_doubt() {
        for (text, last) in [
            ("x,rating\n1,poor\n2,average\n3,good\n2,average\n", 2.0),
            ("x\n1\n2\n3\n6\n", 6.0),
            ("n,x\n1,10\n2,20\n3,30\n4,60\n", 60.0),
            ("site,x\na,1\nb,2\nNA,3\n", 3.0),
            ("site,x\na,1\nb,2\n,4\n", 4.0),
            ("x,y\n1.250,1\n2.500,2\n", 2.5),
            ("x;y\n1.250;1.5\n2.500;2\n", 2.5),
            ("state,x\nND,1\nSD,2\n", 2.0),
            ("x\n2\n1.683\n", 1.683),
            ("x\n1.750\n1.683\n", 1.683),
        ] {
            assert_eq!(column(text, "x").map(|values| values[values.len() - 1]), Ok(last), "{text}");
        }
    }

    #[test]
    fn doubtful_files_are_refused_with_the_cause_and_the_line() {
        for (text, cause, line) in [
            ("", "no data", 1),
            ("x,y\n", "no data", 1),
            ("1,2\n3,4\n", "holds numbers", 1),
            ("a,2\nb,4\n", "holds numbers", 1),
            ("Doses\nx,y\n1,2\n", "title", 1),
            ("Doses,\nx,2020\n1,2\n", "title", 1),
            ("Doses, 1986\n\nx;y\n1;2\n", "title", 1),
            ("Doses\nx\n1\n", "title", 1),
            ("x,y\nmg,kg\n1,2\n", "units", 1),
            ("x\n1,5\n2,5\n", "decimal commas", 2),
            ("x\n1\n2,5\n", "decimal commas", 3),
            ("x,y\n1,5,2,5\n", "decimal commas", 2),
            ("x;y\n1,250;1\n12,500;2\n", "thousands", 2),
            ("x;y\n1.250;1,5\n", "decimal commas", 2),
            ("x;y\n1.5;1\n2,5;1\n", "decimal commas", 2),
            ("x,y\n1,2\n\n3\n", "1 cells", 4),
            ("x,y\n1,2\n\nNA,4\n", "no value in row 2", 4),
            ("x,y\n1,2\n,4\n", "no value in row 2", 3),
            ("x\n1\n\"\"\n2\n", "no value in row 2", 3),
            ("x,y\n1,2\n<5,4\n", "`<5`", 3),
            ("x,y\n1,2\nInf,4\n", "`Inf`", 3),
            ("x,x\n1,2\n", "two columns", 1),
            ("who,x\na,1\nb,2\nTotal:,3\n\n", "summary", 4),
            ("x;y\n1.250;1\n2.500;2\n", "1.25 with decimal points and 1250 with", 2),
            ("y\tx\n1\t950\n2\t-12.345\n", "`decimal = \",\"`", 3),
            ("x\n950\n1.250\n1.375\n", "thousands", 3),
            ("site,x\na,1\nb,2\nc,3\n,6\n", "row 4 holds the sum", 5),
            ("site,x\n,6\na,1\nb,2\nc,3\n", "sum of the rows below", 2),
            ("site,x\na,1\nb,2\nSubtotal,3\nc,4\n", "row 3 holds the sum", 4),
            ("site,x\na,1\nb,2\nc,2\n,1.67\n", "the mean", 5),
            ("year;x\n1;1,5\n2;2\nInsgesamt;3,5\n", "the sum", 4),
            ("site,x,y\na,1,4\nb,2,5\nTotal,3,9\nSD,0.7,0.7\n", "the sum", 4),
            ("n,x\n1,10\n2,20\n3,36\n,22\n,13.1\n", "the mean", 5),
            ("g,x\na,10\na,20\na Total,30\nb,5\nb,7\nb Total,12\n", "the sum", 4),
            ("n,x\n1,10\n2,20\nSD,7.1\n", "labelled `SD`", 4),
            ("n,x\n1,10.1\n2,20.2\n3,35.3\n,65.7\n", "the sum", 5),
            ("x\n10\n20\n35\n65\n21.67\n", "the sum", 5),
            ("x,z\n10,1\n20,2\n36,6\n66,3\n", "the sum", 5),
            ("x\n812\n1.253\n", "thousands", 3),
            ("d;x\n1.2;1.250\n1.3;950\n", "thousands", 2),
            ("x\n12\n7\n31\n50\n", "the sum", 5),
            ("x,note\n1,\"oops\n2,b\n3,c\n", "never closed", 2),
        ] {
            let error = column(text, "x").expect_err(text).to_string();
            assert!(error.contains(cause) && error.contains(&format!("data.csv:{line}:")), "{text}\n{error}");
        }
    }

    #[test]
    fn no_text_panics_or_gives_columns_of_unequal_length() {
        let pieces = ["x", "θ", "1", "2.5", ",", ";", "\t", " ", "\n", "\n", "\"", "NA", "#", "sep=", "\u{feff}"];
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for length in (0..3000).map(|trial| trial % 24) {
            let text: String = (0..length).map(|_| *pieces.choose(&mut random).unwrap()).collect();
            if let Ok(data) = Data::read(&Source::new("data.csv", &text), None) {
                let lengths: Vec<usize> = data.columns().flat_map(|(_, values)| values).map(|x| x.len()).collect();
                assert!(lengths.iter().all(|&length| length == lengths[0]), "{text:?}");
            }
        }
    }
}
