//! Round tick values for an axis, with labels that have equal decimals and do not collide.

use crate::figure::model::{Axis, Scale};
use crate::numerals::{compact, decimal, magnitude, power_of_ten, value_of};

#[derive(Clone, Debug, PartialEq)]
pub struct Tick {
    /// Along the axis, from 0 to 1.
    pub at: f64,
    pub label: String,
}

#[derive(Clone, Debug, Default)]
pub struct Ticks {
    pub marks: Vec<Tick>,
    /// What the axis label must add when the ticks count from an offset, such as ` − 1,000,000`.
    pub suffix: String,
}

const MOST_TICKS: usize = 11;
/// Labels with more significant digits count from an offset.
const MOST_DIGITS: u32 = 7;
/// An end of the range still gets its tick when rounding has moved it this far.
const SLACK: f64 = 1e-6;

/// The finest ticks on an axis `length` long that give each label the `room` it asks for.
pub fn choose(axis: &Axis, length: f64, room: impl Fn(&str) -> f64) -> Ticks {
    let [low, high] = axis.range();
    let candidates = match axis.scale {
        Scale::Bare => return Ticks::default(),
        Scale::Log if high / low >= 8.0 => logarithmic(axis),
        _ => linear(axis),
    };
    let apart = |a: &Tick, b: &Tick| (b.at - a.at) * length >= (room(&a.label) + room(&b.label)) / 2.0;
    let fits = |ticks: &&Ticks| {
        (2..=MOST_TICKS).contains(&ticks.marks.len()) && ticks.marks.array_windows().all(|[a, b]| apart(a, b))
    };
    if let Some(ticks) = candidates.iter().find(fits) {
        return ticks.clone();
    }
    // On a very short axis, the outermost two of a finer set still give the scale.
    let outermost = candidates.iter().rev().find_map(|ticks| match ticks.marks.as_slice() {
        [first, .., last] if apart(first, last) => {
            Some(Ticks { marks: vec![first.clone(), last.clone()], suffix: ticks.suffix.clone() })
        }
        _ => None,
    });
    let mut ticks = outermost.or(candidates.into_iter().rfind(|ticks| !ticks.marks.is_empty())).unwrap_or_default();
    if matches!(ticks.marks.as_slice(), [first, second, ..] if !apart(first, second)) {
        ticks.marks.truncate(1);
    }
    ticks
}

/// Ticks at every multiple of 1, 2 or 5 times a power of ten, from fine to coarse.
fn linear(axis: &Axis) -> Vec<Ticks> {
    let [low, high] = axis.range();
    let finest = magnitude(high - low) - 1;
    let finest = if axis.scale == Scale::Integer { finest.max(0) } else { finest };
    let steps = (finest..=finest + 1).flat_map(|exponent| [1, 2, 5].map(|digit| (digit, exponent)));
    steps.map(|(digit, exponent)| multiples(axis, digit, exponent)).collect()
}

fn multiples(axis: &Axis, digit: i64, exponent: i32) -> Ticks {
    let [low, high] = axis.range().map(|end| end / value_of(digit, exponent));
    let placed: Vec<(i64, f64)> = (low.floor() as i64..=high.ceil() as i64)
        .map(|index| (index * digit, axis.fraction(value_of(index * digit, exponent))))
        .filter(|(_, at)| (-SLACK..=1.0 + SLACK).contains(at))
        .collect();
    let all_digits = || placed.iter().map(|&(digits, _)| digits);
    let offset = if all_digits().any(|digits| digits.abs() >= 10_i64.pow(MOST_DIGITS)) {
        let roundness = |digits: &i64| (1..18).take_while(|&power| digits % 10_i64.pow(power) == 0).count();
        all_digits().max_by_key(roundness).unwrap_or(0)
    } else {
        0
    };
    let places = all_digits().map(|digits| (digits - offset).abs()).max().unwrap_or(0).max(1).ilog10() as i32;
    let label = |digits: i64| match exponent + places {
        -4..=6 => decimal(digits, exponent),
        _ if digits == 0 => "0".into(),
        power => format!("{}×{}", decimal(digits, -places), power_of_ten(power)),
    };
    let suffix = match offset {
        0 => String::new(),
        _ => format!(" {} {}", if offset > 0 { '−' } else { '+' }, compact(offset.abs(), exponent)),
    };
    let marks = placed.iter().map(|&(digits, at)| Tick { at: at.clamp(0.0, 1.0), label: label(digits - offset) });
    Ticks { marks: marks.collect(), suffix }
}

/// Ticks within each power of ten, then at every one, then at ever fewer.
fn logarithmic(axis: &Axis) -> Vec<Ticks> {
    let [first, last] = axis.range().map(magnitude);
    let written_out = first >= -5 && last <= 6;
    let ticks = |digits: &[i64], stride: i32| {
        let exponents = (first..=last + 1).filter(|exponent| exponent % stride == 0);
        let marks = exponents.flat_map(|exponent| digits.iter().map(move |&digit| (digit, exponent))).filter_map(
            |(digit, exponent)| {
                let at = axis.fraction(value_of(digit, exponent));
                let label = match digit {
                    _ if written_out => decimal(digit, exponent),
                    1 => power_of_ten(exponent),
                    _ => format!("{digit}×{}", power_of_ten(exponent)),
                };
                (-SLACK..=1.0 + SLACK).contains(&at).then(|| Tick { at: at.clamp(0.0, 1.0), label })
            },
        );
        Ticks { marks: marks.collect(), suffix: String::new() }
    };
    let within = [&[1, 2, 5][..], &[1, 3]].into_iter().filter(|_| last - first <= 4).map(|digits| ticks(digits, 1));
    within.chain([1, 2, 3, 5, 10, 20, 50, 100, 200].map(|stride| ticks(&[1], stride))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, range: [f64; 2], length: f64) -> String {
        let ticks = choose(&Axis::new("", scale, range), length, |_| 100.0);
        ticks.marks.iter().map(|tick| tick.label.as_str()).collect::<Vec<_>>().join(" ") + &ticks.suffix
    }

    #[test]
    fn labels_are_round_with_equal_decimals() {
        assert_eq!(labels(Scale::Linear, [0.0, 0.21], 600.0), "0.00 0.05 0.10 0.15 0.20");
        assert_eq!(labels(Scale::Linear, [-10.0, 20.0], 400.0), "−10 0 10 20");
        assert_eq!(labels(Scale::Linear, [0.0, 0.1 + 0.2], 400.0), "0.0 0.1 0.2 0.3");
        assert_eq!(labels(Scale::Integer, [0.5, 3.5], 1400.0), "1 2 3");
        assert_eq!(labels(Scale::Integer, [0.0, 1e5], 300.0), "0 50,000 100,000");
    }

    #[test]
    fn extreme_ranges_get_an_offset_or_an_exponent() {
        assert_eq!(labels(Scale::Linear, [1e6 - 1.2e-3, 1e6 + 1.2e-3], 300.0), "−0.001 0.000 0.001 − 1,000,000");
        assert_eq!(labels(Scale::Linear, [0.0, 1.6e-9], 400.0), "0 0.5×10⁻⁹ 1.0×10⁻⁹ 1.5×10⁻⁹");
        assert_eq!(labels(Scale::Linear, [-2e40, 2e40], 250.0), "−2×10⁴⁰ 0 2×10⁴⁰");
    }

    #[test]
    fn log_axes_thin_out_with_their_span() {
        assert_eq!(labels(Scale::Log, [0.01, 10.0], 1400.0), "0.01 0.02 0.05 0.1 0.2 0.5 1 2 5 10");
        assert_eq!(labels(Scale::Log, [0.01, 10.0], 400.0), "0.01 0.1 1 10");
        assert_eq!(labels(Scale::Log, [1e-10, 1.0], 300.0), "10⁻¹⁰ 10⁻⁵ 10⁰");
    }

    #[test]
    fn every_range_gets_distinct_ticks_in_order() {
        let ends = [0.0, 5e-324, 1e-300, 0.3, 1.0, 1.0 + 1e-15, 1e6, 1e6 + 1e-9, 1e17, f64::MAX, f64::INFINITY];
        let ends: Vec<f64> = ends.iter().flat_map(|&end| [end, -end]).chain([f64::NAN]).collect();
        for scale in [Scale::Linear, Scale::Log] {
            for (&low, &high) in ends.iter().flat_map(|low| ends.iter().map(move |high| (low, high))) {
                let marks = choose(&Axis::new("", scale, [low, high]), 600.0, |_| 60.0).marks;
                assert!(marks.len() >= 2, "{scale:?} {low:e} {high:e}");
                assert!(marks.array_windows().all(|[a, b]| a.at < b.at && a.label != b.label));
            }
        }
    }
}
