//! The words that the captions and alt texts of all kinds share.

use crate::numerals::{compact, number};
use crate::words::capitalised;

/// A number that someone typed, with the digits that they gave it.
pub fn shortest(value: f64) -> String {
    let text = format!("{value:e}");
    let Some((mantissa, exponent)) = text.split_once('e') else { return number(value) };
    let decimals = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
    compact(mantissa.replace('.', "").parse().unwrap_or(0), exponent.parse().unwrap_or(0) - decimals)
}

/// Alt text: what the figure is, then what the first few of its titled parts show.
pub fn alt_text(opening: &str, parts: impl IntoIterator<Item = (String, String)>) -> String {
    const MOST: usize = 8;
    let parts: Vec<(String, String)> = parts.into_iter().collect();
    let mut text = format!("{opening}.");
    for (title, finding) in parts.iter().take(MOST) {
        let capital = capitalised(finding);
        text += &if title.is_empty() { format!(" {capital}.") } else { format!(" For {title}, {finding}.") };
    }
    if parts.len() > MOST {
        text += &format!(" The figure shows {} more.", parts.len() - MOST);
    }
    text
}
