//! Line breaks in a formula. TeX ignores one outside an environment of rows, which would run two lines together.

use std::ops::Range;

use super::converter::{is_known_command, synonym};
use super::tokens::{is_blank, placed_tokens, tokens};
use crate::error::Error;

/// The formula with an environment around its rows if it lacks one, or the break that cannot be set.
pub fn in_environment(tex: &str) -> Result<String, (Range<usize>, Error)> {
    let body = without_equation(tex);
    let (mut rows, mut row_start, mut is_aligned) = (Vec::new(), body.start, false);
    // For each enclosing group or environment, whether it has rows.
    let mut enclosing: Vec<bool> = Vec::new();
    let mut previous = "";
    for (offset, token) in placed_tokens(&tex[body.clone()]).filter(|(_, token)| !is_blank(token)) {
        let span = body.start + offset..body.start + offset + token.len();
        let after = &tex[span.end..body.end];
        match (synonym(token), enclosing.last()) {
            ("{" | r"\left", _) => enclosing.push(previous == r"\substack"),
            (r"\begin", _) => enclosing.push(!after.trim_start().starts_with("{equation")),
            ("}" | r"\right" | r"\end", _) => _ = enclosing.pop(),
            ("&", None) => is_aligned = true,
            (r"\\", None | Some(false)) if let Some(command) = doubled_command(token, after) => {
                let error = Error::new(format!(r"`\{command}` has one backslash too many"));
                return Err((span, error.hint(format!(r"write `{command}`, or put a space after a line break"))));
            }
            (r"\\", None) => {
                rows.push(&tex[row_start..span.start]);
                row_start = span.end + spacing_length(after);
            }
            (r"\\", Some(false)) => {
                let error = Error::new("a line cannot be broken inside braces or brackets");
                return Err((span, error.hint(r"put those lines in `\begin{gathered} … \end{gathered}`")));
            }
            _ => {}
        }
        previous = token;
    }
    if rows.is_empty() {
        return Ok(tex.to_owned());
    }
    rows.push(&tex[row_start..body.end]);
    rows.retain(|row| !tokens(row).all(is_blank));
    // Only the starred environments can give each row a tag.
    let name = match (is_aligned, tokens(tex).any(|token| token == r"\tag")) {
        _ if rows.len() < 2 => return Ok(rows.concat().trim_start().to_owned()),
        (false, false) => "gathered",
        (false, true) => "gather*",
        (true, false) => "aligned",
        (true, true) => "align*",
    };
    Ok(format!("\\begin{{{name}}} {}\n\\end{{{name}}}", rows.join(r"\\ ")))
}

/// The length of the extra row spacing, such as `[2pt]`, that starts the text after a line break.
pub fn spacing_length(after: &str) -> usize {
    const UNITS: [&str; 8] = ["pt", "em", "ex", "mm", "cm", "in", "mu", "px"];
    let is_length = |text: &str| {
        let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || "+-. ".contains(c));
        (unit.len() < text.len() && UNITS.contains(&unit.trim_end())) || unit == r"\jot" || unit.contains("skip")
    };
    let inside = after.strip_prefix('[').and_then(|rest| rest.split_once(']')).map(|(inside, _)| inside);
    inside.filter(|inside| is_length(inside)).map_or(0, |inside| inside.len() + 2)
}

/// The part inside an `equation` that is the whole formula, or else all of it.
fn without_equation(tex: &str) -> Range<usize> {
    let inside = ["equation", "equation*"].into_iter().find_map(|name| {
        let (begin, end) = (format!(r"\begin{{{name}}}"), format!(r"\end{{{name}}}"));
        let inside = tex.strip_prefix(&begin)?.strip_suffix(&end).filter(|inside| !inside.contains(&end))?;
        Some(begin.len()..begin.len() + inside.len())
    });
    inside.unwrap_or(0..tex.len())
}

/// The command meant by `\\alpha`, as it stands in a program's string.
fn doubled_command(token: &str, after: &str) -> Option<String> {
    let name: String = after.chars().take_while(char::is_ascii_alphabetic).collect();
    let command = format!(r"\{name}");
    (token == r"\\" && name.len() > 1 && is_known_command(&command)).then_some(command)
}
