//! A smooth curve through a few points: a cubic Hermite spline.
//!
//! Between two knots the curve is the one cubic that has their heights and their slopes. On a stretch of width w that
//! starts at the height y, has a chord of slope c, and has the slopes m₀ and m₁ at its ends, the height at the share t
//! of the way is y + t w (c + (1 − t) ((m₀ − c)(1 − t) − (m₁ − c) t)).

use super::spaced;
use crate::figure::model::Point;

/// The cubic between two knots is drawn as this many straight pieces.
const POINTS_PER_STRETCH: usize = 16;

/// A cubic rises or falls throughout if its end slopes are between zero and this many times its chord's.
const STEEPEST_IN_CHORDS: f64 = 3.0;

/// A cubic Hermite spline through at least two `knots`, in rising order of x. Each slope is that of the parabola
/// through a knot and its neighbours, limited as by Hyman (1983) so that the curve turns only near where the knots do.
pub fn smooth(knots: &[Point]) -> Vec<Point> {
    let chords: Vec<[f64; 2]> =
        knots.array_windows().map(|[[x0, y0], [x1, y1]]| [x1 - x0, (y1 - y0) / (x1 - x0)]).collect();
    let slope = |knot: usize| {
        let [[left, before], [right, after]] =
            [knot.saturating_sub(1), knot.min(chords.len() - 1)].map(|at| chords[at]);
        // A peak may lie in either stretch beside the highest knot, so neither end of those is limited.
        let near = &chords[knot.saturating_sub(2)..chords.len().min(knot + 2)];
        let turns = near.array_windows().any(|[[_, first], [_, second]]| first * second < 0.0);
        let limit = if turns { f64::INFINITY } else { STEEPEST_IN_CHORDS * before.abs().min(after.abs()) };
        ((right * before + left * after) / (left + right)).max(-limit).min(limit)
    };
    let stretch = |(knot, &[width, chord]): (usize, &[f64; 2])| {
        let ([x, y], start, end) = (knots[knot], slope(knot) - chord, slope(knot + 1) - chord);
        let at = move |t: f64| [x + t * width, y + t * width * (chord + (1.0 - t) * (start * (1.0 - t) - end * t))];
        spaced([0.0, 1.0], POINTS_PER_STRETCH + 1).skip(1).map(at)
    };
    knots[..1].iter().copied().chain(chords.iter().enumerate().flat_map(stretch)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_between_knots_is_found_and_a_jump_does_not_overshoot() {
        let peak = smooth(&[-3.0, -1.0, 0.5, 2.0].map(|x| [x, -x * x]));
        assert!(peak[POINTS_PER_STRETCH..=2 * POINTS_PER_STRETCH].iter().all(|[x, y]| (y + x * x).abs() < 1e-12));
        let jump = smooth(&[[0.0, 0.0], [1.0, 0.0], [2.0, 1.0], [3.0, 1.0]]);
        assert!(jump.is_sorted_by_key(|[_, y]| y));
    }
}
