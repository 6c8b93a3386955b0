//! Random draws. Each family is a function of a stream's standard variates, or its quantile at a uniform.

use super::family::Family;
use super::member::Distribution;
use crate::math::{self, LogTails, Stream, exp, ln};

impl Family {
    /// A draw from the member with these parameters. The commonest families read them last, so that
    /// the processor can make the random numbers before the chain's state is known.
    #[inline(always)]
    pub fn draw(self, parameter: impl Fn(usize) -> f64, stream: &mut Stream) -> f64 {
        match self {
            Self::Normal => stream.normal() * parameter(1) + parameter(0),
            Self::Uniform => stream.uniform() * (parameter(1) - parameter(0)) + parameter(0),
            Self::Exponential => stream.exponential() * parameter(0),
            family => {
                Distribution { family, parameters: [parameter(0), parameter(1), parameter(2)] }.draw_out_of_line(stream)
            }
        }
    }
}

impl Distribution {
    /// The families whose draws cost far more than a call, kept apart so that [`Family::draw`] is small to inline.
    ///
    /// With G(a) a gamma variate of shape a and scale 1, and Z a standard normal: a beta is G(a) / (G(a) + G(b)),
    /// a chi-squared is 2 G(df / 2), and a Student's t is Z / √(2 G(df / 2) / df).
    #[inline(never)]
    fn draw_out_of_line(self, stream: &mut Stream) -> f64 {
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
}
