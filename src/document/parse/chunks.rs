//! The options by which R Markdown and Quarto hide a chunk of code. Such a chunk often holds an answer.

use crate::error::{Error, Result};

/// A chunk is shown only if both of these are true.
const OPTIONS: [&str; 2] = ["echo", "include"];

/// Jupyter Book's tags for code that a reader does not see.
const HIDING_TAGS: [&str; 4] = ["remove-cell", "remove-input", "hide-cell", "hide-input"];

/// What holds for a chunk that does not say, for each of [`OPTIONS`].
pub struct Defaults([bool; 2]);

impl Default for Defaults {
    fn default() -> Self {
        Self([true; 2])
    }
}

impl Defaults {
    /// Takes up the options in front matter, or in a call that sets knitr's defaults.
    pub fn read(&mut self, settings: &str) -> Result<()> {
        self.0 = self.overridden_by(settings)?;
        Ok(())
    }

    fn overridden_by(&self, settings: &str) -> Result<[bool; 2]> {
        let [echo, include] = OPTIONS.map(|option| flag(settings, option));
        Ok([echo?.unwrap_or(self.0[0]), include?.unwrap_or(self.0[1])])
    }

    /// Whether a fenced block with this `header` and `code` is shown. It may set the defaults for those after it.
    pub fn shows(&mut self, header: &str, code: &str) -> Result<bool> {
        let is_chunk = header.starts_with('{') && !header.starts_with("{.");
        let engine = header.split([' ', ',', '}']).next().unwrap_or_default().trim_start_matches(['{', '.']);
        if ["solution", "answer"].iter().any(|word| engine.to_lowercase().starts_with(word))
            || flag(header, "solution") != Ok(None)
        {
            let error = Error::new("students would see this solution, since it is a block of code");
            return Err(error.hint("put it between the lines `::: solution` and `:::`"));
        }
        let lines = code.lines().map(|line| line.trim_start_matches([' ', '\t', '>'])).filter(|line| !line.is_empty());
        let own = lines.map_while(|line| {
            let marks = ["#|", "# |", "%|", "%%|", "//|", "--|"].into_iter().chain(is_chunk.then_some(":"));
            marks.into_iter().find_map(|mark| line.strip_prefix(mark))
        });
        let settings = [header].into_iter().chain(own).collect::<Vec<_>>().join("\n");
        let options = if is_chunk { self.overridden_by(&settings) } else { Self::default().overridden_by(&settings) }?;
        for call in code.match_indices("opts_chunk$set(").filter(|_| is_chunk).map(|(at, _)| at) {
            let is_comment = code[..call].rsplit('\n').next().is_some_and(|line| line.contains('#'));
            if !is_comment {
                self.read(first_call(&code[call..]))?;
            }
        }
        let is_tagged = HIDING_TAGS.iter().any(|tag| settings.contains(tag)) || header.contains(".hidden");
        Ok(options == [true; 2] && !is_tagged && header != "{comment}")
    }
}

/// The text up to the bracket that closes its first.
fn first_call(code: &str) -> &str {
    let mut depth = 0;
    let end = code.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ')' && depth == 0
    });
    &code[..end.unwrap_or(code.len())]
}

/// The value of `option = …` or `option: …`, if the settings have it outside quotes and comments.
fn flag(settings: &str, option: &str) -> Result<Option<bool>> {
    let is_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let value = settings.lines().flat_map(|line| line.match_indices(option).map(move |(at, _)| (line, at))).find_map(
        |(line, at)| {
            let before = &line[..at];
            let is_quoted = ['"', '\''].iter().any(|&quote| before.matches(quote).count() % 2 == 1);
            let is_comment = before.trim_start().starts_with('#') || before.contains(" # ");
            let value = line[at + option.len()..].trim_start().strip_prefix(['=', ':'])?;
            (!before.ends_with(is_name) && !is_quoted && !is_comment).then_some(value.trim_start())
        },
    );
    let Some(value) = value.and_then(|value| value.split([',', '}', ')', ' ']).next()) else { return Ok(None) };
    match value.trim_matches(['"', '\'']).to_lowercase().as_str() {
        "true" | "yes" | "fenced" => Ok(Some(true)),
        "false" | "no" => Ok(Some(false)),
        _ if matches!(value, "T" | "F") => Ok(Some(value == "T")),
        _ => Err(Error::new(format!("code is never run, so `{option}` cannot be `{value}`"))
            .hint("write `true` or `false`; code that only the solutions show goes in a `::: solution` block")),
    }
}

/// The error for a span of code that R Markdown or Quarto would replace with its value, given with its backticks.
pub fn inline_code_fault(span: &str) -> Option<Error> {
    let (engine, code) = span.strip_prefix('`')?.trim_end_matches('`').split_once([' ', '\n'])?;
    // In `r <- 5` and `r * 2`, r is a name.
    let first = code.split_whitespace().next()?;
    let is_expression = !first.starts_with(|c| "<>=*/%^+,&|~".contains(c)) && !matches!(first, "-" | "!=" | "in");
    (matches!(engine, "r" | "{r}" | "{python}" | "{julia}") && is_expression).then(|| {
        Error::new(format!("code is never run, so {span} has no value")).hint(
            "write the number, or compute it as in `{{ value(formula=\"2 * sigma\") }}`; to show the code, put it \
             between double backticks",
        )
    })
}
