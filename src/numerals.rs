//! Numbers as a book prints them: a true minus, commas between thousands, raised exponents.

/// An `f64` is right to this many significant digits, and needs this many to be told from its neighbours.
const TRUSTED_DIGITS: i32 = 15;
const DISTINGUISHING_DIGITS: i32 = 17;
/// A number in prose has this many significant digits, unless there is a reason for more.
const USUAL_DIGITS: i32 = 3;

/// `digits` × 10^`exponent` written out, with as many decimals as the exponent implies.
pub fn decimal(digits: i64, exponent: i32) -> String {
    let decimals = exponent.min(0).unsigned_abs() as usize;
    let zeros = if digits == 0 { 0 } else { exponent.max(0) as usize };
    let plain = format!("{:0width$}{}", digits.unsigned_abs(), "0".repeat(zeros), width = decimals + 1);
    let (whole, fraction) = plain.split_at(plain.len() - decimals);
    let mut text = String::from(if digits < 0 { "−" } else { "" });
    for (index, digit) in whole.chars().enumerate() {
        if index > 0 && (whole.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    if decimals > 0 { format!("{text}.{fraction}") } else { text }
}

/// Such as 10⁻⁵.
pub fn power_of_ten(exponent: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |symbol: char| symbol.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    "10".chars().chain(exponent.to_string().chars().map(raise)).collect()
}

/// The number nearest to `digits` × 10^`exponent`.
pub fn value_of(digits: i64, exponent: i32) -> f64 {
    format!("{digits}e{exponent}").parse().unwrap_or(f64::NAN)
}

/// The power of ten of a number's leading digit.
pub fn magnitude(value: f64) -> i32 {
    format!("{value:e}").split_once('e').and_then(|(_, exponent)| exponent.parse().ok()).unwrap_or(0)
}

/// The number nearest to `value` that has this many significant digits.
pub fn rounded(value: f64, digits: i32) -> f64 {
    format!("{value:.*e}", digits as usize - 1).parse().unwrap_or(value) + 0.0
}

/// `digits` × 10^`exponent` with no zeros after its last decimal, in scientific form if that is much shorter.
pub fn compact(mut digits: i64, mut exponent: i32) -> String {
    /// As in 1,000,000 and 0.00001.
    const MOST_TRAILING_ZEROS: i32 = 6;
    const MOST_LEADING_ZEROS: i32 = 5;
    if digits == 0 {
        return "0".into();
    }
    while digits % 10 == 0 {
        digits /= 10;
        exponent += 1;
    }
    let places = digits.unsigned_abs().ilog10() as i32;
    if exponent <= MOST_TRAILING_ZEROS && exponent + places >= -MOST_LEADING_ZEROS {
        decimal(digits, exponent)
    } else {
        format!("{}×{}", decimal(digits, -places), power_of_ten(exponent + places))
    }
}

/// A number to three significant digits of `scale`, or of itself if it is smaller.
pub fn number_within(value: f64, scale: f64) -> String {
    let extra = if scale > 0.0 { magnitude(value) - magnitude(scale) } else { 0 };
    significant(value, (USUAL_DIGITS + extra).clamp(USUAL_DIGITS, DISTINGUISHING_DIGITS - 1))
}

/// A number to three significant digits.
pub fn number(value: f64) -> String {
    number_within(value, value.abs())
}

/// A number to so many significant digits, without zeros after its last decimal.
pub fn significant(value: f64, digits: i32) -> String {
    if !value.is_finite() {
        return value.to_string().replace("inf", "∞").replace('-', "−");
    }
    let text = format!("{value:.*e}", digits as usize - 1).replace('.', "");
    let (mantissa, exponent) = text.split_once('e').unwrap_or(("0", "0"));
    compact(mantissa.parse().unwrap_or(0), exponent.parse().unwrap_or(0) + 1 - digits)
}

/// A number rounded to a multiple of 10^`place`, with its zeros down to that place.
pub fn to_place(value: f64, place: i32) -> String {
    /// Beyond these places there are too many zeros to count, and the scientific form takes over.
    const WRITTEN_OUT: std::ops::RangeInclusive<i32> = -15..=9;
    let digits = magnitude(value) + 1 - place;
    if !value.is_finite() || digits > DISTINGUISHING_DIGITS || !WRITTEN_OUT.contains(&place) {
        return significant(
            if digits > 0 || !value.is_finite() { value } else { 0.0 },
            digits.clamp(1, TRUSTED_DIGITS),
        );
    }
    let whole = match place {
        ..=0 => format!("{value:.*}", -place as usize).replace('.', "").parse().unwrap_or(0),
        _ => (value / value_of(1, place)).round() as i64,
    };
    decimal(whole, place)
}

/// As [`to_place`], but a small number keeps two digits of its own: 0.0096 is not 0, whatever stands beside it.
pub fn with_own_digits(value: f64, place: i32) -> String {
    to_place(value, if value == 0.0 { place } else { place.min(magnitude(rounded(value, 2)) - 1) })
}

/// A number to so many significant digits, zeros included.
pub fn padded(value: f64, digits: i32) -> String {
    if value == 0.0 { "0".into() } else { to_place(value, magnitude(rounded(value, digits)) + 1 - digits) }
}

/// A number to the last place, down to 10^`finest`, at which all that its `error` allows rounds alike.
pub fn within_error(value: f64, error: f64, finest: i32) -> String {
    let coarsest = finest.max(magnitude(if value == 0.0 { 2.0 * error } else { value }) + i32::from(value == 0.0));
    match (finest..=coarsest).find(|&place| to_place(value - error, place) == to_place(value + error, place)) {
        Some(place) if value == 0.0 && place == finest => "0".into(),
        // A number that only straddles a rounding boundary should not be cut to one digit.
        Some(place) if place > finest && place == magnitude(value) && error < value_of(5, place - 2) => {
            format!("about {}", padded(value, 2))
        }
        Some(place) => to_place(value, place),
        None => format!("about {}", significant(value, 1 + i32::from(error < 0.1 * value.abs()))),
    }
}

/// A count that may be off by `error`, such as "57" or "about 43,000".
pub fn count_within_error(value: f64, error: f64) -> String {
    match within_error(value, error, if error < 0.5 { 0 } else { (magnitude(value) - 2).max(0) }) {
        text if error < 0.5 || text.starts_with("about") => text,
        text => format!("about {text}"),
    }
}

pub fn count(value: usize) -> String {
    decimal(value as i64, 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_padded_and_thousands_grouped() {
        assert_eq!(decimal(20, -2), "0.20");
        assert_eq!(decimal(0, -2), "0.00");
        assert_eq!(decimal(0, 3), "0");
        assert_eq!(decimal(-25, 3), "−25,000");
        assert_eq!(decimal(1_000_000_001, -3), "1,000,000.001");
    }

    #[test]
    fn rounding_to_a_place_pads_and_leaves_no_minus_on_zero() {
        assert_eq!(to_place(0.5, -3), "0.500");
        assert_eq!(to_place(-0.0004, -3), "0.000");
        assert_eq!(to_place(-12_251.0, 2), "−12,300");
        assert_eq!(to_place(1.234e-30, -32), "1.23×10⁻³⁰");
        assert_eq!(to_place(1e300, -2), "1×10³⁰⁰");
    }

    #[test]
    fn only_the_digits_that_hold_are_written() {
        assert_eq!(within_error(0.496_855, 1e-6, -4), "0.4969");
        assert_eq!(within_error(0.429_54, 2e-5, -4), "0.430");
        assert_eq!(within_error(0.496_855, 6e-4, -4), "0.50");
        assert_eq!(within_error(12_210.0, 30.0, 2), "12,200");
        assert_eq!(within_error(0.9543, 0.001, -3), "about 0.95");
        assert_eq!(within_error(27.0, 9.0, 0), "about 30");
        assert_eq!(within_error(0.0, 0.003, -4), "0.00");
        assert_eq!(within_error(1_000_000.000_123, 1e-9, -6), "1,000,000.000123");
    }

    #[test]
    fn numbers_keep_the_digits_that_tell_them_apart() {
        assert_eq!(number(0.29126), "0.291");
        assert_eq!(number(-9.996), "−10");
        assert_eq!(number(1.5e-9), "1.5×10⁻⁹");
        assert_eq!(number(f64::NEG_INFINITY), "−∞");
        assert_eq!(number_within(1_000_000.001_234, 0.004), "1,000,000.00123");
    }
}
