//! Roots and maxima of functions of one number.

/// Maps numbers to integers in order, so that halving a range of them halves the exponent first.
fn rank(x: f64) -> i64 {
    let magnitude = x.abs().to_bits() as i64;
    if x < 0.0 { -magnitude } else { magnitude }
}

fn unrank(rank: i64) -> f64 {
    f64::from_bits(rank.unsigned_abs()).copysign(rank as f64)
}

/// Where an increasing function crosses zero between `low` and `high`, which may be infinite and
/// are never evaluated.
///
/// It bisects the floats between the ends by rank until the ends are within a factor of about 4. It then uses false
/// position, where the secant crosses zero, with the Illinois rule. It stops at a zero or at neighbouring floats.
pub fn solve_increasing(low: f64, high: f64, mut function: impl FnMut(f64) -> f64) -> f64 {
    /// The count of floats from x to 4x.
    const TWO_BINADES: u64 = 1 << 53;
    /// After this many rounds only bisection is used, which must end within 64 more. It is a round number.
    const MOST_SECANT_ROUNDS: i32 = 40;
    let (mut low, mut high) = (low, high);
    let (mut below, mut above) = (f64::NEG_INFINITY, f64::INFINITY);
    let mut raised_last = None;
    for round in 0.. {
        let width = rank(low).abs_diff(rank(high));
        if width <= 1 {
            break;
        }
        let secant = low + (high - low) * (below / (below - above));
        // Secants converge fast on a smooth function; bisection ends the search on any other.
        let x = if width < TWO_BINADES && round < MOST_SECANT_ROUNDS && (above - below).is_finite() {
            secant.clamp(low.next_up(), high.next_down())
        } else {
            unrank(rank(low).midpoint(rank(high)))
        };
        let value = function(x);
        if value == 0.0 || value.is_nan() {
            return x + value;
        }
        let raised = value < 0.0;
        // The Illinois rule: an end that stays put twice counts for half.
        let damping = if raised_last == Some(raised) { 0.5 } else { 1.0 };
        if raised {
            (low, below, above) = (x, value, above * damping);
        } else {
            (high, above, below) = (x, value, below * damping);
        }
        raised_last = Some(raised);
    }
    high
}

/// Golden-section search from `best`, a point and value that beat both ends. It ends once the
/// values at both ends are within `flat` of the best.
///
/// Each round tries a point in the longer side, and keeps the best point with its two neighbours.
pub fn maximise<E>(
    mut low: (f64, f64),
    mut best: (f64, f64),
    mut high: (f64, f64),
    flat: f64,
    mut function: impl FnMut(f64) -> Result<f64, E>,
) -> Result<(f64, f64), E> {
    /// (3 - √5) / 2, at which the bracket keeps its proportions as it shrinks to 0.618 of its width.
    const GOLDEN_SHARE: f64 = 0.381_966;
    /// Enough to shrink a bracket to about 1e-21 of its width.
    const MOST_ROUNDS: usize = 100;
    for _ in 0..MOST_ROUNDS {
        let rightward = high.0 - best.0 > best.0 - low.0;
        let x = best.0 + GOLDEN_SHARE * (if rightward { high.0 } else { low.0 } - best.0);
        if best.1 - low.1.min(high.1) < flat || x == best.0 {
            break;
        }
        let trial = (x, function(x)?);
        match (trial.1 > best.1, rightward) {
            (true, true) => (low, best) = (best, trial),
            (true, false) => (high, best) = (best, trial),
            (false, true) => high = trial,
            (false, false) => low = trial,
        }
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_roots_at_any_scale() {
        for root in [-3e200, -1.5, 0.0, 1e-250, 0.1, 7e9] {
            assert_eq!(solve_increasing(f64::NEG_INFINITY, f64::INFINITY, |x| x - root), root);
        }
        assert_eq!(solve_increasing(0.0, 10.0, |x| if x < 3.0 { -1.0 } else { 1e-9 }), 3.0);
    }

    #[test]
    fn finds_a_narrow_peak() {
        let peak = |x: f64| -((x - 1e6) * 1e3) * ((x - 1e6) * 1e3);
        let at = |x| (x, peak(x));
        let (x, _) = maximise(at(5e5), at(9e5), at(2e6), 0.01, |x| Ok::<_, ()>(peak(x))).unwrap();
        assert!((x - 1e6).abs() < 1e-4);
    }
}
