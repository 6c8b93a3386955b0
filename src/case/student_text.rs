//! A case file without what gives its answers away.

use std::ops::Range;

use toml::de::DeTable;
use toml_parser::lexer::TokenKind;

use super::Case;

impl Case {
    /// The file's text without its comments and each run's `expect`. It is still the same case.
    pub fn text_for_students(&self) -> String {
        without_answers(&self.source.text)
    }
}

fn without_answers(text: &str) -> String {
    let comments = toml_parser::Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    let text = without(text, comments.map(|token| token.span().start()..token.span().end()).collect());
    without(&text, expectations(&text).unwrap_or_default())
}

/// Each `expect`, with the comma that parts it from its neighbour in an inline table.
fn expectations(text: &str) -> Option<Vec<Range<usize>>> {
    let top = DeTable::parse(text).ok()?;
    let runs = top.get_ref().get("run")?;
    let runs = runs.get_ref().as_array().map_or(std::slice::from_ref(runs), |runs| &runs[..]);
    let entries = runs.iter().filter_map(|run| run.get_ref().as_table()?.get_key_value("expect"));
    let spans = entries.map(|(key, value)| {
        // A dotted key, as in `run.expect`, starts before its last part.
        let before = text[..key.span().start].trim_end_matches(|c| !matches!(c, '\n' | '{' | ','));
        let after = text[value.span().end..].trim_start();
        match (after.starts_with(','), before.trim_end().strip_suffix(',')) {
            (true, _) => before.len()..text.len() - after.len() + 1,
            (false, Some(previous)) => previous.len()..value.span().end,
            (false, None) => before.len()..value.span().end,
        }
    });
    Some(spans.collect())
}

/// The text without these stretches, which are in order, and without the lines that they fill.
fn without(text: &str, spans: Vec<Range<usize>>) -> String {
    let (mut kept, mut copied) = (String::new(), 0);
    for span in spans {
        kept += text[copied..span.start.max(copied)].trim_end_matches([' ', '\t']);
        let fills_line = (kept.is_empty() || kept.ends_with('\n')) && text[span.end..].starts_with('\n');
        copied = span.end + usize::from(fills_line);
        // The gap around a paragraph of comments should not show where it stood.
        if fills_line && kept.ends_with("\n\n") && text[copied..].starts_with('\n') {
            copied += 1;
        }
    }
    kept + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_expectations_go_wherever_they_stand() {
        for (text, expected) in [
            (
                "# a\ntitle = '# b' # c\n\n# d\n\n[[run]]\n  expect = [\n'x', # e\n]\nname = 'expect'\n",
                "title = '# b'\n\n[[run]]\nname = 'expect'\n",
            ),
            ("run = [{ \"expect\" = 'x', a = 1 }, { a = 2, expect = 'x' }]", "run = [{ a = 1 }, { a = 2 }]"),
            ("run.a = 1\nrun.expect = 'x'\nconstants.expect = 2\n", "run.a = 1\nconstants.expect = 2\n"),
        ] {
            assert_eq!(without_answers(text), expected);
        }
    }
}
