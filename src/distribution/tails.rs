//! The CDF and its inverse. Both tails are kept as logarithms, so that neither loses its digits far out.

use std::f64::consts::{LN_2, PI};

use super::family::Family;
use super::member::Distribution;
use crate::math::{self, LogTails, exp, ln};

impl Distribution {
    /// The logarithms of P(X ≤ x) and P(X > x).
    pub fn tails(&self, x: f64) -> LogTails {
        let [a, b, c] = self.parameters;
        let (low, high) = self.support();
        if !self.is_valid() || x.is_nan() {
            return LogTails::from_lower(f64::NAN);
        } else if x >= high {
            return LogTails::ABOVE_ALL;
        } else if x < low || (x == low && !self.family.is_integer()) {
            return LogTails::BELOW_ALL;
        }
        match self.family {
            Family::Normal => math::normal_tails((x - a) / b),
            Family::Uniform => LogTails { lower: ln((x - a) / (b - a)), upper: ln((b - x) / (b - a)) },
            Family::Exponential => LogTails::from_lower(-x / a).swapped(),
            Family::Gamma => math::gamma_tails(a, x / b),
            Family::Beta => math::beta_tails(a, b, x, 1.0 - x),
            Family::Lognormal => math::normal_tails((ln(x) - a) / b),
            Family::Logitnormal => math::normal_tails((math::logit(x) - a) / b),
            Family::ChiSquared => math::gamma_tails(a / 2.0, x / 2.0),
            // P(|T| > t) = I(df / 2, 1 / 2) at df / (df + t²), where I is the beta CDF.
            Family::StudentT => {
                let ratio = math::square((x - b) / c) / a;
                let both = math::beta_tails(a / 2.0, 0.5, 1.0 / (1.0 + ratio), 1.0 / (1.0 + 1.0 / ratio));
                LogTails::symmetric(x - b, both.lower - LN_2)
            }
            Family::Cauchy => LogTails::symmetric(x - a, ln(math::atan(b / (x - a).abs()) / PI)),
            Family::Laplace => LogTails::symmetric(x - a, -(x - a).abs() / b - LN_2),
            // P(X ≤ k) is the CDF of beta(n - k, k + 1) at 1 - p.
            Family::Binomial => math::beta_tails(a - x.floor(), x.floor() + 1.0, 1.0 - b, b),
            // P(X ≤ k) is the upper tail of gamma(k + 1) at the rate.
            Family::Poisson => math::gamma_tails(x.floor() + 1.0, a).swapped(),
        }
    }

    /// The least value whose lower tail reaches that of `tails`.
    pub fn quantile(&self, tails: LogTails) -> f64 {
        let [a, b, _] = self.parameters;
        let (smaller_tail, side) = if tails.lower < tails.upper { (tails.lower, -1.0) } else { (tails.upper, 1.0) };
        // Increasing in x, and zero at the quantile. It compares the smaller tails, which have the more digits.
        let excess = |x: f64| {
            let reached = self.tails(x);
            if side < 0.0 { reached.lower - tails.lower } else { tails.upper - reached.upper }
        };
        let (low, high) = self.support();
        match self.family {
            Family::Normal => a + b * math::normal_score(tails),
            Family::Uniform => a + (b - a) * exp(tails.lower),
            Family::Exponential => -a * tails.upper,
            Family::Lognormal => exp(a + b * math::normal_score(tails)),
            Family::Logitnormal => math::logistic(a + b * math::normal_score(tails)),
            Family::Cauchy => a + side * b / math::tan(PI * exp(smaller_tail)),
            Family::Laplace => a - side * b * (smaller_tail + LN_2),
            Family::Gamma | Family::Beta | Family::ChiSquared | Family::StudentT => {
                math::solve_increasing(low, high, excess)
            }
            Family::Binomial | Family::Poisson => least_count_reaching(excess),
        }
    }
}

/// The least whole number, from 0 on, at which the increasing function `excess` is not negative. An upper bound is
/// doubled until it is enough, and the gap below it is then bisected.
fn least_count_reaching(excess: impl Fn(f64) -> f64) -> f64 {
    let (mut short, mut enough) = (-1.0, 0.0);
    while excess(enough) < 0.0 {
        (short, enough) = (enough, 2.0 * enough + 1.0);
    }
    loop {
        let middle = f64::midpoint(short, enough).floor();
        if middle <= short || middle >= enough {
            return enough;
        }
        match excess(middle) {
            gap if gap.is_nan() => return gap,
            gap if gap < 0.0 => short = middle,
            _ => enough = middle,
        }
    }
}
