//! A density on one interval, as the polynomial through its values at Chebyshev points.

use std::f64::consts::PI;
use std::sync::LazyLock;

use crate::math;

const DEGREE: usize = 12;
pub const POINTS: usize = DEGREE + 1;

struct Basis {
    /// From -1 to 1.
    nodes: [f64; POINTS],
    /// Row k turns values into the coefficient of the polynomial Tₖ.
    transform: [[f64; POINTS]; POINTS],
    /// Clenshaw-Curtis weights, which sum to 1.
    weights: [f64; POINTS],
}

static BASIS: LazyLock<Basis> = LazyLock::new(|| {
    let angle = |point: usize| PI * (DEGREE - point) as f64 / DEGREE as f64;
    let halved_at_ends = |index: usize| if index.is_multiple_of(DEGREE) { 0.5 } else { 1.0 };
    let transform: [[f64; POINTS]; POINTS] = std::array::from_fn(|order| {
        std::array::from_fn(|point| {
            2.0 / DEGREE as f64 * halved_at_ends(order) * halved_at_ends(point) * math::cos(order as f64 * angle(point))
        })
    });
    let weight = |point: usize| {
        (0..POINTS).step_by(2).map(|order| transform[order][point] / (1.0 - (order * order) as f64)).sum()
    };
    Basis {
        nodes: std::array::from_fn(|point| math::cos(angle(point))),
        transform,
        weights: std::array::from_fn(weight),
    }
});

/// The points of the interval at which a panel needs the density, ends included.
pub fn nodes(low: f64, high: f64) -> [f64; POINTS] {
    let mut nodes = BASIS.nodes.map(|node| low + (high - low) * (1.0 + node) / 2.0);
    nodes[DEGREE] = high;
    nodes
}

/// Σ cₖ Tₖ(t), by Clenshaw's recurrence.
fn series(coefficients: &[f64], t: f64) -> f64 {
    let (last, before) =
        coefficients[1..].iter().rev().fold((0.0, 0.0), |(last, before), c| (c + 2.0 * t * last - before, last));
    coefficients[0] + t * last - before
}

#[derive(Clone, Debug)]
pub struct Panel {
    pub low: f64,
    pub high: f64,
    pub values: [f64; POINTS],
    pub(super) coefficients: [f64; POINTS],
    /// The series for the mass from `low` on.
    pub(super) integral: [f64; POINTS + 1],
    pub mass: f64,
    /// How far off the mass may be.
    pub error: f64,
    /// Whether the density jumps here, or is zero throughout.
    pub is_break: bool,
}

impl Panel {
    pub fn new(low: f64, high: f64, values: [f64; POINTS]) -> Self {
        let dot = |row: &[f64; POINTS]| row.iter().zip(&values).map(|(a, b)| a * b).sum::<f64>();
        let coefficients: [f64; POINTS] = std::array::from_fn(|order| dot(&BASIS.transform[order]));
        let width = high - low;
        let coefficient = |order: usize| coefficients.get(order).map_or(0.0, |c| if order == 0 { 2.0 * c } else { *c });
        let mut integral = [0.0; POINTS + 1];
        for (order, term) in integral.iter_mut().enumerate().skip(1) {
            *term = width * (coefficient(order - 1) - coefficient(order + 1)) / (4 * order) as f64;
        }
        integral[0] = -series(&integral, -1.0);
        let error = width * (coefficients[DEGREE].abs() + coefficients[DEGREE - 1].abs());
        Self { low, high, values, coefficients, integral, mass: width * dot(&BASIS.weights), error, is_break: false }
    }

    fn local(&self, x: f64) -> f64 {
        ((x - self.low) - (self.high - x)) / (self.high - self.low)
    }

    pub fn density(&self, x: f64) -> f64 {
        series(&self.coefficients, self.local(x)).max(0.0)
    }

    pub fn mass_below(&self, x: f64) -> f64 {
        series(&self.integral, self.local(x)).min(self.mass).max(0.0)
    }

    /// Points, and the mass that each stands for in an integral.
    pub fn masses(&self) -> impl Iterator<Item = (f64, f64)> {
        let masses =
            self.values.into_iter().zip(BASIS.weights).map(|(value, weight)| value * weight * (self.high - self.low));
        nodes(self.low, self.high).into_iter().zip(masses)
    }
}
