//! The bandwidth of a normal kernel, by the direct plug-in rule (Wand and Jones, 1995, section 3.6). A rule of thumb
//! from the spread alone would flatten a target with two modes.
//!
//! For n draws from a density f, the bandwidth of least asymptotic mean integrated squared error is
//! h = (1 / (2 √π ψ₄ n))^(1/5), where ψᵣ = ∫ f⁽ʳ⁾ f. Each ψᵣ is itself estimated with a kernel, whose bandwidth
//! g = (−2 φ⁽ʳ⁾(0) / (ψᵣ₊₂ n))^(1/(r + 3)) needs the next. The chain is started from the ψ that a normal law has.

use std::f64::consts::{PI, SQRT_2};

use crate::math::{exp, pow, square};

/// The order of the ψ that is taken from a normal law. Those of orders 8, 6 and 4 are then estimated from the draws.
const HIGHEST_ORDER: u32 = 10;
/// The kernel's derivatives are cut off at this many bandwidths. They die away more slowly than the kernel does.
const DERIVATIVE_REACH: f64 = 8.0;
/// The grid is at least this many bandwidths wide, so that a few draws are not smoothed flat.
const LEAST_BANDWIDTHS_IN_GRID: f64 = 8.0;

/// The bandwidth for `size` independent draws with these `shares` in the cells of a grid. `spread` is a standard
/// deviation for them. Both it and the result are in cells, and the result is at least one.
pub fn plug_in_bandwidth(shares: &[f64], spread: f64, size: f64) -> f64 {
    let limit = |bandwidth: f64| bandwidth.max(1.0).min(shares.len() as f64 / LEAST_BANDWIDTHS_IN_GRID);
    // The share of the pairs of draws in which the second is `lag` cells after the first.
    let pairs: Vec<f64> =
        (0..shares.len()).map(|lag| shares.iter().zip(&shares[lag..]).map(|(a, b)| a * b).sum()).collect();
    let estimate_psi = |order: u32, g: f64| {
        let term = |(lag, weight): (usize, &f64)| weight * normal_derivative(order, lag as f64 / g);
        let one_side: f64 = pairs.iter().enumerate().take((DERIVATIVE_REACH * g) as usize).skip(1).map(term).sum();
        (term((0, &pairs[0])) + 2.0 * one_side) / pow(g, f64::from(order + 1))
    };
    let mut psi = normal_derivative(HIGHEST_ORDER, 0.0) / pow(SQRT_2 * spread, f64::from(HIGHEST_ORDER + 1));
    for order in (4..HIGHEST_ORDER).step_by(2).rev() {
        let g = pow(-2.0 * normal_derivative(order, 0.0) / (psi * size), 1.0 / f64::from(order + 3));
        psi = estimate_psi(order, limit(g));
    }
    // ∫ φ² = 1 / (2 √π).
    let roughness = square(normal_density(0.0)) * PI.sqrt();
    limit(pow(roughness / (psi * size), 1.0 / 5.0))
}

pub fn normal_density(z: f64) -> f64 {
    exp(-0.5 * z * z) / (2.0 * PI).sqrt()
}

/// An even derivative of the normal density, by the recurrence of the Hermite polynomials.
fn normal_derivative(order: u32, z: f64) -> f64 {
    let (hermite, _) = (0..order).fold((1.0, 0.0), |(last, before), k| (z * last - f64::from(k) * before, last));
    hermite * normal_density(z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_normal_law_gets_its_known_bandwidth() {
        let (sd, size) = (80.0, 1e8);
        let shares: Vec<f64> = (-512..512).map(|cell| normal_density(f64::from(cell) / sd) / sd).collect();
        let best = sd * pow(4.0 / (3.0 * size), 0.2);
        // The estimate of ψ₄ is that of the law widened by g, about 7 cells here, which adds (g / sd)² / 4 = 0.2%.
        assert!((plug_in_bandwidth(&shares, sd, size) / best - 1.0).abs() < 0.005);
    }

    #[test]
    fn the_fourth_derivative_has_its_closed_form() {
        let z = 1.5;
        assert_eq!(normal_derivative(4, z), (z * z * z * z - 6.0 * z * z + 3.0) * normal_density(z));
    }
}
