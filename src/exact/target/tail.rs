//! The mass beyond the last panel, with the density taken to be a power of the distance.
//!
//! Let d be the distance from the centre, and suppose that p d = s (d / D)ᵃ beyond the last point D. The power a is the
//! slope of log(p d) against log d between the outermost two of three points. Then ∫ dᵏ p over the tail is s Dᵏ / (-a -
//! k) if -a - k > 0, and infinite otherwise: that is how a moment is known not to exist. Towards a finite edge, d is
//! the distance to the edge and the mass is s / a. The change in slope from the inner pair of points to the outer gives
//! the error.

use super::integrand::Integrand;
use crate::exact::Estimate;
use crate::math::{exp, ln};

// Each value below is an allowance with no derivation, unless its comment gives one.

/// A share of the whole below which a tail changes no digit.
const NEGLIGIBLE: f64 = 1e-13;
/// A log density this far down, such as the -1e10 that people write for "impossible", stands for no mass.
const AS_GOOD_AS_ZERO: f64 = -1e8;
/// In an unbounded tail, each of the three points lies at this share of the distance of the one before.
const STRIDE: f64 = 0.1;
/// Beside an edge their distances grow by at least this factor, so that a slope can be measured.
const SHORTEST_EDGE_STRIDE: f64 = 1.01;
/// And by at most this, so that they stay in the tail.
const LONGEST_EDGE_STRIDE: f64 = 10.0;
/// An exponent -a - k up to this is zero or less but for rounding.
const NO_DECAY: f64 = 1e-6;
/// A power that drifts by less than this is trusted to show that an integral is infinite.
const STEADY_DRIFT: f64 = 1e-4;
/// The exponent must be this many times its drift for the integral to count as finite.
const DRIFT_MARGIN: f64 = 4.0;
/// A tail that starts with this share of the mass and does not fall is infinite, steady or not.
const HEAVY: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoIntegral {
    Infinite,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Tail {
    pub end: f64,
    /// Distances are from here: the edge of the support, or the centre if there is no edge.
    origin: f64,
    /// 1 if the distance grows into the tail, -1 if it shrinks to an edge.
    outward: f64,
    /// The density at the end times its distance.
    size: f64,
    /// The power of the distance that `size` follows, and how much it changed over the last decade.
    power: f64,
    drift: f64,
}

impl Tail {
    /// The tail beyond `end` towards `edge`, with densities divided by exp(`log_mass`).
    pub fn measure(integrand: &mut Integrand, end: f64, edge: f64, centre: f64, log_mass: f64) -> Self {
        let (origin, outward) = if edge.is_finite() { (edge, -1.0) } else { (centre, 1.0) };
        let stride = if edge.is_finite() {
            ((centre - edge) / (end - edge)).sqrt().sqrt().clamp(SHORTEST_EDGE_STRIDE, LONGEST_EDGE_STRIDE)
        } else {
            STRIDE
        };
        let [outer, middle, inner] = [1.0, stride, stride * stride].map(|factor| {
            let x = if factor == 1.0 { end } else { origin + (end - origin) * factor };
            (ln((x - origin).abs()), integrand.at(x))
        });
        if outer.1 - log_mass < AS_GOOD_AS_ZERO {
            return Self::none(end);
        }
        // A vast log density would swallow the logarithm of the distance, so differences come first.
        let slope = |a: (f64, f64), b: (f64, f64)| 1.0 + (a.1 - b.1) / (a.0 - b.0);
        let power = slope(outer, middle);
        Self {
            end,
            origin,
            outward,
            size: exp(outer.1 - log_mass + outer.0),
            power,
            drift: (power - slope(middle, inner)).abs(),
        }
    }

    /// No tail: the support stops at `end`.
    pub fn none(end: f64) -> Self {
        Self { end, origin: end, outward: -1.0, size: 0.0, power: f64::NAN, drift: f64::NAN }
    }

    /// ∫ ((x - centre) / scale)^order over the tail.
    pub fn moment(&self, order: i32, centre: f64, scale: f64) -> Result<Estimate, NoIntegral> {
        let size = (0..order).fold(self.size, |size, _| size * (self.end - centre) / scale);
        let decay = if self.outward > 0.0 { -self.power - f64::from(order) } else { self.power };
        if decay <= NO_DECAY && self.drift < STEADY_DRIFT {
            Err(NoIntegral::Infinite)
        } else if decay > DRIFT_MARGIN * self.drift && size.is_finite() {
            let value = size / decay;
            Ok(Estimate { value, error: value.abs() * self.drift * (1.0 + decay) / (decay * decay) })
        } else if size.abs() < NEGLIGIBLE {
            Ok(Estimate { value: 0.0, error: size.abs() })
        } else if order == 0 && size > HEAVY && (decay < 0.0 || decay.is_nan()) {
            Err(NoIntegral::Infinite)
        } else {
            Err(NoIntegral::Unknown)
        }
    }

    /// The share of the tail's mass that lies beyond `x`, which is in the tail.
    pub fn share_beyond(&self, x: f64) -> f64 {
        let share = exp(self.power * ln((x - self.origin) / (self.end - self.origin)));
        if share <= 1.0 { share } else { 0.0 }
    }

    pub fn density(&self, x: f64) -> f64 {
        let share = self.share_beyond(x);
        if share > 0.0 { self.size * share / (x - self.origin).abs() } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inverse_cube_has_a_mass_and_a_mean_but_no_variance() {
        let mut integrand = Integrand { low: 1.0, high: f64::INFINITY, log_density: &mut |x| -3.0 * ln(x) };
        let tail = Tail::measure(&mut integrand, 1000.0, f64::INFINITY, 0.0, 0.0);
        // Beyond D, ∫ x⁻³ = 1 / 2D² and ∫ x⁻² = 1 / D.
        assert!((tail.moment(0, 0.0, 1.0).unwrap().value / 5e-7 - 1.0).abs() < 1e-12);
        assert!((tail.moment(1, 0.0, 1.0).unwrap().value / 1e-3 - 1.0).abs() < 1e-12);
        assert_eq!(tail.moment(2, 0.0, 1.0), Err(NoIntegral::Infinite));
        assert!((tail.share_beyond(2000.0) - 0.25).abs() < 1e-12);
    }

    #[test]
    fn an_inverse_root_has_a_finite_mass_at_its_edge() {
        let mut integrand = Integrand { low: 0.0, high: 1.0, log_density: &mut |x| -0.5 * ln(x) };
        let tail = Tail::measure(&mut integrand, 1e-8, 0.0, 0.25, 0.0);
        // Below D, ∫ 1 / √x = 2 √D.
        assert!((tail.moment(0, 0.0, 1.0).unwrap().value / 2e-4 - 1.0).abs() < 1e-12);
    }
}
