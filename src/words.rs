//! Plain text as prose.

/// The text with its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The title of a case that gives none: "Step size" for `step_size` or `step-size`.
pub fn title_from_name(name: &str) -> String {
    capitalised(&name.replace(['_', '-'], " "))
}

/// Such as "a, b and c"; a long list ends with the count of the rest.
pub fn listed<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    const MOST: usize = 7;
    let mut items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    if items.len() > MOST {
        let rest = items.split_off(MOST - 2).len();
        items.push(format!("{rest} more"));
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// Bytes as two hexadecimal digits each.
pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
