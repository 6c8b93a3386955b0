//! TeX formulas, checked and turned into the MathML that both handout formats are set from.

mod converter;
mod rows;
mod tokens;
mod values;

use math_core::MathDisplay;

pub(crate) use self::converter::is_known_command;
use self::converter::{BOX_COLOUR, CONVERTER, synonym};
pub(super) use self::rows::spacing_length;
pub(super) use self::tokens::is_command;
use self::tokens::placed_tokens;
pub(crate) use self::tokens::tokens;
pub(super) use self::values::joined;
use super::origin::Origin;
use crate::error::{Error, Result};

const BOX_STYLE: &str = "border:0.05em solid;padding:0.25em;";

/// What stands between a function's name and its argument.
pub const APPLY_FUNCTION: char = '\u{2061}';

/// Signs that math-core writes under HTML's names, which XML lacks.
const INVISIBLE: [(&str, char); 2] = [("&ApplyFunction;", APPLY_FUNCTION), ("&InvisibleTimes;", '\u{2062}')];

/// A definition would hold in its own formula only, and leave the others with another meaning.
const DEFINITIONS: [&str; 7] =
    [r"\newcommand", r"\renewcommand", r"\providecommand", r"\def", r"\gdef", r"\let", r"\DeclareMathOperator"];

/// Environments and what is set in their place. GitHub numbers no equation, so neither do the handouts.
const ENVIRONMENTS: [(&str, &str); 6] = [
    ("{equation}", "{equation*}"),
    ("{align}", "{align*}"),
    ("{gather}", "{gather*}"),
    ("{multline}", "{gather*}"),
    ("{split}", "{aligned}"),
    ("{smallmatrix}", "{matrix}"),
];

/// A formula that can be typeset.
#[derive(Clone, Debug)]
pub struct Formula {
    /// Its text is the TeX as it was written.
    pub origin: Origin,
    /// The same, with an environment around any rows that had none.
    pub tex: String,
    pub mathml: String,
}

impl Formula {
    pub(super) fn new(origin: Origin, display: bool) -> Result<Self> {
        let tex = &origin.text;
        let refusal = |cause: &str| Error::new(format!("cannot typeset `{}`: {cause}", abridged(tex)));
        if depth(tex) > DEEPEST {
            return Err(origin.blame(refusal(&format!("it is nested more than {DEEPEST} deep"))));
        }
        if has_percent_sign(tex, display) {
            return Err(origin.blame(refusal("`%` starts a comment in TeX").hint(r"write `\%`")));
        }
        if has_markup_in_name(tex) {
            return Err(origin.blame(refusal("an operator's name cannot hold `<` or `&`")));
        }
        if let Some(command) = tokens(tex).find(|token| DEFINITIONS.contains(token)) {
            return Err(origin.blame(refusal(&format!("`{command}` is not supported")).hint("write the command out")));
        }
        let whole = rows::in_environment(tex).map_err(|(span, error)| origin.blame_part(error, span))?;
        let adapted = adapted(&whole);
        let mode = if display { MathDisplay::Block } else { MathDisplay::Inline };
        match CONVERTER.convert_with_local_state(&adapted, mode) {
            Ok(result) if result.warnings.has_any() => {
                let error = refusal("equations have no labels").hint(r"number one with `\tag{1}` and write (1)");
                Err(origin.blame(error))
            }
            Ok(result) if result.mathml.contains("<a ") => Err(origin.blame(refusal("a formula cannot hold a link"))),
            Ok(result) => {
                Ok(Self { mathml: as_xml(&result.mathml.replace(BOX_COLOUR, BOX_STYLE)), tex: whole, origin })
            }
            Err(fault) => {
                let error = refusal(fault.error_message().trim_end_matches('.'));
                let culprit = adapted.get(fault.0.clone()).filter(|culprit| !culprit.is_empty());
                let start = if adapted == *tex { Some(fault.0.start) } else { culprit.and_then(|text| tex.find(text)) };
                Err(match start.zip(culprit) {
                    Some((start, culprit)) => origin.blame_part(error, start..start + culprit.len()),
                    None => origin.blame(error),
                })
            }
        }
    }

    pub(super) fn is_displayed(&self) -> bool {
        self.mathml.starts_with(r#"<math display="block""#)
    }

    /// The formula's characters without its layout, for bookmarks and column widths.
    pub fn plain(&self) -> String {
        let text: String = self.mathml.split('<').filter_map(|piece| Some(piece.split_once('>')?.1)).collect();
        text.replace(INVISIBLE.map(|(_, sign)| sign), "")
            .replace("&lt;", "<")
            .replace("&gt;", ">")
            .replace("&amp;", "&")
    }
}

fn as_xml(mathml: &str) -> String {
    INVISIBLE.iter().fold(mathml.to_owned(), |mathml, (name, sign)| mathml.replace(name, &sign.to_string()))
}

/// The parser recurses, so depth is bounded before it runs.
const DEEPEST: usize = 250;

/// An upper bound on the nesting. In `\sqrt\sqrt x` each command is the argument of the one before.
fn depth(tex: &str) -> usize {
    let (mut groups, mut chained, mut deepest) = (0_usize, 0, 0);
    for token in tokens(tex).filter(|token| !token.trim().is_empty()) {
        match token {
            "{" | r"\left" | r"\begin" => groups += 1,
            "}" | r"\right" | r"\end" => groups = groups.saturating_sub(1),
            _ => {}
        }
        chained = if token.starts_with('\\') { chained + 1 } else { 0 };
        deepest = deepest.max(groups + chained);
    }
    deepest
}

/// math-core copies an operator's name into the MathML without escaping it.
fn has_markup_in_name(tex: &str) -> bool {
    tex.split(r"\operatorname").skip(1).any(|after| {
        let mut depth = 0;
        let argument = tokens(after.trim_start_matches(['*', ' ', '\n'])).enumerate();
        let mut name = argument.map_while(|(index, token)| {
            depth += i32::from(token == "{") - i32::from(token == "}");
            (index == 0 || depth > 0).then_some(token)
        });
        name.any(|token| matches!(token, "<" | r"\lt" | r"\textless" | r"\&" | r"\char" | r"\symbol"))
    })
}

/// The same formula in the TeX that math-core reads.
fn adapted(tex: &str) -> String {
    let mut adapted = String::new();
    let (mut in_text, mut skipped_to) = (true, 0);
    for (offset, token) in placed_tokens(tex) {
        if offset < skipped_to {
            continue;
        }
        adapted.push_str(match token {
            // The dollars of `\text{if $x > 0$}` end the text and take it up again.
            "$" => {
                in_text = !in_text;
                if in_text { r"\text{" } else { "}" }
            }
            _ => synonym(token),
        });
        // Extra row spacing, as in `\\[2pt]`, would be printed.
        if token == r"\\" {
            skipped_to = offset + token.len() + spacing_length(&tex[offset + token.len()..]);
        }
    }
    // The braces of `1{,}000` take away the space after the comma.
    adapted = adapted.replace("{,}", r"{\text{,}}");
    for (name, replacement) in ENVIRONMENTS {
        for command in [r"\begin", r"\end"] {
            adapted = adapted.replace(&format!("{command}{name}"), &format!("{command}{replacement}"));
        }
    }
    let holds_tags = ["{equation*}", "{align*}", "{gather*}"].iter().any(|name| adapted.contains(name));
    if !holds_tags && tokens(tex).any(|token| matches!(token, r"\tag" | r"\label")) {
        return format!("\\begin{{equation*}}{adapted}\n\\end{{equation*}}");
    }
    adapted
}

fn abridged(tex: &str) -> String {
    const LONGEST: usize = 300;
    let line = tex.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() > LONGEST { format!("{}…", &line[..line.floor_char_boundary(LONGEST)]) } else { line }
}

/// Whether a `%` was meant as a sign: TeX would drop the rest of its line. A displayed formula may have comments.
fn has_percent_sign(tex: &str, display: bool) -> bool {
    placed_tokens(tex).filter(|(_, token)| token.starts_with('%')).any(|(offset, comment)| {
        let follows_number = tex[..offset].ends_with(|last: char| last.is_ascii_digit()) && comment != "%\n";
        follows_number || !(comment.ends_with('\n') || display && tex.contains('\n'))
    })
}
