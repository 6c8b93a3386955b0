//! Keeps a value that a template computed as one unit in a formula: `10^{{ n }}` must not become 10¹2.

use super::converter::argument_count;
use super::tokens::{is_blank, is_command, tokens};

/// Joins a formula's pieces, each given with whether it is a value. A value gets braces only where TeX would split it.
pub fn joined(pieces: &[(&str, bool)]) -> String {
    if pieces.iter().all(|&(_, is_value)| !is_value) {
        return pieces.iter().map(|(piece, _)| *piece).collect();
    }
    let (mut tex, mut arguments) = (String::new(), Arguments::default());
    let mut follows_command = false;
    for (index, &(piece, is_value)) in pieces.iter().enumerate() {
        let next = pieces.get(index + 1).and_then(|(next, _)| next.trim_start().chars().next());
        let is_several = is_value && tokens(piece).filter(|token| !is_blank(token)).count() > 1;
        let piece = match next {
            // After a backslash, a value is a command's name.
            _ if !is_several || tex.ends_with('\\') && !tex.ends_with(r"\\") => piece.to_owned(),
            _ if arguments.awaited > 0 => braced(piece),
            Some('^' | '!') if has_sign(piece) => format!("({piece})"),
            _ if tex.ends_with(|last: char| last.is_ascii_digit()) && piece.starts_with(['-', '−']) => {
                format!("({piece})")
            }
            Some('^' | '_') if piece.contains(['^', '_']) => braced(piece),
            _ => piece.to_owned(),
        };
        if follows_command && piece.starts_with(|first: char| first.is_ascii_alphabetic()) {
            tex.push(' ');
        }
        for token in tokens(&piece) {
            arguments.read(token);
            follows_command = is_command(token);
        }
        tex += &piece;
    }
    tex
}

fn braced(value: &str) -> String {
    let is_group = value.starts_with('{') && outside_braces(value).next().is_none();
    if is_group { value.to_owned() } else { format!("{{{value}}}") }
}

/// Whether a power written after the value would seem to raise only its end, as in −3².
fn has_sign(value: &str) -> bool {
    const SIGNS: [&str; 9] = ["-", "−", "+", "±", "×", "/", r"\pm", r"\times", r"\cdot"];
    outside_braces(value).any(|token| SIGNS.contains(&token))
}

fn outside_braces(tex: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    tokens(tex).filter(move |&token| {
        depth += i32::from(token == "{") - i32::from(token == "}");
        depth == 0 && token != "}"
    })
}

/// Follows TeX far enough to know whether what comes next is an argument.
#[derive(Default)]
struct Arguments {
    awaited: usize,
    /// For each open group, what closes it and how many arguments are awaited after that.
    groups: Vec<(&'static str, usize)>,
}

impl Arguments {
    fn read(&mut self, token: &str) {
        let others = self.awaited.saturating_sub(1);
        self.awaited = match token {
            _ if is_blank(token) => return,
            "{" => self.open("}", others),
            // An optional argument, as in `\sqrt[3]`, is none of those awaited.
            "[" if self.awaited > 0 => self.open("]", self.awaited),
            _ if let Some((_, awaited)) = self.groups.pop_if(|(closing, _)| *closing == token) => awaited,
            "^" | "_" => 1,
            _ if is_command(token) => others + argument_count(token).unwrap_or(0),
            _ => others,
        };
    }

    fn open(&mut self, closing: &'static str, awaited_after: usize) -> usize {
        self.groups.push((closing, awaited_after));
        0
    }
}
