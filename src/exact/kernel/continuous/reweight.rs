//! Successive guesses at the law of a wrong sampler, each a smooth multiple of the target.
//!
//! A solve gives the ratio h of the chain's law to the last guess, at the nodes. The next guess is the last times h.
//! Between nodes, log(guess / target) is a cubic Hermite spline whose slopes keep it from overshooting. Beyond the
//! trusted nodes, h is continued as a power of the last guess's tail mass.

use super::mesh::Mesh;
use crate::exact::target::Marginal;
use crate::math::ln;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// The mesh's ends turn moves back, which bends the law near them. A guess trusts nodes within this score.
pub const TRUSTED_SCORE: f64 = 5.2;
/// A tail is continued by the trend from this score to the last trusted node.
const TREND_SCORE: f64 = 4.2;
/// The heaviest continuation allowed, as a power of the last guess's tail mass. At -1 there is no law.
const HEAVIEST_POWER: f64 = -0.9;
/// A power is measured only if the log of the tail mass falls by this much along the trend. Otherwise h is continued as
/// a constant.
const LEAST_FALL: f64 = 0.5;

/// The target, or a guess at the law built on earlier guesses.
#[derive(Clone, Debug, Default)]
pub struct Weight(Vec<Guess>);

#[derive(Clone, Debug)]
struct Guess {
    /// Places, log(guess / target), and its slope.
    knots: Vec<(f64, f64, f64)>,
    ends: [Continuation; 2],
}

/// Beyond its last knot, a guess is the one before it times a power of that one's tail mass.
#[derive(Clone, Copy, Debug)]
struct Continuation {
    origin: f64,
    log_size: f64,
    log_ratio: f64,
    power: f64,
}

/// Density times distance, which falls off as the mass of a tail does.
fn log_size(log_weight: f64, x: f64, origin: f64) -> f64 {
    log_weight + ln((x - origin).abs())
}

fn apply(guesses: &[Guess], x: f64, log_density: f64) -> f64 {
    let Some((Guess { knots, ends }, earlier)) = guesses.split_last() else { return log_density };
    let index = knots.partition_point(|knot| knot.0 < x);
    if log_density == f64::NEG_INFINITY {
        return log_density;
    } else if index == 0 || index == knots.len() {
        let (end, before) = (ends[index.min(1)], apply(earlier, x, log_density));
        return before + end.log_ratio + end.power * (log_size(before, x, end.origin) - end.log_size);
    }
    // The cubic with the given values and slopes at the two knots around x.
    let ((low, start, first_slope), (high, finish, last_slope)) = (knots[index - 1], knots[index]);
    let (width, rise) = (high - low, finish - start);
    let t = (x - low) / width;
    log_density
        + start
        + t * rise
        + t * (1.0 - t) * ((1.0 - t) * (first_slope * width - rise) - t * (last_slope * width - rise))
}

impl Weight {
    /// The log weight at `x`, given the target's log density there.
    #[inline]
    pub fn apply(&self, x: f64, log_density: f64) -> f64 {
        if self.0.is_empty() { log_density } else { apply(&self.0, x, log_density) }
    }

    /// Where the weight is less than smooth.
    pub fn knots(&self) -> impl Iterator<Item = f64> {
        self.0.last().into_iter().flat_map(|guess| guess.knots.iter().map(|knot| knot.0))
    }

    /// This weight times `ratio`, which is given at the nodes of a mesh on `law`, the weight's own law.
    pub fn multiplied_by(
        &self,
        ratio: &[f64],
        mesh: &Mesh,
        law: &Marginal,
        edges: [f64; 2],
        log_density: &mut dyn FnMut(f64) -> f64,
    ) -> Option<Self> {
        struct Node {
            x: f64,
            score: f64,
            log_weight: f64,
            log_ratio: f64,
            log_total: f64,
        }
        let nodes = mesh.nodes.iter().zip(ratio).map(|(&x, &h)| {
            let log_density = log_density(x);
            let log_weight = self.apply(x, log_density);
            Node {
                x,
                score: law.normal_score(x),
                log_weight,
                log_ratio: ln(h),
                log_total: log_weight - log_density + ln(h),
            }
        });
        let mut nodes: Vec<Node> =
            nodes.filter(|node| node.score.abs() < TRUSTED_SCORE && node.log_total.is_finite()).collect();
        nodes.dedup_by_key(|node| node.x);
        let median = law.quantile(0.5);
        let mut ends = Vec::new();
        for (end, edge) in [nodes.first()?, nodes.last()?].into_iter().zip(edges) {
            let origin = if edge.is_finite() && (edge - end.x).abs() < (median - end.x).abs() { edge } else { median };
            let trend = end.score * TREND_SCORE / TRUSTED_SCORE;
            let inner = nodes.iter().min_by(|a, b| (a.score - trend).abs().total_cmp(&(b.score - trend).abs()))?;
            let size = log_size(end.log_weight, end.x, origin);
            let fall = size - log_size(inner.log_weight, inner.x, origin);
            let power =
                if fall < -LEAST_FALL { ((end.log_ratio - inner.log_ratio) / fall).max(HEAVIEST_POWER) } else { 0.0 };
            ends.push(Continuation { origin, log_size: size, log_ratio: end.log_ratio, power });
        }
        // The harmonic mean of neighbouring slopes never overshoots, even beside a jump (Fritsch and Butland 1984).
        let secant = |index: usize| {
            Some((nodes.get(index.checked_add(1)?)?, &nodes[index]))
                .map(|(b, a)| (b.x - a.x, (b.log_total - a.log_total) / (b.x - a.x)))
        };
        let knots = nodes.iter().enumerate().map(|(index, node)| {
            let slope = match (secant(index.wrapping_sub(1)), secant(index)) {
                (Some((before, left)), Some((after, right))) if left * right > 0.0 => {
                    3.0 * (before + after) / ((before + 2.0 * after) / left + (2.0 * before + after) / right)
                }
                (Some((_, only)), None) | (None, Some((_, only))) => only,
                _ => 0.0,
            };
            (node.x, node.log_total, slope)
        });
        let mut guesses = self.0.clone();
        guesses.push(Guess { knots: knots.collect(), ends: [ends[0], ends[1]] });
        Some(Self(guesses))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::kernel::continuous::mesh::ArcLength;
    use crate::exact::kernel::fixtures::on_standard_normal;

    #[test]
    fn an_exponential_tilt_is_recovered_between_the_nodes() {
        let (_, law) = on_standard_normal("normal(x, sd = 1)", "hastings");
        let mesh = ArcLength::new(&law).mesh(48).unwrap();
        let ratio: Vec<f64> = mesh.nodes.iter().map(|&x| crate::math::exp(x / 2.0)).collect();
        let log_p = |x: f64| -x * x / 2.0;
        let edges = [f64::NEG_INFINITY, f64::INFINITY];
        let weight = Weight::default().multiplied_by(&ratio, &mesh, &law, edges, &mut { log_p }).unwrap();
        // The log ratio is a straight line, which the spline holds exactly.
        for x in [-4.0, -0.123, 2.5] {
            assert!((weight.apply(x, log_p(x)) - (log_p(x) + x / 2.0)).abs() < 1e-12, "at {x}");
        }
    }
}
