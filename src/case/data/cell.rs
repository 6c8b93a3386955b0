//! What a cell holds. A number is read twice, since `1.250` is 1.25 in Britain and 1250 in Germany.

/// The mark between a number's whole part and its fraction. The other mark may then part its thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub const ALL: [Self; 2] = [Self::Point, Self::Comma];

    pub fn mark(self) -> &'static str {
        match self {
            Self::Point => ".",
            Self::Comma => ",",
        }
    }

    fn thousands_mark(self) -> char {
        if self == Self::Point { ',' } else { '.' }
    }

    fn read(self, text: &str) -> Option<f64> {
        const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
        let is_grouping = |c: char| c == self.thousands_mark() || SPACERS.contains(&c);
        let (whole, fraction) = text.split_once(self.mark()).unwrap_or((text, ""));
        let mut groups = whole.split(is_grouping);
        let is_grouped = groups.next().is_some_and(leads_thousands) && groups.all(is_thousands);
        if fraction.contains(is_grouping) || (whole.contains(is_grouping) && !is_grouped) {
            return None;
        }
        let plain: String = text.chars().filter(|&c| !is_grouping(c)).map(|c| if c == ',' { '.' } else { c }).collect();
        plain.parse().ok().filter(|value: &f64| value.is_finite())
    }
}

/// Whether this can be a number's first group of digits, as the `-12` of `-12,500` is.
fn leads_thousands(group: &str) -> bool {
    let digits = group.strip_prefix(['-', '+']).unwrap_or(group);
    (1..=3).contains(&digits.len()) && !digits.starts_with('0')
}

fn is_thousands(group: &str) -> bool {
    group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit())
}

#[derive(Clone, Copy, PartialEq)]
pub enum CellValue {
    /// Its value with each of [`Decimal::ALL`]. At least one is there.
    Number([Option<f64>; 2]),
    Missing,
    Text,
}

impl CellValue {
    pub fn read(text: &str) -> Self {
        const MISSING: [&str; 8] = ["", "NA", "NaN", "N/A", "#N/A", "null", ".", "?"];
        let is = |word: &str| text.eq_ignore_ascii_case(word);
        let readings = match text.parse::<f64>() {
            // Most numbers have no mark that could part thousands, and need no second reading.
            Ok(value) if value.is_finite() => match text.split_once('.') {
                None => [Some(value); 2],
                Some((whole, fraction)) if leads_thousands(whole) && is_thousands(fraction) => {
                    [Some(value), Some((1000.0 * value).round())]
                }
                Some(_) => [Some(value), None],
            },
            _ if is("true") || is("false") => [Some(f64::from(is("true"))); 2],
            _ if text.starts_with(char::is_alphabetic) => [None; 2],
            _ => Decimal::ALL.map(|decimal| decimal.read(&text.replace(['\u{2212}', '\u{2013}'], "-"))),
        };
        match readings {
            [None, None] if MISSING.into_iter().any(is) => Self::Missing,
            [None, None] => Self::Text,
            _ => Self::Number(readings),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(..))
    }
}
