//! A function on one interval, as the polynomial through its values at Chebyshev points.
//!
//! The interval is mapped to [-1, 1]. With the points tⱼ = -cos(πj / n) for j = 0, …, n, the polynomial is Σ cₖ Tₖ(t),
//! where Tₖ(cos θ) = cos kθ and cₖ = (2 / n) Σⱼ f(tⱼ) Tₖ(tⱼ). The first and last terms of that sum are halved, and so
//! are c₀ and cₙ. For a smooth function the cₖ fall fast, so the last two show the error. Integrating the polynomial
//! term by term is Clenshaw-Curtis quadrature.

use std::f64::consts::PI;
use std::sync::LazyLock;

use crate::math;

/// A choice with no derivation. It is even, so that the middle of the interval is a node at which to split it.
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

/// The points of the interval at which a series needs its function, ends included.
pub fn nodes(low: f64, high: f64) -> [f64; POINTS] {
    let mut nodes = BASIS.nodes.map(|node| low + (high - low) * (1.0 + node) / 2.0);
    nodes[DEGREE] = high;
    nodes
}

/// Each node's share in the mean of a function over the interval.
pub fn weights() -> [f64; POINTS] {
    BASIS.weights
}

/// Σ cₖ Tₖ(t), by Clenshaw's recurrence.
fn sum(coefficients: &[f64], t: f64) -> f64 {
    let (last, before) =
        coefficients[1..].iter().rev().fold((0.0, 0.0), |(last, before), c| (c + 2.0 * t * last - before, last));
    coefficients[0] + t * last - before
}

#[derive(Clone, Copy, Debug)]
pub struct Series<const TERMS: usize = POINTS> {
    pub low: f64,
    pub high: f64,
    coefficients: [f64; TERMS],
}

impl<const TERMS: usize> Series<TERMS> {
    pub fn at(&self, x: f64) -> f64 {
        sum(&self.coefficients, ((x - self.low) - (self.high - x)) / (self.high - self.low))
    }
}

impl Series {
    /// `values` are at the interval's [`nodes`].
    pub fn through(low: f64, high: f64, values: &[f64; POINTS]) -> Self {
        // A large constant part would leak into every coefficient by rounding.
        let level = values[DEGREE / 2];
        let mut coefficients: [f64; POINTS] =
            BASIS.transform.map(|row| row.iter().zip(values).map(|(factor, value)| factor * (value - level)).sum());
        coefficients[0] += level;
        Self { low, high, coefficients }
    }

    /// The size of the last terms, which stands for the error. It is NaN if a value was not finite.
    pub fn truncation_error(&self) -> f64 {
        self.coefficients[DEGREE].abs() + self.coefficients[DEGREE - 1].abs()
    }

    /// The integral from `low` on. On [-1, 1] its coefficient k is (cₖ₋₁ - cₖ₊₁) / 2k, with c₀ doubled.
    pub fn integral(&self) -> Series<{ POINTS + 1 }> {
        let Self { low, high, .. } = *self;
        let own = |order: usize| self.coefficients.get(order).map_or(0.0, |c| if order == 0 { 2.0 * c } else { *c });
        let mut coefficients = [0.0; POINTS + 1];
        for (order, term) in coefficients.iter_mut().enumerate().skip(1) {
            *term = (high - low) * (own(order - 1) - own(order + 1)) / (4 * order) as f64;
        }
        coefficients[0] = -sum(&coefficients, -1.0);
        Series { low, high, coefficients }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_and_its_integral_are_matched_between_the_nodes() {
        let series = Series::through(1.0, 2.0, &nodes(1.0, 2.0).map(math::exp));
        for x in [1.0, 1.234, 1.9, 2.0] {
            assert!((series.at(x) - math::exp(x)).abs() < 1e-13);
            assert!((series.integral().at(x) - (math::exp(x) - math::exp(1.0))).abs() < 1e-13);
        }
        assert!(series.truncation_error() < 1e-12);
    }

    #[test]
    fn the_weights_integrate_every_power_up_to_the_degree() {
        for power in (0..=DEGREE).map(|power| power as f64) {
            let mean: f64 =
                nodes(0.0, 1.0).iter().zip(weights()).map(|(&x, weight)| weight * math::pow(x, power)).sum();
            assert!((mean - 1.0 / (power + 1.0)).abs() < 1e-14, "x^{power}");
        }
    }

    #[test]
    fn a_kink_shows_in_the_last_coefficients() {
        // In the series of |t|, the coefficient of T₁₂ is 4 / 143π = 0.009 in size.
        assert!(Series::through(-1.0, 1.0, &nodes(-1.0, 1.0).map(f64::abs)).truncation_error() > 0.008);
    }
}
