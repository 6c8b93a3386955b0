//! Plain text as markdown that means nothing but that text.

/// A user's text as inline markdown that stays text anywhere, table cells included.
/// Runs of white space become one space.
pub fn escape(text: &str) -> String {
    // In a template, `\[` may open a formula.
    let escaped = escape_at(text, true);
    let parts = escaped.split(r"\\").map(|part| part.replace(r"\[", "&#91;").replace(r"\]", "&#93;"));
    parts.collect::<Vec<_>>().join(r"\\")
}

/// Escapes only what could be taken for markup, so that the raw file stays readable.
pub(super) fn escape_at(text: &str, starts_line: bool) -> String {
    let chars = single_spaced(text);
    let marker = if starts_line { block_marker(&chars) } else { None };
    let brackets_are_plain = brackets_are_plain(&chars);
    let mut escaped = String::with_capacity(text.len());
    for (index, &c) in chars.iter().enumerate() {
        let before = index.checked_sub(1).map(|index| chars[index]);
        let after = chars.get(index + 1).copied();
        let is_markup = match c {
            '\\' | '`' | '*' | '|' | '~' | '$' | '#' => true,
            '[' | ']' => !brackets_are_plain,
            '_' => ![before, after].iter().all(|side| side.is_some_and(char::is_alphanumeric)),
            '<' | '&' => after != Some(' '),
            ':' => before == Some(':'),
            _ => marker == Some(index),
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// The characters of a text, with one space for each run of spaces and control characters.
pub(super) fn single_spaced(text: &str) -> Vec<char> {
    let mut chars: Vec<char> = text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    chars.dedup_by(|a, b| *a == ' ' && *b == ' ');
    chars
}

/// The index of a character that would start a list, quote, rule or heading at the head of a line.
fn block_marker(chars: &[char]) -> Option<usize> {
    let start = chars.iter().position(|&c| c != ' ')?;
    let digits = chars[start..].iter().take_while(|c| c.is_ascii_digit()).count();
    let index = start + digits;
    let ends_word = matches!(chars.get(index + 1), None | Some(' '));
    let is_marker = match chars.get(index)? {
        '.' | ')' => digits > 0 && ends_word,
        '-' | '+' => digits == 0 && (ends_word || chars[index + 1] == '-'),
        '>' | '=' => digits == 0,
        _ => false,
    };
    is_marker.then_some(index)
}

/// Whether the square brackets pair up and make no link, footnote or definition.
fn brackets_are_plain(chars: &[char]) -> bool {
    let depth = chars.iter().try_fold(0_usize, |depth, c| match c {
        '[' => Some(depth + 1),
        ']' => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0) && !chars.array_windows().any(|pair| matches!(pair, [']', '(' | '[' | ':'] | ['[', '^' | '!']))
}
