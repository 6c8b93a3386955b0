//! Sums a density on the whole numbers.
//!
//! A short support is summed in full. On a long or unbounded one, the search finds the run of states that holds the
//! mass, and that run is summed. The rest of the sum is taken as the integral of a power-law tail.

use super::integrand::{Effort, Failure, Integrand};
use super::marginal::Marginal;
use super::search::Search;
use super::tail::{NoIntegral, Tail};
use crate::math::{self, exp, ln};

// Each value below is an allowance with no derivation, unless its comment gives one.

/// A round number below 2⁵³, beyond which floats skip whole numbers.
const FURTHEST: f64 = 1e15;
/// A bounded support may spend this multiple of the budget.
const BOUNDED_BUDGET_FACTOR: f64 = 10.0;
/// A support is summed without a search if it has fewer states than the budget divided by this.
const SEARCH_SHARE: f64 = 8.0;
/// A state is weighted by this power of its distance, which is one more than the variance needs.
const DISTANCE_POWER: f64 = 3.0;
/// A weighted state is left out if its log mass lies this far below the total. e⁻⁴⁵ is about 3 × 10⁻²⁰.
const NEGLIGIBLE_DEPTH: f64 = 45.0;

/// The law on the whole numbers from `low` to `high` with this log density.
pub fn sum(
    log_density: &mut dyn FnMut(f64) -> f64,
    low: f64,
    high: f64,
    anchors: &[f64],
    effort: Effort,
) -> Result<Marginal, Failure> {
    // A bounded support has no tail to take as an integral, so more of it must be summed.
    let most = effort.budget as f64 * if (high - low).is_finite() { BOUNDED_BUDGET_FACTOR } else { 1.0 };
    let mut rounded = |x: f64| log_density(x.round().clamp(low, high));
    let mut integrand = Integrand { low: low - 0.5, high: high + 0.5, log_density: &mut rounded };
    let (mut first, mut last) = (low, high);
    let mut far = None;
    if high - low > effort.budget as f64 / SEARCH_SHARE {
        let search = Search::new(&mut integrand, anchors, effort).map_err(|failure| match failure {
            Failure::Undefined(x, value) => Failure::Undefined(x.round().clamp(low, high) + 0.0, value),
            other => other,
        })?;
        let log_moment_weight =
            |x: f64| DISTANCE_POWER * ln(1.0 + (x - search.centre).abs() / search.scale) + ln(search.scale.max(1.0));
        let matters = |point: &(f64, f64)| point.1 + log_moment_weight(point.0) > search.log_mass - NEGLIGIBLE_DEPTH;
        let points = &search.points;
        let from = points.iter().position(matters).unwrap_or(0).saturating_sub(1);
        let to = (points.iter().rposition(matters).unwrap_or(0) + 1).min(points.len() - 1);
        first = (points[from].0.max(search.centre - most / 2.0) - 1.0).floor().max(low);
        last = (points[to].0.min(search.centre + most / 2.0) + 1.0).ceil().min(high);
        let tails = [(points[0].0, low), (points[points.len() - 1].0, high)].map(|(end, edge)| {
            if edge.is_finite() {
                Tail::none(end)
            } else {
                Tail::measure(&mut integrand, end, edge, search.centre, search.log_mass)
            }
        });
        if let Some(side) =
            tails.iter().position(|tail| tail.moment(0, search.centre, search.scale) == Err(NoIntegral::Infinite))
        {
            return Err(integrand.divergence(tails[side].end, [low, high][side]));
        }
        // Past the summed states the density must only fall, or a second mode would be lost.
        let rises = |pair: &[(f64, f64)]| {
            (pair[0].0 > last && pair[1].1 > pair[0].1 && matters(&pair[1]))
                || (pair[1].0 < first && pair[0].1 > pair[1].1 && matters(&pair[0]))
        };
        if points.windows(2).any(rises) || first.abs().max(last.abs()) > FURTHEST {
            return Err(Failure::Unresolved);
        }
        far = Some(tails);
    }
    let mut logs = Vec::new();
    for state in (0..=(last - first) as usize).map(|offset| first + offset as f64) {
        let value = (integrand.log_density)(state);
        logs.push(Some(value).filter(|value| *value < f64::INFINITY).ok_or(Failure::Undefined(state, value))?);
    }
    let log_mass = Some(math::log_sum_exp(&logs)).filter(|mass| mass.is_finite()).ok_or(Failure::Empty)?;
    let masses: Vec<f64> = logs.iter().map(|log| exp(log - log_mass)).collect();
    let mode = first + logs.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |top| top.0) as f64;
    let tails = [(first, low, -1.0), (last, high, 1.0)].map(|(end, edge, side)| {
        if end == edge {
            Tail::none(end)
        } else {
            Tail::measure(&mut integrand, end, side * f64::INFINITY, mode, log_mass)
        }
    });
    let mut marginal = Marginal::on_lattice(first, masses, tails, log_mass)?;
    // Rounding blurs the power of a near tail; whether a moment exists is read far out.
    far.iter().flatten().for_each(|tail| marginal.withdraw_infinite_moments(tail));
    Ok(marginal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_geometric_series_has_its_sum_and_moments() {
        let law = sum(&mut |k| k * ln(0.75), 0.0, f64::INFINITY, &[], Effort::full(1)).unwrap();
        assert!((exp(law.log_normaliser) - 4.0).abs() < 1e-12);
        assert!((law.cdf(1.0) - 7.0 / 16.0).abs() < 1e-12);
        assert!((law.mean.unwrap().value - 3.0).abs() < 1e-12);
        assert!((law.sd.unwrap().value - 12.0_f64.sqrt()).abs() < 1e-12);
    }

    #[test]
    fn the_inverse_squares_have_a_sum_but_no_mean() {
        let law = sum(&mut |k| -2.0 * ln(k), 1.0, f64::INFINITY, &[], Effort::full(1)).unwrap();
        assert!((law.log_normaliser - ln(math::square(std::f64::consts::PI) / 6.0)).abs() <= law.error);
        assert!(law.error < 1e-8);
        assert!(law.mean.unwrap_err().contains("too heavy"));
    }
}
