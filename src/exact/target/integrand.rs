//! What is to be integrated, how much effort it may take, and how that can fail.

use crate::math::{self, ln};

// Each value below is an allowance with no derivation, unless its comment gives one.

/// The operations to spend on one integral. Dividing by the density's cost gives the evaluations.
const WORK: usize = 200_000_000;
/// The budget of the costliest density.
const FEWEST_EVALUATIONS: usize = 1_500;
/// The budget of the cheapest.
const MOST_EVALUATIONS: usize = 200_000;
/// With fewer evaluations than this, the settings are rough.
const TIGHT_BUDGET: usize = 10_000;
/// Search points per decade, and the relative error of a panel, on a tight budget.
const ROUGH: (i32, f64) = (2, 1e-7);
/// The same on an ample budget.
const FINE: (i32, f64) = (8, 1e-9);
/// The search spans distances from 10⁻⁶⁰ to 10⁶⁰. The fifth power of either is still a normal float.
const DECADES: i32 = 60;
/// The neighbour of a bad point lies this many floats away.
const NEIGHBOUR_ULPS: f64 = 16.0;
/// It lies at least this far away, since the floats next to zero vanish when squared.
const NEIGHBOUR_OF_ZERO: f64 = 1e-60;
/// The quadrature stops this many floats short of an edge, where the density may be infinite.
const EDGE_ULPS: f64 = 64.0;
/// A mass that still grows at the end of the search is looked at again, further out by these factors.
const FURTHER: [f64; 2] = [1e20, 1e80];
/// If log(density × distance) has fallen by this much there, the integral may exist after all.
const CLEAR_FALL: f64 = 5.0;

/// Why a density has no integral.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// The log density at this point is NaN or +∞.
    Undefined(f64, f64),
    /// The integral grows without bound towards this point.
    Diverges(f64),
    /// The density is zero, or below the effort's floor, wherever it was tried.
    Empty,
    /// The integral may exist, but was not found to a useful accuracy.
    Unresolved,
}

/// A failure in a target of one or two variables.
pub struct PlacedFailure {
    /// The axis that was being integrated.
    pub axis: usize,
    /// The other variable's value, if it was fixed.
    pub other: Option<f64>,
    pub failure: Failure,
}

impl PlacedFailure {
    pub fn on_axis(axis: usize, failure: Failure) -> Self {
        Self { axis, other: None, failure }
    }
}

/// How hard to look.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Search points for each factor of 10 in distance, at everyday scales.
    pub per_decade: i32,
    /// The search spans distances from 10^-`decades` to 10^`decades`.
    pub decades: i32,
    /// The relative error allowed in a panel.
    pub tolerance: f64,
    /// The most evaluations to spend on panels.
    pub budget: usize,
    /// Whether a log density that one polynomial fits is read from that, in place of more evaluations.
    pub interpolates: bool,
    /// A log density that never reaches this is not worth integrating.
    pub floor: f64,
    /// Whether only the mass and the mean are wanted, and not the spread or the shape of the tails.
    pub is_slice: bool,
}

/// A density that handles more numbers than this costs more than reading it from a polynomial.
pub const COSTLY: usize = 200;

impl Effort {
    /// Full effort, with fewer evaluations for a density that costs this many operations.
    pub fn full(cost: usize) -> Self {
        let budget = (WORK / cost.max(1)).clamp(FEWEST_EVALUATIONS, MOST_EVALUATIONS);
        let (per_decade, tolerance) = if budget < TIGHT_BUDGET { ROUGH } else { FINE };
        Self {
            per_decade,
            decades: DECADES,
            tolerance,
            budget,
            interpolates: cost > COSTLY,
            floor: f64::NEG_INFINITY,
            is_slice: false,
        }
    }
}

/// A log density on an open interval.
pub struct Integrand<'a> {
    pub low: f64,
    pub high: f64,
    pub log_density: &'a mut dyn FnMut(f64) -> f64,
}

impl Integrand<'_> {
    /// A single bad point, such as 0 for sin(x)/x, has no mass, so its neighbour stands in.
    pub fn at(&mut self, x: f64) -> f64 {
        let value = (self.log_density)(x);
        if value < f64::INFINITY {
            value
        } else {
            (self.log_density)(x + (NEIGHBOUR_ULPS * math::ulp(x)).max(NEIGHBOUR_OF_ZERO))
        }
    }

    /// The failure when the mass still grows at `end` on its way to `edge`. It may yet level off beyond
    /// the search's range, and then the integral exists but was not found.
    pub fn divergence(&mut self, end: f64, edge: f64) -> Failure {
        let origin = if edge.is_finite() { edge } else { 0.0 };
        let reached = self.at(end);
        let mut log_growth = |x: f64| self.at(x) - reached + ln((x - origin) / (end - origin));
        let further = FURTHER.map(|factor| if edge.is_finite() { edge + (end - edge) / factor } else { end * factor });
        let falls = further.into_iter().any(|x| x != edge && log_growth(x) < -CLEAR_FALL);
        if falls { Failure::Unresolved } else { Failure::Diverges(edge) }
    }

    /// The nearest that the quadrature comes to an end of the interval, or the furthest that it goes.
    pub fn limits(&self, decades: i32) -> (f64, f64) {
        let far = math::pow(10.0, f64::from(decades));
        let limit = |edge: f64, inward: f64, other: f64| match (edge.is_finite(), other.is_finite()) {
            (true, _) => edge + inward * (EDGE_ULPS * math::ulp(edge)).max(((self.high - self.low).min(1.0)) / far),
            (false, true) => -inward * far * other.abs().max(1.0),
            (false, false) => -inward * far,
        };
        (limit(self.low, 1.0, self.high), limit(self.high, -1.0, self.low))
    }
}
