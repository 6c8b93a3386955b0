//! A distribution conditioned on an interval.

use super::member::Distribution;
use crate::math::{self, LogTails, exp};

impl Distribution {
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
    /// The whole distribution's tails just below `low`.
    start: LogTails,
    /// Its tails at `high`.
    end: LogTails,
    /// The logarithm of the probability that the whole distribution gives to the interval.
    pub log_mass: f64,
}

impl Truncated {
    /// The whole distribution's quantile at F(just below `low`) + p · mass, where p is the lower of `tails`.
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
