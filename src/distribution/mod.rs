//! Distributions of one variable on plain numbers: draws, tails and quantiles.

mod table;
#[cfg(test)]
mod tests;

use std::f64::consts::{LN_2, PI};

pub use table::{Domain, Entry, Parameter, TABLE};

use crate::math::{self, LogTails, Stream, exp, ln};

/// A family, with its parameters in the order that the comments give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// mean, sd
    Normal,
    /// low, high
    Uniform,
    /// mean
    Exponential,
    /// shape, scale
    Gamma,
    /// a, b
    Beta,
    /// meanlog, sdlog
    Lognormal,
    /// meanlogit, sdlogit
    Logitnormal,
    /// df
    ChiSquared,
    /// df, location, scale
    StudentT,
    /// location, scale
    Cauchy,
    /// location, scale
    Laplace,
    /// n, p
    Binomial,
    /// rate
    Poisson,
}

impl Family {
    pub fn entry(self) -> &'static Entry {
        &TABLE[self as usize]
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Binomial | Self::Poisson)
    }

    /// A draw from the member with these parameters. The commonest families read them last, so that
    /// the processor can make the random numbers before the chain's state is known.
    #[inline(always)]
    pub fn draw(self, parameter: impl Fn(usize) -> f64, stream: &mut Stream) -> f64 {
        match self {
            Self::Normal => stream.normal() * parameter(1) + parameter(0),
            Self::Uniform => stream.uniform() * (parameter(1) - parameter(0)) + parameter(0),
            Self::Exponential => stream.exponential() * parameter(0),
            family => {
                Distribution { family, parameters: [parameter(0), parameter(1), parameter(2)] }.draw_at_length(stream)
            }
        }
    }
}

/// One member of a family. Parameters that the family lacks are ignored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distribution {
    pub family: Family,
    pub parameters: [f64; 3],
}

impl Distribution {
    /// Whether each parameter is in its domain. The other methods give NaN or nonsense otherwise.
    #[inline]
    pub fn is_valid(&self) -> bool {
        let [a, b, _] = self.parameters;
        let mut parameters = self.family.entry().parameters.iter().zip(self.parameters);
        parameters.all(|(parameter, value)| parameter.domain.contains(value))
            && (self.family != Family::Uniform || a < b)
    }

    /// Says which parameter is outside its domain.
    pub fn fault(&self) -> String {
        let entry = self.family.entry();
        let mut parameters = entry.parameters.iter().zip(self.parameters);
        match parameters.find(|(parameter, value)| !parameter.domain.contains(*value)) {
            // The author may have given the rival, whose value is not kept.
            Some((Parameter { name, rival: Some((rival, _)), .. }, _)) => {
                format!("the {name} or {rival} of `{}` must be positive and finite", entry.name)
            }
            Some((parameter, value)) => parameter.domain.complaint(entry.name, parameter.name, value),
            None => format!("`{}` needs low < high, not {} and {}", entry.name, self.parameters[0], self.parameters[1]),
        }
    }

    /// The least and greatest values.
    pub fn support(&self) -> (f64, f64) {
        let [a, b, _] = self.parameters;
        match self.family {
            Family::Normal | Family::StudentT | Family::Cauchy | Family::Laplace => (f64::NEG_INFINITY, f64::INFINITY),
            Family::Exponential | Family::Gamma | Family::Lognormal | Family::ChiSquared | Family::Poisson => {
                (0.0, f64::INFINITY)
            }
            Family::Beta | Family::Logitnormal => (0.0, 1.0),
            Family::Uniform => (a, b),
            Family::Binomial => (0.0, a),
        }
    }

    /// The families that take too long for a call to matter.
    #[inline(never)]
    fn draw_at_length(self, stream: &mut Stream) -> f64 {
        let [a, b, c] = self.parameters;
        match self.family {
            Family::Gamma => b * exp(stream.log_gamma(a)),
            Family::Beta => math::logistic(stream.log_gamma(a) - stream.log_gamma(b)),
            Family::Lognormal => exp(a + b * stream.normal()),
            Family::Logitnormal => math::logistic(a + b * stream.normal()),
            Family::ChiSquared => 2.0 * exp(stream.log_gamma(a / 2.0)),
            Family::StudentT => b + c * stream.normal() * (a / 2.0).sqrt() * exp(-0.5 * stream.log_gamma(a / 2.0)),
            Family::Binomial => stream.binomial(a, b),
            Family::Poisson => stream.poisson(a),
            _ => self.quantile(LogTails::from_lower(ln(stream.uniform()))),
        }
    }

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
            Family::StudentT => {
                let ratio = math::square((x - b) / c) / a;
                let both = math::beta_tails(a / 2.0, 0.5, 1.0 / (1.0 + ratio), 1.0 / (1.0 + 1.0 / ratio));
                LogTails::symmetric(x - b, both.lower - LN_2)
            }
            Family::Cauchy => LogTails::symmetric(x - a, ln(math::atan(b / (x - a).abs()) / PI)),
            Family::Laplace => LogTails::symmetric(x - a, -(x - a).abs() / b - LN_2),
            Family::Binomial => math::beta_tails(a - x.floor(), x.floor() + 1.0, 1.0 - b, b),
            Family::Poisson => math::gamma_tails(x.floor() + 1.0, a).swapped(),
        }
    }

    /// The least value whose lower tail reaches that of `tails`.
    pub fn quantile(&self, tails: LogTails) -> f64 {
        let [a, b, _] = self.parameters;
        let (near_tail, side) = if tails.lower < tails.upper { (tails.lower, -1.0) } else { (tails.upper, 1.0) };
        let shortfall = |x: f64| {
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
            Family::Cauchy => a + side * b / math::tan(PI * exp(near_tail)),
            Family::Laplace => a - side * b * (near_tail + LN_2),
            Family::Gamma | Family::Beta | Family::ChiSquared | Family::StudentT => {
                math::solve_increasing(low, high, shortfall)
            }
            Family::Binomial | Family::Poisson => {
                let (mut short, mut enough) = (-1.0, 0.0);
                while shortfall(enough) < 0.0 {
                    (short, enough) = (enough, 2.0 * enough + 1.0);
                }
                loop {
                    let middle = f64::midpoint(short, enough).floor();
                    if middle <= short || middle >= enough {
                        return enough;
                    }
                    match shortfall(middle) {
                        gap if gap.is_nan() => return gap,
                        gap if gap < 0.0 => short = middle,
                        _ => enough = middle,
                    }
                }
            }
        }
    }

    /// This distribution cut to the values from `low` to `high`, both included.
    pub fn between(&self, low: f64, high: f64) -> Truncated {
        let just_below = if self.family.is_integer() { low.ceil() - 1.0 } else { low };
        let (start, end) = (self.tails(just_below), self.tails(high));
        // The difference of the smaller tails keeps its digits.
        let log_mass = if low > high {
            f64::NEG_INFINITY
        } else if start == LogTails::BELOW_ALL {
            end.lower
        } else if end == LogTails::ABOVE_ALL {
            start.upper
        } else if start.lower < end.upper {
            math::log_diff_exp(end.lower, start.lower)
        } else {
            math::log_diff_exp(start.upper, end.upper)
        };
        let (least, greatest) = self.support();
        Truncated { whole: *self, low: low.max(least), high: high.min(greatest), start, end, log_mass }
    }
}

/// A distribution conditioned on an interval.
#[derive(Clone, Copy, Debug)]
pub struct Truncated {
    whole: Distribution,
    pub low: f64,
    pub high: f64,
    start: LogTails,
    end: LogTails,
    /// The logarithm of the probability that the whole distribution gives to the interval.
    pub log_mass: f64,
}

impl Truncated {
    pub fn quantile(&self, tails: LogTails) -> f64 {
        let lower = math::log_add_exp(self.start.lower, self.log_mass + tails.lower);
        let upper = math::log_add_exp(self.end.upper, self.log_mass + tails.upper);
        self.whole.quantile(LogTails { lower, upper }).max(self.low).min(self.high)
    }

    /// The probability of a value from `low` to `high`.
    pub fn mass(&self, low: f64, high: f64) -> f64 {
        exp(self.whole.between(low.max(self.low), high.min(self.high)).log_mass - self.log_mass)
    }
}
