//! How much of a law a panel shows, across and up. The constants are choices of appearance.

use super::extent;
use crate::figure::model::Point;

/// The probabilities that may be left out at each end, in order of preference.
const TAILS: [f64; 4] = [0.0005, 0.002, 0.005, 0.01];
/// What is left out at each end if the tails are too heavy for any of those.
const HEAVY_TAIL: f64 = 0.025;
/// The body of a law is what lies between tails of this probability.
const BESIDE_BODY: f64 = 0.1;
/// The body keeps at least a fifth of the axis.
const WIDEST_IN_BODIES: f64 = 5.0;
/// This many whole numbers are shown even around a body of one value, which has no width.
const WHOLE_NUMBERS_THAT_FIT: f64 = 30.0;

/// The share of a curve's width, beside an end of the support, in which a pole is looked for.
const NEAR_END: f64 = 0.01;
/// A curve that is this many times as high there as anywhere else is taken to have a pole.
const POLE_RATIO: f64 = 1.5;

/// Nearly all of a law, but not so much of a heavy tail that the body is squeezed to a spike.
pub fn bulk(quantile: impl Fn(f64) -> f64, integer: bool) -> [f64; 2] {
    let between = |tail: f64| [quantile(tail), quantile(1.0 - tail)];
    let [low, high] = between(BESIDE_BODY);
    let always_fits = if integer { WHOLE_NUMBERS_THAT_FIT } else { 0.0 };
    let compact = |range: &[f64; 2]| range[1] - range[0] <= (WIDEST_IN_BODIES * (high - low)).max(always_fits);
    TAILS.into_iter().map(between).find(compact).unwrap_or_else(|| between(HEAVY_TAIL))
}

/// The top of an axis from zero that shows a density's curve. Where the density is infinite at an end of the support
/// the curve runs off the top, or nothing else could be seen.
pub fn peak(curve: &[Point], support: [f64; 2]) -> f64 {
    let [from, to] = extent(curve.iter().map(|point| point[0]));
    let inner = |point: &&Point| support.iter().all(|end| (point[0] - end).abs() > NEAR_END * (to - from));
    let highest = extent(curve.iter().map(|point| point[1]).chain([0.0]))[1];
    let highest_inside = extent(curve.iter().filter(inner).map(|point| point[1]))[1];
    if highest_inside > 0.0 && highest > POLE_RATIO * highest_inside { highest_inside } else { highest }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::data::curve;
    use crate::math::tan;

    #[test]
    fn a_heavy_tail_is_cut_sooner_than_a_light_one() {
        assert_eq!(bulk(|p| p, false), [0.0005, 0.9995]);
        let [low, high] = bulk(|p| tan(std::f64::consts::PI * (p - 0.5)), false);
        assert_eq!(bulk(|p| if p < 0.99 { 0.0 } else { 3.0 }, true), [0.0, 3.0]);
        assert!((high - 12.706).abs() < 1e-3 && (low + high).abs() < 1e-9);
    }

    #[test]
    fn only_a_pole_runs_off_the_top() {
        assert_eq!(peak(&curve(|x| 2.0 - x, [0.0, 1.0], 101, &[]), [0.0, 1.0]), 2.0);
        assert!(peak(&curve(|x| 0.5 / x.sqrt(), [0.0, 1.0], 101, &[1e-12]), [0.0, 1.0]) < 5.0);
    }
}
