//! Ordinary TeX rewritten so that GitHub, which reads it as markdown first, leaves it alone.

use super::tex::{spacing_length, tokens};

/// The formula on one line, for a `math` fence or the dollar-backtick form, which markdown never touches.
pub(super) fn verbatim(tex: &str) -> String {
    rewrite(tex, false).0
}

/// The formula for use between plain dollars, if it can be spelt so.
pub(super) fn between_dollars(tex: &str) -> Option<String> {
    let (tex, is_safe) = rewrite(tex, true);
    is_safe.then_some(tex)
}

fn rewrite(tex: &str, hide_markup: bool) -> (String, bool) {
    let mut tokens = tokens(tex).filter(|token| !token.starts_with('%')).peekable();
    let mut output = Output::default();
    let mut is_safe = true;
    let mut groups: Vec<Group> = Vec::new();
    let mut pending = Group::default();
    while let Some(token) = tokens.next() {
        let in_text = groups.last().is_some_and(|group| group.is_text);
        match token {
            "{" => {
                groups.push(Group { is_text: in_text || pending.is_text, ..std::mem::take(&mut pending) });
                output.push("{");
            }
            "}" => {
                output.push("}");
                output.push(groups.pop().unwrap_or_default().suffix);
            }
            _ if token.trim().is_empty() => output.space(),
            _ if token.trim_end() == "\\" => output.push("\\ "),
            r"\operatorname" => {
                let has_limits = tokens.next_if_eq(&"*").is_some();
                output.push(r"\mathop{\mathrm");
                pending.suffix = if has_limits { "}" } else { r"}\nolimits" };
            }
            _ if in_text => {
                is_safe &= !is_escape(token) && !token.contains(['*', '_', '<', '|', '~', '`', '&', ']', '$']);
                output.push(token);
            }
            r"\\" if hide_markup => {
                // `\cr` takes no extra row spacing.
                if spacing_length(&String::from_iter(tokens.clone().take(LONGEST_SPACING))) > 0 {
                    tokens.find(|&token| token == "]");
                }
                output.push(r"\cr");
            }
            r"\begin" if hide_markup => {
                // A bar among an array's columns is a rule, and has no other spelling.
                let header: String = tokens.clone().take_while(|token| !token.starts_with('\\')).take(40).collect();
                is_safe &= !(header.contains("array}") && header.contains('|'));
                output.push(token);
            }
            "|" if !hide_markup && output.text.contains("array}") => output.push(token),
            // After a letter or digit an underscore cannot open emphasis.
            "_" if hide_markup && !output.text.ends_with(char::is_alphanumeric) => output.spaced("_"),
            "&" => output.spaced("&"),
            "(" | "[" if output.text.ends_with(']') => {
                output.space();
                output.push(token);
            }
            _ => {
                pending.is_text = matches!(token, r"\mbox" | r"\hbox" | r"\tag")
                    || (token.starts_with(r"\text") && !matches!(token, r"\textstyle" | r"\textcolor"));
                // The star of `align*` or `\tag*` is no symbol.
                let is_variant = token == "*" && STARRED.iter().any(|name| output.text.ends_with(name));
                let spelling = if is_variant { token } else { respelt(token, hide_markup) };
                is_safe &= !is_escape(spelling) && !matches!(spelling, "*" | "`" | "$");
                output.push(spelling);
            }
        }
    }
    // A dollar next to a space closes nothing.
    let text = output.text.trim();
    let ends_in_space = self::tokens(text).last() == Some("\\");
    (if ends_in_space || text.is_empty() { format!("{text} {{}}").trim().to_owned() } else { text.to_owned() }, is_safe)
}

/// In tokens, as in `[-0.25 em]`.
const LONGEST_SPACING: usize = 16;

const STARRED: [&str; 5] = ["{align", "{gather", "{equation", r"\tag", r"\hspace"];

/// A pair of braces.
#[derive(Default)]
struct Group {
    is_text: bool,
    suffix: &'static str,
}

/// Whether markdown would drop the token's backslash.
fn is_escape(token: &str) -> bool {
    matches!(token.as_bytes(), [b'\\', second] if second.is_ascii_punctuation())
}

fn respelt(token: &str, hide_markup: bool) -> &str {
    match token {
        // GitHub's MathJax lacks these.
        r"\bm" => r"\boldsymbol",
        r"\mathbbm" | r"\mathds" => r"\mathbb",
        r"\argmax" => r"\mathop{\mathrm{arg\thinspace max}}",
        r"\argmin" => r"\mathop{\mathrm{arg\thinspace min}}",
        // A bar splits a table cell even inside backticks.
        "|" => r"\vert",
        r"\|" => r"\Vert",
        _ if !hide_markup => token,
        r"\{" => r"\lbrace",
        r"\}" => r"\rbrace",
        r"\," => r"\thinspace",
        r"\:" | r"\>" => r"\mkern4mu",
        r"\;" => r"\mkern5mu",
        r"\!" => r"\negthinspace",
        "*" => r"\ast",
        "<" => r"\lt",
        ">" => r"\gt",
        "~" => r"\ ",
        _ => token,
    }
}

#[derive(Default)]
struct Output {
    text: String,
    ends_in_command: bool,
}

impl Output {
    fn push(&mut self, piece: &str) {
        if piece.is_empty() {
            return;
        }
        if self.ends_in_command && piece.starts_with(char::is_alphanumeric) {
            self.text.push(' ');
        }
        self.text.push_str(piece);
        self.ends_in_command = piece.contains('\\') && piece.ends_with(|c: char| c.is_ascii_alphabetic());
    }

    fn space(&mut self) {
        if !self.text.ends_with(' ') {
            self.push(" ");
        }
    }

    fn spaced(&mut self, piece: &str) {
        self.space();
        self.push(piece);
        self.space();
    }
}
