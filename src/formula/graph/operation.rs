//! What each operation does to numbers. Constant folding and running programs both end here.

use multiversion::multiversion;
use nalgebra::{DMatrix, DMatrixView, DVectorViewMut};

use crate::distribution::{Distribution, Domain, Family};
use crate::math;

/// How far a covariance matrix may be from its transpose, as a share of its largest element. It is a round number
/// that forgives the rounding in elements that were computed in different orders.
const SYMMETRY_TOLERANCE: f64 = 1e-12;

/// Declares operations with their arithmetic, once for a number and for an array. The loop sits
/// inside the match, so that the compiler can vectorise it; wider vectors give the same bits sooner.
macro_rules! unary_operations {
    ($x:ident; $($(#[$doc:meta])* $name:ident $(($field:ident: $type:ty))? => $body:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Unary { $($(#[$doc])* $name $(($type))?,)* }

        impl Unary {
            pub fn apply(self, $x: f64) -> f64 {
                match self { $(Self::$name $(($field))? => $body,)* }
            }
        }

        #[multiversion(targets("x86_64+avx2"))]
        fn unary_of_all(unary: Unary, out: &mut [f64], values: &[f64]) {
            match unary {
                _ if unary == Unary::Exp => math::exp_of_all(out, values),
                _ if unary == Unary::Log => math::ln_of_all(out, values),
                _ if unary == Unary::Log1p => math::log1p_of_all(out, values),
                $(Unary::$name $(($field))? => for (out, &$x) in out.iter_mut().zip(values) { *out = $body },)*
            }
        }
    };
}

macro_rules! binary_operations {
    ($a:ident, $b:ident; $($(#[$doc:meta])* $name:ident => $body:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Binary { $($(#[$doc])* $name,)* }

        impl Binary {
            pub fn apply(self, $a: f64, $b: f64) -> f64 {
                match self { $(Self::$name => $body,)* }
            }
        }

        #[multiversion(targets("x86_64+avx2"))]
        fn binary_of_all(binary: Binary, out: &mut [f64], left: &[f64], right: &[f64]) {
            match binary { $(Binary::$name => broadcast(out, left, right, #[inline(always)] |$a, $b| $body),)* }
        }
    };
}

#[inline(always)]
fn broadcast(out: &mut [f64], left: &[f64], right: &[f64], function: impl Fn(f64, f64) -> f64) {
    match (left, right) {
        (&[a], _) => {
            for (out, &b) in out.iter_mut().zip(right) {
                *out = function(a, b);
            }
        }
        (_, &[b]) => {
            for (out, &a) in out.iter_mut().zip(left) {
                *out = function(a, b);
            }
        }
        _ => {
            for ((out, &a), &b) in out.iter_mut().zip(left).zip(right) {
                *out = function(a, b);
            }
        }
    }
}

unary_operations! { x;
    Negate => -x,
    Square => x * x,
    Exp => math::exp(x),
    Log => math::ln(x),
    Log1p => math::log1p(x),
    Expm1 => math::expm1(x),
    Sqrt => x.sqrt(),
    Abs => x.abs(),
    Floor => x.floor(),
    Sin => math::sin(x),
    Cos => math::cos(x),
    Tan => math::tan(x),
    Tanh => math::tanh(x),
    Atan => math::atan(x),
    Lgamma => math::lgamma(x),
    Digamma => math::digamma(x),
    Logistic => math::logistic(x),
    /// log(1 + exp(-|x|))
    Log1pExpNegAbs => math::log1p_exp_neg_abs(x),
    /// -1 below zero, otherwise 1.
    Sign => unless_nan(x, x, if x < 0.0 { -1.0 } else { 1.0 }),
    /// 1 for a number that has neither overflowed nor underflowed, otherwise 0.
    IsNormal => f64::from(x.is_normal()),
    /// 0 inside the domain and NaN outside. Added to a result, it checks without hiding structure.
    Guard(domain: Domain) => if domain.contains(x) { 0.0 } else { f64::NAN },
}

/// NaN must reach the sampler, which reports it, and never pass for "false".
#[inline(always)]
fn unless_nan(a: f64, b: f64, result: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { result }
}

binary_operations! { a, b;
    Add => a + b,
    Subtract => a - b,
    Multiply => a * b,
    Divide => a / b,
    /// A product in which a zero on the left wins, as in 0 · log 0.
    MultiplyOrZero => if a == 0.0 { 0.0 } else { a * b },
    Power => math::power(a, b),
    /// With the sign of b, as in R and Python.
    Remainder => { let rest = a % b; if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest + 0.0 } },
    Min => unless_nan(a, b, if a < b { a } else { b }),
    Max => unless_nan(a, b, if a > b { a } else { b }),
    Less => unless_nan(a, b, f64::from(a < b)),
    AtMost => unless_nan(a, b, f64::from(a <= b)),
    Greater => unless_nan(a, b, f64::from(a > b)),
    AtLeast => unless_nan(a, b, f64::from(a >= b)),
    Equal => unless_nan(a, b, f64::from(a == b)),
    Unequal => unless_nan(a, b, f64::from(a != b)),
    And => if a == 0.0 || b == 0.0 { 0.0 } else { unless_nan(a, b, 1.0) },
    Or => if a.abs() > 0.0 || b.abs() > 0.0 { 1.0 } else { unless_nan(a, b, 0.0) },
    /// log(eᵃ + eᵇ)
    LogAddExp => math::log_add_exp(a, b),
    /// log |eᵃ - eᵇ|
    LogDiffExp => math::log_diff_exp(a, b),
}

#[inline(always)]
pub fn select(test: f64, yes: f64, no: f64) -> f64 {
    unless_nan(test, test, if test == 0.0 { no } else { yes })
}

/// An element of an argument, in which one number stands for every element.
#[inline(always)]
fn at(values: &[f64], index: usize) -> f64 {
    values[index.min(values.len() - 1)]
}

/// The log probability below `x`, or with a `side` of -1 above it.
fn normal_tail_of_all(out: &mut [f64], [x, mean, sd]: [&[f64]; 3], side: f64) {
    for (index, out) in out.iter_mut().enumerate() {
        let (mean, sd) = (at(mean, index), at(sd, index));
        let is_valid = mean.is_finite() && Domain::Positive.contains(sd);
        *out = if is_valid { side * (at(x, index) - mean) / sd } else { f64::NAN };
    }
    math::normal_log_cdf_of_all(out);
}

/// The offset of a position counted from 1, if it is one.
fn offset(position: f64, length: usize) -> Option<usize> {
    let whole = position as u32;
    (f64::from(whole) == position && (1..=length).contains(&(whole as usize))).then(|| whole as usize - 1)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Inputs from this one on.
    Input(usize),
    /// Numbers given outright, told apart by a hash.
    Literal(u128),
    Unary(Unary),
    Binary(Binary),
    /// test, yes, no
    If,
    /// log P(low ≤ X ≤ high), from the three parameters, low and high.
    LogMass(Family),
    Sum,
    Product,
    Least,
    Greatest,
    LogSumExp,
    Cumsum,
    Concatenate,
    /// values, positions from 1; NaN where a position is not one
    Gather,
    /// values, positions: adds each value at its position, which undoes `Gather` in a derivative
    Scatter,
    /// The lower factor of a covariance matrix, stored by columns; NaN if there is none.
    Cholesky,
    /// factor, vector: L⁻¹v
    Solve,
    /// factor, vector: L⁻ᵀv
    SolveTransposed,
}

impl Operation {
    pub fn is_elementwise(self) -> bool {
        matches!(self, Self::Unary(_) | Self::Binary(_) | Self::If | Self::LogMass(_))
    }

    /// Fills `out` from `count` arguments, whose shapes the graph has checked.
    pub fn run<'a>(self, out: &mut [f64], count: usize, argument: impl Fn(usize) -> &'a [f64]) {
        let first = argument(0);
        let fold = |binary: Binary| first.iter().copied().reduce(|a, b| binary.apply(a, b)).unwrap_or(f64::NAN);
        match self {
            Self::Input(_) | Self::Literal(_) => unreachable!("inputs and literals are stored, not computed"),
            Self::Unary(unary) => unary_of_all(unary, out, first),
            Self::Binary(binary) => binary_of_all(binary, out, first, argument(1)),
            Self::If => {
                let [yes, no] = [1, 2].map(&argument);
                for (index, out) in out.iter_mut().enumerate() {
                    *out = select(at(first, index), at(yes, index), at(no, index));
                }
            }
            // A probit model takes one normal tail for each row of its data.
            Self::LogMass(Family::Normal) if argument(3) == [f64::NEG_INFINITY] && out.len() > 1 => {
                normal_tail_of_all(out, [argument(4), first, argument(1)], 1.0);
            }
            Self::LogMass(Family::Normal) if argument(4) == [f64::INFINITY] && out.len() > 1 => {
                normal_tail_of_all(out, [argument(3), first, argument(1)], -1.0);
            }
            Self::LogMass(family) => {
                for (index, out) in out.iter_mut().enumerate() {
                    let distribution =
                        Distribution { family, parameters: [0, 1, 2].map(|which| at(argument(which), index)) };
                    *out = distribution.between(at(argument(3), index), at(argument(4), index)).log_mass;
                }
            }
            Self::Sum => out[0] = math::sum(first),
            Self::Product => out[0] = fold(Binary::Multiply),
            Self::Least => out[0] = fold(Binary::Min),
            Self::Greatest => out[0] = fold(Binary::Max),
            Self::LogSumExp => out[0] = math::log_sum_exp(first),
            Self::Cumsum => {
                let mut total = 0.0;
                for (out, value) in out.iter_mut().zip(first) {
                    total += value;
                    *out = total;
                }
            }
            Self::Concatenate => {
                out.iter_mut().zip((0..count).flat_map(&argument)).for_each(|(out, &value)| *out = value);
            }
            Self::Gather => {
                for (out, &position) in out.iter_mut().zip(argument(1)) {
                    *out = offset(position, first.len()).map_or(f64::NAN, |index| first[index]);
                }
            }
            Self::Scatter => {
                out.fill(0.0);
                for (index, &position) in argument(1).iter().enumerate() {
                    if let Some(target) = offset(position, out.len()) {
                        out[target] += at(first, index);
                    }
                }
            }
            Self::Cholesky => {
                let size = first.len().isqrt();
                let matrix = DMatrix::from_column_slice(size, size, first);
                let symmetric = (&matrix - matrix.transpose()).amax() <= SYMMETRY_TOLERANCE * matrix.amax();
                match matrix.cholesky().filter(|_| symmetric) {
                    Some(factor) => out.copy_from_slice(factor.l().as_slice()),
                    None => out.fill(f64::NAN),
                }
            }
            Self::Solve | Self::SolveTransposed => {
                let size = out.len();
                out.copy_from_slice(argument(1));
                let factor = DMatrixView::from_slice(first, size, size);
                let mut vector = DVectorViewMut::from_slice(out, size);
                if self == Self::Solve {
                    factor.solve_lower_triangular_unchecked_mut(&mut vector);
                } else {
                    factor.tr_solve_lower_triangular_unchecked_mut(&mut vector);
                }
            }
        }
    }
}
