//! TeX formulas, checked and turned into the MathML that both handout formats are set from.

use std::sync::LazyLock;

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

use super::tree::Origin;
use crate::error::{Error, Result};

/// MathML Core has no element for a box. `\boxed` sets this colour, which is then swapped for a border.
const BOX_COLOUR: &str = "color:#010203;";
const BOX_STYLE: &str = "border:0.05em solid;padding:0.25em;";

/// Everyday commands that math-core lacks.
const MACROS: [(&str, &str); 3] = [
    ("boxed", r"{{\color[RGB]{1,2,3} #1}}"),
    ("textcolor", r"{\color{#1} #2}"),
    ("substack", r"\begin{subarray}{c} #1 \end{subarray}"),
];

/// Environments and what is set in their place. GitHub numbers no equation, so neither do the handouts.
const ENVIRONMENTS: [(&str, &str); 6] = [
    ("{equation}", "{equation*}"),
    ("{align}", "{align*}"),
    ("{gather}", "{gather*}"),
    ("{multline}", "{gather*}"),
    ("{split}", "{aligned}"),
    ("{smallmatrix}", "{matrix}"),
];

static CONVERTER: LazyLock<LatexToMathML> = LazyLock::new(|| {
    let macros = MACROS.iter().map(|&(name, body)| (name.to_owned(), body.to_owned())).collect();
    LatexToMathML::new(MathCoreConfig::default(), macros).expect("the macros are valid TeX")
});

/// A formula that can be typeset.
#[derive(Clone, Debug)]
pub struct Formula {
    /// Its text is the TeX.
    pub origin: Origin,
    pub mathml: String,
}

impl Formula {
    pub(super) fn new(origin: Origin, display: bool) -> Result<Self> {
        let tex = &origin.text;
        let refusal = |cause: &str| Error::new(format!("cannot typeset `{}`: {cause}", abridged(tex)));
        if depth(tex) > DEEPEST {
            return Err(origin.blame(refusal(&format!("it is nested more than {DEEPEST} deep"))));
        }
        if !display && tokens(tex).any(|token| token.starts_with('%') && !token.ends_with('\n')) {
            return Err(origin.blame(refusal("`%` starts a comment in TeX").hint(r"write `\%`")));
        }
        if has_markup_in_name(tex) {
            return Err(origin.blame(refusal("an operator's name cannot hold `<` or `&`")));
        }
        let adapted = adapted(tex);
        let mode = if display { MathDisplay::Block } else { MathDisplay::Inline };
        match CONVERTER.convert_with_local_state(&adapted, mode) {
            Ok(result) if result.warnings.has_any() => {
                let error = refusal("equations have no labels").hint(r"number one with `\tag{1}` and write (1)");
                Err(origin.blame(error))
            }
            Ok(result) if result.mathml.contains("<a ") => Err(origin.blame(refusal("a formula cannot hold a link"))),
            Ok(result) => Ok(Self { mathml: result.mathml.replace(BOX_COLOUR, BOX_STYLE), origin }),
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
        text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    }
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
    let mut remaining = tokens(tex).peekable();
    let mut in_text = true;
    while let Some(token) = remaining.next() {
        adapted.push_str(match token {
            r"\cr" => r"\\",
            r"\mbox" | r"\hbox" => r"\text",
            r"\mathbbm" | r"\mathds" => r"\mathbb",
            r"\widetilde" => r"\tilde",
            r"\pmb" => r"\boldsymbol",
            r"\dotsc" => r"\ldots",
            r"\dotsb" => r"\cdots",
            // The dollars of `\text{if $x > 0$}` end the text and take it up again.
            "$" => {
                in_text = !in_text;
                if in_text { r"\text{" } else { "}" }
            }
            _ => token,
        });
        // Extra row spacing, as in `\\[2pt]`, would be printed.
        if token == r"\\" && remaining.next_if_eq(&"[").is_some() {
            remaining.find(|&token| token == "]");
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

/// Splits TeX into commands, comments with their line end, and single characters.
pub(super) fn tokens(mut tex: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let mut chars = tex.chars();
        let length = match chars.next()? {
            '\\' => match chars.clone().take_while(char::is_ascii_alphabetic).count() {
                0 => 1 + chars.next().map_or(0, char::len_utf8),
                letters => 1 + letters,
            },
            '%' => tex.find('\n').map_or(tex.len(), |end| end + 1),
            other => other.len_utf8(),
        };
        let (token, rest) = tex.split_at(length);
        tex = rest;
        Some(token)
    })
}
