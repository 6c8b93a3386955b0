//! Seeded random formulas whose values are beyond the range of `f64`. Their logarithms are checked against plain
//! arithmetic on numbers with a longer exponent, which uses none of the compiler's rules for logarithms.

use std::f64::consts::LN_2;

use super::{Function, pick};
use crate::formula::Shape;
use crate::math::Stream;

/// The number `fraction` · 2^`exponent`, with |`fraction`| from ½ to 1 unless it is zero.
#[derive(Clone, Copy)]
struct Scaled {
    fraction: f64,
    exponent: i32,
}

impl Scaled {
    fn new(factor: f64, exponent: i32) -> Self {
        let (fraction, shift) = libm::frexp(factor);
        Self { fraction, exponent: exponent + shift }
    }

    fn exp(z: f64) -> Self {
        let doublings = (z / LN_2).floor();
        Self::new(libm::exp(z - doublings * LN_2), doublings as i32)
    }

    /// This number over 2^`exponent`.
    fn in_units_of(self, exponent: i32) -> f64 {
        libm::ldexp(self.fraction, self.exponent - exponent)
    }

    fn plus(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        Self::new(self.in_units_of(exponent) + other.in_units_of(exponent), exponent)
    }

    fn times(self, other: Self) -> Self {
        Self::new(self.fraction * other.fraction, self.exponent + other.exponent)
    }

    fn over(self, other: Self) -> Self {
        Self::new(self.fraction / other.fraction, self.exponent - other.exponent)
    }

    fn negated(self) -> Self {
        Self { fraction: -self.fraction, ..self }
    }

    /// The square root of the absolute value.
    fn root(self) -> Self {
        let half = self.exponent / 2;
        Self::new(self.in_units_of(2 * half).abs().sqrt(), half)
    }

    fn ln(self) -> f64 {
        libm::log(self.fraction) + f64::from(self.exponent) * LN_2
    }
}

/// A formula, its value at `x`, and the derivative there of log |value|.
struct Term {
    text: String,
    value: Scaled,
    log_slope: f64,
}

impl Term {
    /// Rates this close give terms of like size, so that both sides of a sum count.
    fn leaf(stream: &mut Stream, x: f64) -> Self {
        let rate = pick(stream, &[-1.001, -1.0, 0.0, 1.0, 1.001]);
        let (text, value, log_slope) = if rate == 0.0 {
            let power = pick(stream, &[1, 120, 121]);
            let value = (0..power).fold(Scaled::new(1.0, 0), |product, _| product.times(Scaled::new(x, 0)));
            (format!("x^{power}"), value, f64::from(power) / x)
        } else {
            (format!("exp({rate} * x)"), Scaled::exp(rate * x), rate)
        };
        Self { text, value, log_slope }
    }

    fn random(stream: &mut Stream, depth: usize, x: f64) -> Self {
        /// A sum that cancels more leading bits than this magnifies the rounding in its terms, and is drawn again.
        const MOST_BITS_CANCELLED: i32 = 3;
        if depth == 0 {
            return Self::leaf(stream, x);
        }
        loop {
            let [left, right] = [(); 2].map(|()| Self::random(stream, depth - 1, x));
            let ((a, da), (b, db)) = ((left.value, left.log_slope), (right.value, right.log_slope));
            let form = pick(
                stream,
                &[
                    "A + B",
                    "A - B",
                    "sum([A, -B])",
                    "A * B",
                    "prod([A, B])",
                    "A / B",
                    "A^2",
                    "sqrt(abs(A))",
                    "min(A, B)",
                    "max(A, B)",
                ],
            );
            let (value, log_slope) = match form {
                "A * B" | "prod([A, B])" => (a.times(b), da + db),
                "A / B" => (a.over(b), da - db),
                "A^2" => (a.times(a), 2.0 * da),
                "sqrt(abs(A))" => (a.root(), da / 2.0),
                _ => {
                    // A near tie leaves the choice in `min` and `max` to rounding, so they too need a clear difference.
                    let b_signed = if form == "A + B" { b } else { b.negated() };
                    let sum = a.plus(b_signed);
                    if sum.fraction == 0.0 || sum.exponent < a.exponent.max(b.exponent) - MOST_BITS_CANCELLED {
                        continue;
                    }
                    let share = |term: Scaled| term.over(sum).in_units_of(0);
                    match (form, sum.fraction > 0.0) {
                        ("min(A, B)", false) | ("max(A, B)", true) => (a, da),
                        ("min(A, B)" | "max(A, B)", _) => (b, db),
                        _ => (sum, share(a) * da + share(b_signed) * db),
                    }
                }
            };
            let text = form.replace('A', &format!("({})", left.text)).replace('B', &format!("({})", right.text));
            return Self { text, value, log_slope };
        }
    }
}

#[test]
fn formulas_that_overflow_or_underflow_have_the_right_logarithm_and_slope() {
    let mut stream = Stream::new(1, "overflow", "", 0);
    let (mut overflowed, mut underflowed) = (0, 0);
    for trial in 0..2_000 {
        let x = pick(&mut stream, &[-811.3, 760.7, 1203.1]);
        let Term { text, value, log_slope } = Term::random(&mut stream, 1 + trial % 3, x);
        let log = Function::log(&text).at(x);
        if value.fraction < 0.0 {
            assert!(log.is_nan(), "log of {text} at {x} is {log}");
            continue;
        }
        assert!((log - value.ln()).abs() < 1e-8, "log of {text} at {x} is {log}, not {}", value.ln());
        let slope = Function::gradient(&format!("log({text})"), Shape::Scalar).at(x);
        assert!((slope - log_slope).abs() < 1e-8, "slope of log({text}) at {x} is {slope}, not {log_slope}");
        overflowed += usize::from(value.in_units_of(0) == f64::INFINITY);
        underflowed += usize::from(value.in_units_of(0) == 0.0);
    }
    assert!(overflowed > 200 && underflowed > 200, "{overflowed} overflowed and {underflowed} underflowed");
}
