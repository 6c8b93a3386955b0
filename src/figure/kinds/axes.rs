//! Default ranges, and when small multiples share them.

use super::subject::Subject;
use crate::figure::data::{extent, order_statistic, padded};
use crate::figure::model::{Axis, Panel, Scale, drawable};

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
