//! A costly log density, read from polynomials that are fitted wherever it is asked for.
//!
//! The kernel needs log p at a great many candidates, and a likelihood over many rows makes each one slow. So the first
//! request within a piece fits a Chebyshev polynomial to log p there. If its last coefficients are not small, the piece
//! is split in two and the half that is needed is fitted in turn. Where no polynomial fits, log p is evaluated
//! directly.

use std::sync::OnceLock;

use super::chebyshev::{self, Series};
use super::marginal::Marginal;
use crate::math;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// The most times that a piece is split.
const DEEPEST: usize = 12;
/// A piece is short if this many would fit in the interquartile range.
const SHORT_PIECES: f64 = 8.0;
/// The error allowed in log p on a short piece near the peak.
const SHORT_TOLERANCE: f64 = 1e-5;
/// The same on any other piece.
const TOLERANCE: f64 = 1e-8;
/// The relative rounding error of a log density that is a long sum.
const LOG_ROUNDING: f64 = 64.0 * f64::EPSILON;

/// A piece depends on its place alone, so the order in which threads ask changes no value.
#[derive(Debug)]
pub struct Interpolant {
    /// The target's panels, which already part its features.
    pieces: Vec<Piece>,
    centre: f64,
    scale: f64,
    /// The log density at the centre.
    level: f64,
}

#[derive(Debug)]
struct Piece {
    low: f64,
    high: f64,
    fit: OnceLock<Fit>,
}

#[derive(Debug)]
enum Fit {
    Smooth(Series),
    Halves(Box<[Piece; 2]>),
    Direct,
}

impl Piece {
    fn new(low: f64, high: f64) -> Self {
        Self { low, high, fit: OnceLock::new() }
    }
}

impl Interpolant {
    pub fn new(law: &Marginal) -> Self {
        let pieces = law.panels().iter().map(|panel| Piece::new(panel.low, panel.high)).collect();
        let scale = law.interquartile_range();
        Self { pieces, centre: law.quantile(0.5), scale, level: law.log_normaliser - math::ln(scale) }
    }

    /// The value of `log_density` at `x`.
    pub fn at(&self, x: f64, mut log_density: impl FnMut(f64) -> f64) -> f64 {
        let index = self.pieces.partition_point(|piece| piece.high < x);
        let mut place = self.pieces.get(index).filter(|piece| piece.low <= x).map(|piece| (piece, 0));
        while let Some((piece, depth)) = place {
            place = match piece.fit.get_or_init(|| self.fit(piece, depth, &mut log_density)) {
                Fit::Smooth(series) => return series.at(x),
                Fit::Halves(halves) => Some((&halves[usize::from(x > halves[0].high)], depth + 1)),
                Fit::Direct => None,
            };
        }
        log_density(x)
    }

    fn fit(&self, &Piece { low, high, .. }: &Piece, depth: usize, log_density: impl FnMut(f64) -> f64) -> Fit {
        let logs = chebyshev::nodes(low, high).map(log_density);
        let series = Series::through(low, high, &logs);
        // Far below the peak, only the leading digits of a difference decide anything.
        let drop = logs.iter().map(|log| (self.level - log).max(1.0)).fold(f64::INFINITY, f64::min);
        // A likelihood with a kink at each datum never gets smooth, but the kinks are slight.
        let allowed = if high - low < self.scale / SHORT_PIECES { SHORT_TOLERANCE } else { TOLERANCE };
        // Halving the logarithm of the distance crosses a vast piece in a few steps.
        let stretch = |x: f64| math::log1p((x - self.centre).abs() / self.scale).copysign(x - self.centre);
        let halfway = stretch(low).midpoint(stretch(high));
        let middle = self.centre + self.scale * math::expm1(halfway.abs()).copysign(halfway);
        if series.truncation_error() < allowed * drop + LOG_ROUNDING * self.level.abs() {
            Fit::Smooth(series)
        } else if depth < DEEPEST && low < middle && middle < high {
            Fit::Halves(Box::new([Piece::new(low, middle), Piece::new(middle, high)]))
        } else {
            Fit::Direct
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::target::adaptive::PiecewiseDensity;
    use crate::exact::target::integrand::{Effort, Integrand};

    #[test]
    fn a_smooth_log_density_is_matched_with_few_evaluations() {
        let log_density = |x: f64| 3.0 * math::ln(x) - x;
        let mut integrand = Integrand { low: 0.0, high: f64::INFINITY, log_density: &mut { log_density } };
        let density = PiecewiseDensity::new(&mut integrand, &[], &[], Effort::full(1)).unwrap();
        let interpolant = Interpolant::new(&Marginal::from_panels(density).unwrap());
        let mut evaluations = 0;
        for x in (2_000..6_000).map(|step| f64::from(step) / 1_000.0) {
            let found = interpolant.at(x, |x| {
                evaluations += 1;
                log_density(x)
            });
            assert!((found - log_density(x)).abs() < TOLERANCE, "at {x}");
        }
        assert!(evaluations < 400, "{evaluations} evaluations for 4,000 points");
    }
}
