//! TeX as commands and characters.

/// Splits TeX into commands, comments with their line end, and single characters.
pub fn tokens(mut tex: &str) -> impl Iterator<Item = &str> + Clone {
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

/// The same, each with its offset.
pub fn placed_tokens(tex: &str) -> impl Iterator<Item = (usize, &str)> {
    tokens(tex).scan(0, |end, token| Some((std::mem::replace(end, *end + token.len()), token)))
}

/// Whether a token is a command with a name in letters.
pub fn is_command(token: &str) -> bool {
    token.starts_with('\\') && token.ends_with(|last: char| last.is_ascii_alphabetic())
}

/// Whether a token is white space or a comment.
pub fn is_blank(token: &str) -> bool {
    token.starts_with('%') || token.trim().is_empty()
}
