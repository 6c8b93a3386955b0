//! Bounds on each node's values, which spare the program needless checks of sign and domain.

use super::operation::{Binary, Operation, Unary};

/// Holds every value of a node that is not NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };
    const NON_NEGATIVE: Self = Self { low: 0.0, high: f64::INFINITY };
    const UNIT: Self = Self { low: 0.0, high: 1.0 };

    pub fn around(values: &[f64]) -> Self {
        if values.iter().any(|value| value.is_nan()) {
            return Self::ANY;
        }
        let low = values.iter().copied().fold(f64::INFINITY, f64::min);
        Self { low, high: values.iter().copied().fold(f64::NEG_INFINITY, f64::max) }
    }

    fn times(self, other: Self) -> Self {
        // An infinite end stands for large finite values, whose product with 0 is 0 and not NaN.
        let product = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        Self::around(&corners.map(|(a, b)| product(a, b)))
    }

    /// Bounds on an operation's result, from those on its arguments.
    pub(super) fn of_result(operation: Operation, ranges: &[Self]) -> Self {
        let hull = |ranges: &[Interval]| {
            Interval::around(&ranges.iter().flat_map(|range| [range.low, range.high]).collect::<Vec<_>>())
        };
        match (operation, ranges) {
            (Operation::Unary(unary), &[a]) => unary_range(unary, a),
            (Operation::Binary(binary), &[a, b]) => binary_range(binary, a, b),
            (Operation::If, [_, branches @ ..]) | (Operation::Concatenate, branches) => hull(branches),
            (Operation::Gather | Operation::Least | Operation::Greatest, &[a, ..]) => a,
            (Operation::Sum | Operation::Product | Operation::Cumsum, &[a]) if a.low >= 0.0 => Interval::NON_NEGATIVE,
            _ => Interval::ANY,
        }
    }
}

fn unary_range(unary: Unary, a: Interval) -> Interval {
    use Unary::*;
    let ends = Interval::around(&[unary.apply(a.low), unary.apply(a.high)]);
    match unary {
        Negate | Exp | Expm1 | Floor | Tanh | Atan | Logistic | Sign => ends,
        Log | Log1p if ends != Interval::ANY => ends,
        Sqrt | Square | Abs if a.low >= 0.0 => ends,
        Square | Abs => Interval { low: 0.0, high: ends.high },
        Sqrt => Interval::NON_NEGATIVE,
        Sin | Cos => Interval { low: -1.0, high: 1.0 },
        IsNormal | Log1pExpNegAbs => Interval::UNIT,
        Guard(_) => Interval { low: 0.0, high: 0.0 },
        Log | Log1p | Tan | Lgamma | Digamma => Interval::ANY,
    }
}

fn binary_range(binary: Binary, a: Interval, b: Interval) -> Interval {
    use Binary::*;
    match binary {
        Add | Min | Max | LogAddExp => Interval::around(&[binary.apply(a.low, b.low), binary.apply(a.high, b.high)]),
        Subtract => Interval::around(&[a.low - b.high, a.high - b.low]),
        Multiply | MultiplyOrZero => a.times(b),
        Divide if b.low >= 0.0 => a.times(Interval { low: 1.0 / b.high.abs(), high: 1.0 / b.low.abs() }),
        Power if a.low >= 0.0 && a.high <= 1.0 && b.low >= 0.0 => Interval::UNIT,
        Power if a.low >= 0.0 => Interval::NON_NEGATIVE,
        Remainder if b.low >= 0.0 => Interval { low: 0.0, high: b.high },
        Less | AtMost | Greater | AtLeast | Equal | Unequal | And | Or => Interval::UNIT,
        Divide | Power | Remainder | LogDiffExp => Interval::ANY,
    }
}
