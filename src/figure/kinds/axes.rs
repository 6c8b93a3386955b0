//! Default ranges, and when small multiples share them.

use super::subject::Subject;
use crate::figure::data::{extent, order_statistic, padded};
use crate::figure::model::{Axis, Panel, Point, Scale, drawable};

/// Nearly all of a law, but not so much of a heavy tail that the body is squeezed to a spike.
pub fn bulk(quantile: impl Fn(f64) -> f64, integer: bool) -> [f64; 2] {
    let between = |tail: f64| [quantile(tail), quantile(1.0 - tail)];
    let [low, high] = between(0.1);
    let always_fits = if integer { 30.0 } else { 0.0 };
    let compact = |range: &[f64; 2]| range[1] - range[0] <= (5.0 * (high - low)).max(always_fits);
    [0.0005, 0.002, 0.005, 0.01].into_iter().map(between).find(compact).unwrap_or_else(|| between(0.025))
}

/// A little more than `range`, out to an end of the support that is near.
pub fn framed(range: [f64; 2], subject: &Subject) -> [f64; 2] {
    let [least, most] = subject.support;
    let [near_low, near_high] = padded(range, 0.25);
    let [low, high] = if subject.integer { range } else { padded(drawable(range), 0.06) };
    drawable([if least >= near_low { least } else { low }, if most <= near_high { most } else { high }])
}

/// The stretch of a variable that holds its draws and its laws in all of `subjects`, unless the author chose one.
pub fn value_range(subject: &Subject, subjects: &[Subject]) -> [f64; 2] {
    subject.settings.range.unwrap_or_else(|| {
        let ends = subjects.iter().filter(|other| other.is_kin(subject)).flat_map(|other| other.bulk);
        framed(extent(ends), subject)
    })
}

/// The top of an axis from zero that shows a density's curve. Where the density is infinite at an end of the support
/// the curve runs off the top, or nothing else could be seen.
pub fn peak(curve: &[Point], support: [f64; 2]) -> f64 {
    let [from, to] = extent(curve.iter().map(|point| point[0]));
    let inner = |point: &&Point| support.iter().all(|end| (point[0] - end).abs() > 0.01 * (to - from));
    let highest = extent(curve.iter().map(|point| point[1]).chain([0.0]))[1];
    let highest_inside = extent(curve.iter().filter(inner).map(|point| point[1]))[1];
    if highest_inside > 0.0 && highest > 1.5 * highest_inside { highest_inside } else { highest }
}

pub fn from_zero(label: &str, top: f64) -> Axis {
    Axis::new(label, Scale::Linear, [0.0, if top > 0.0 { 1.06 * top } else { 1.0 }])
}

pub fn step_axis(last: usize) -> Axis {
    Axis::new("step number", Scale::Integer, [0.0, last as f64])
}

/// Gives one y axis to the panels of a variable, so that they can be compared. A panel more than `furthest` times
/// as tall as the typical one keeps its own, and so does one that sharing would flatten.
pub fn share_y(panels: &mut [Panel], subjects: &[Subject], furthest: f64) {
    let width = |[low, high]: [f64; 2]| high - low;
    let ranges: Vec<[f64; 2]> = panels.iter().map(|panel| panel.y.range()).collect();
    for ((panel, subject), &own) in panels.iter_mut().zip(subjects).zip(&ranges) {
        let kin = ranges.iter().zip(subjects).filter(|(_, other)| other.is_kin(subject));
        let mut kin: Vec<[f64; 2]> = kin.map(|(&range, _)| range).collect();
        let mut widths: Vec<f64> = kin.iter().copied().map(width).collect();
        widths.sort_by(f64::total_cmp);
        let widest = furthest * order_statistic(&widths, 0.49);
        kin.retain(|&range| width(range) <= widest);
        let shared = extent(kin.into_iter().flatten());
        if width(own) <= widest && width(shared) <= 2.0 * widest && width(shared) <= 1.5 * furthest * width(own) {
            panel.y = Axis::new(panel.y.label.clone(), panel.y.scale, shared);
        }
    }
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
