//! Finds roughly where a density's mass lies, at whatever place and scale.
//!
//! The log density is evaluated at distances that grow by a constant factor from zero, from each end of the support and
//! from each anchor. Each local maximum among those points is then climbed. The points give a rough mass, centre and
//! width, in whose units the quadrature sets its tolerances. This is a heuristic: a narrow mode far from every point is
//! missed.

use std::convert::Infallible;

use super::integrand::{Effort, Failure, Integrand};
use crate::math::{self, ln};

/// Beyond the everyday decades, the sparsest search has a point once in this many decades.
const SPARSEST_STRIDE: i32 = 6;
/// Any other search has one once in this many.
const SPARSE_STRIDE: i32 = 2;
/// A climb stops when the peak is below the floor by this many times the precision reached.
const HEADROOM: f64 = 10.0;
/// Each round of a climb seeks the height within this share of its depth below the floor.
const PRECISION_SHARE: f64 = 0.01;
/// And at least this many times more precisely than the round before.
const PRECISION_GAIN: f64 = 10.0;
/// In choosing a fault to report, how much an odd size of x counts beside an odd distance from the centre.
const NEAR_ZERO_PENALTY: f64 = 0.2;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// Distances from 10⁻⁶ to 10⁶ are searched closely. Beyond them whole decades are skipped.
const EVERYDAY_DECADES: i32 = 6;
/// Log densities that differ by less than this count as level.
const FLAT: f64 = 0.1;
/// A support with room for fewer search points is too narrow to integrate.
const FEWEST_PLACES: usize = 4;
/// A formula may overflow without harm this many scales from the centre.
const REMOTE_SCALES: f64 = 100.0;
/// It may do so too within this share of a scale from an edge.
const EDGE_SHARE: f64 = 1e-2;
/// A bounded support also gets evenly spaced points, this many times those of a decade.
const EVEN_PLACES: i32 = 8;
/// The highest peaks are climbed, up to this many times the points of a decade.
const PEAKS_CLIMBED: usize = 4;
/// The most points on one flank of a peak.
const MOST_FLANK_POINTS: usize = 40;
/// Each of them is nearer to the peak than the last by this factor.
const FLANK_FACTOR: f64 = 3.0;

/// The points tried, in order, with their log densities. From them come a rough log integral, median and interquartile
/// range.
pub struct Search {
    pub points: Vec<(f64, f64)>,
    pub log_mass: f64,
    pub centre: f64,
    pub scale: f64,
}

impl Search {
    /// Searches outward from the ends, from zero and from each of `anchors`, then around every peak.
    pub fn new(integrand: &mut Integrand, anchors: &[f64], effort: Effort) -> Result<Self, Failure> {
        let (first, last) = integrand.limits(effort.decades);
        let mut places = places(integrand, anchors, effort);
        places.retain(|&x| first < x && x < last);
        if places.len() < FEWEST_PLACES {
            return Err(Failure::Unresolved);
        }
        places.extend([first, last]);
        places.sort_by(f64::total_cmp);
        places.dedup();
        let (mut points, faults): (Vec<_>, Vec<_>) =
            places.into_iter().map(|x| (x, integrand.at(x))).partition(|point| point.1 < f64::INFINITY);
        let around_peaks = explore_peaks(integrand, &points, effort);
        points.extend(around_peaks);
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points.dedup_by_key(|point| point.0);
        if points.iter().all(|point| point.1 < effort.floor) && !points.is_empty() {
            return Err(Failure::Empty);
        }
        match (Self::summarise(points), faults.first()) {
            (Some(search), _) => search.without(&faults, integrand),
            (None, Some(_)) => Err(plainest_fault(&faults, 0.0, 1.0)),
            (None, None) => Err(Failure::Empty),
        }
    }

    fn summarise(points: Vec<(f64, f64)>) -> Option<Self> {
        let log_masses = |pick: fn(f64, f64) -> f64| -> Vec<f64> {
            points.windows(2).map(|pair| pick(pair[0].1, pair[1].1) + ln(pair[1].0 - pair[0].0)).collect()
        };
        // The lower estimate is the safe one, since tolerances are shares of it.
        let masses = [log_masses(f64::min), log_masses(f64::max)]
            .into_iter()
            .find(|masses| masses.iter().any(|mass| mass.is_finite()))?;
        let top = masses.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let shares: Vec<f64> = masses.iter().map(|mass| math::exp(mass - top)).collect();
        let total: f64 = shares.iter().sum();
        let interval = |share: f64| {
            let mut left = share * total;
            let index = shares.iter().position(|part| {
                left -= part;
                left <= 0.0
            });
            index.unwrap_or(shares.len() - 1)
        };
        let middle = interval(0.5);
        let (centre, scale) =
            (points[middle].0.midpoint(points[middle + 1].0), points[interval(0.75) + 1].0 - points[interval(0.25)].0);
        Some(Self { points, log_mass: top + ln(total), centre, scale })
    }

    /// Formulas overflow far out in a tail and right at an edge. The quadrature stops short of such points;
    /// any other is a fault in the density.
    fn without(mut self, faults: &[(f64, f64)], integrand: &Integrand) -> Result<Self, Failure> {
        let is_remote = |x: f64| {
            let edge = if x < self.centre { integrand.low } else { integrand.high };
            (x - self.centre).abs() > REMOTE_SCALES * self.scale
                || (x - edge).abs() < EDGE_SHARE * self.scale.min((self.centre - edge).abs())
        };
        let near: Vec<_> = faults.iter().copied().filter(|fault| !is_remote(fault.0)).collect();
        if !near.is_empty() {
            return Err(plainest_fault(&near, self.centre, self.scale));
        }
        for &(x, _) in faults {
            self.points.retain(|point| (point.0 < x) == (self.centre < x));
        }
        if self.points.len() < 2 { Err(plainest_fault(faults, self.centre, self.scale)) } else { Ok(self) }
    }
}

/// The fault that a reader can most easily check: about one scale from the centre, and not a speck.
fn plainest_fault(faults: &[(f64, f64)], centre: f64, scale: f64) -> Failure {
    let oddness = |x: f64| {
        ln((x - centre).abs() / scale).abs()
            + NEAR_ZERO_PENALTY * ln(x.abs() / scale).abs()
            + x.to_string().len() as f64
    };
    let plainest = faults.iter().min_by(|a, b| oddness(a.0).total_cmp(&oddness(b.0)));
    plainest.map_or(Failure::Empty, |&(x, value)| Failure::Undefined(x, value))
}

/// Where to evaluate the density first, in no order.
fn places(integrand: &Integrand, anchors: &[f64], effort: Effort) -> Vec<f64> {
    let Effort { per_decade, decades, .. } = effort;
    let steps = (-decades * per_decade..=decades * per_decade).filter(|step| match step.abs() / per_decade {
        decade if decade < EVERYDAY_DECADES => true,
        decade => {
            step % per_decade == 0 && decade % (if per_decade == 1 { SPARSEST_STRIDE } else { SPARSE_STRIDE }) == 0
        }
    });
    let offsets: Vec<f64> =
        steps.map(|step| math::exp(f64::from(step) / f64::from(per_decade) * std::f64::consts::LN_10)).collect();
    let (low, high) = (integrand.low, integrand.high);
    let mut places = Vec::new();
    for origin in [low, high, 0.0].into_iter().filter(|origin| origin.is_finite()) {
        places.extend(offsets.iter().flat_map(|offset| [origin - offset, origin + offset]));
    }
    for &anchor in anchors {
        let near = (0..=per_decade).map(|step| anchor.abs() / math::pow(10.0, f64::from(2 * step + 1)));
        places.extend(near.flat_map(|offset| [anchor - offset, anchor + offset]).chain([anchor]));
    }
    let even = EVEN_PLACES * per_decade;
    places
        .extend((1..even).map(|step| low + (high - low) * f64::from(step) / f64::from(even)).filter(|x| x.is_finite()));
    places
}

/// Climbs each local maximum, then samples each flank ever closer to it, until the density is level.
fn explore_peaks(integrand: &mut Integrand, points: &[(f64, f64)], effort: Effort) -> Vec<(f64, f64)> {
    let is_peak = |three: &&[(f64, f64)]| {
        three[1].1 > three[0].1 && three[1].1 >= three[2].1 && three[1].1 - three[0].1.min(three[2].1) > FLAT
    };
    let mut peaks: Vec<&[(f64, f64)]> = points.windows(3).filter(is_peak).collect();
    peaks.sort_by(|a, b| b[1].1.total_cmp(&a[1].1));
    let mut found = Vec::new();
    for three in peaks.into_iter().take(PEAKS_CLIMBED * effort.per_decade as usize) {
        let mut height =
            |x: f64| Some(integrand.at(x)).filter(|value| *value < f64::INFINITY).unwrap_or(f64::NEG_INFINITY);
        // Far below the floor, a rough height is enough to show that the peak does not matter.
        let (mut peak, mut flat) = (three[1], f64::INFINITY);
        while flat > FLAT && peak.1 + HEADROOM * flat >= effort.floor {
            flat = (PRECISION_SHARE * (effort.floor - peak.1)).min(flat / PRECISION_GAIN).max(FLAT);
            let Ok(higher) = math::maximise(three[0], peak, three[2], flat, |x| Ok::<_, Infallible>(height(x)));
            peak = higher;
        }
        found.push(peak);
        if peak.1 < effort.floor {
            continue;
        }
        for end in [three[0].0, three[2].0] {
            let mut offset = end - peak.0;
            for _ in 0..MOST_FLANK_POINTS {
                offset /= FLANK_FACTOR;
                let value = height(peak.0 + offset);
                found.push((peak.0 + offset, value));
                if peak.1 - value < FLAT {
                    break;
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_peak_far_from_zero_is_found() {
        let (mean, sd) = (12_345.0, 0.01);
        let mut log_density = |x: f64| -math::square((x - mean) / sd) / 2.0;
        let mut integrand = Integrand { low: f64::NEG_INFINITY, high: f64::INFINITY, log_density: &mut log_density };
        let search = Search::new(&mut integrand, &[], Effort::full(1)).unwrap();
        assert!((search.centre - mean).abs() < sd);
        assert!((sd / 2.0..5.0 * sd).contains(&search.scale));
    }
}
