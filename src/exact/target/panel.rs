//! A density on one interval, as a polynomial.

use super::chebyshev::{self, POINTS, Series};

#[derive(Clone, Debug)]
pub struct Panel {
    pub low: f64,
    pub high: f64,
    pub values: [f64; POINTS],
    density: Series,
    integral: Series<{ POINTS + 1 }>,
    pub mass: f64,
    /// How far off the mass may be.
    pub error: f64,
    /// Whether the density jumps here, or is zero throughout.
    pub is_break: bool,
    /// The interval at whose nodes the density was evaluated: the panel's own, or one that holds it.
    pub source: [f64; 2],
}

impl Panel {
    pub fn new(low: f64, high: f64, values: [f64; POINTS]) -> Self {
        let density = Series::through(low, high, &values);
        let mean: f64 = chebyshev::weights().iter().zip(&values).map(|(weight, value)| weight * value).sum();
        let (mass, error) = ((high - low) * mean, (high - low) * density.truncation_error());
        let integral = density.integral();
        Self { low, high, values, density, integral, mass, error, is_break: false, source: [low, high] }
    }

    pub fn density(&self, x: f64) -> f64 {
        self.density.at(x).max(0.0)
    }

    pub fn mass_below(&self, x: f64) -> f64 {
        self.integral.at(x).min(self.mass).max(0.0)
    }

    pub fn nodes(&self) -> [f64; POINTS] {
        chebyshev::nodes(self.low, self.high)
    }

    /// Points, and the mass that each stands for in an integral.
    pub fn masses(&self) -> impl Iterator<Item = (f64, f64)> {
        let width = self.high - self.low;
        let masses =
            self.values.into_iter().zip(chebyshev::weights()).map(move |(value, weight)| value * weight * width);
        self.nodes().into_iter().zip(masses)
    }
}
