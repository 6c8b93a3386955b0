//! The normal law's log CDF over an array, without the branches that would keep it from being vectorised.
//!
//! With t = 1 / (1 + |z| / 3), the log of the far tail is log t - z²/2 + h(t), where h is smooth on all of [0, 1].
//! h is interpolated once at Chebyshev nodes, and its series is summed by Clenshaw's recurrence.

use std::f64::consts::PI;
use std::sync::LazyLock;

use multiversion::multiversion;

use super::continued_fraction::continued_fraction;
use super::elementary::cos;
use super::exp_log::{exp_of_all, ln, ln_of_all, log1p_of_all};
use super::normal::{LOG_SQRT_TWO_PI, normal_tails};

/// The length of the series. Neither it nor [`WIDTH`] is derived: the test below holds the pair to 2e-14.
const TERMS: usize = 26;
/// The |z| at which t is ½.
const WIDTH: f64 = 3.0;

/// The Chebyshev series of h, in 2t - 1.
static SERIES: LazyLock<[f64; TERMS]> = LazyLock::new(|| {
    let angle = |node: usize| PI * (node as f64 + 0.5) / TERMS as f64;
    let heights: [f64; TERMS] = std::array::from_fn(|node| {
        let t = (1.0 + cos(angle(node))) / 2.0;
        let z = WIDTH * (1.0 / t - 1.0);
        // Far out, adding z²/2 back would lose digits, but Mills's ratio has a continued fraction.
        let scaled = if z < WIDTH {
            normal_tails(z).upper + 0.5 * z * z
        } else {
            -ln(continued_fraction(z, |k| (k, z))) - LOG_SQRT_TWO_PI
        };
        scaled - ln(t)
    });
    std::array::from_fn(|order| {
        let total: f64 =
            heights.iter().enumerate().map(|(node, height)| height * cos(order as f64 * angle(node))).sum();
        total * if order == 0 { 1.0 } else { 2.0 } / TERMS as f64
    })
});

/// Replaces each z by log Φ(z).
#[multiversion(targets("x86_64+avx2"))]
pub fn normal_log_cdf_of_all(values: &mut [f64]) {
    // The values are taken this many at a time, so that the working arrays fit on the stack. No result depends on it.
    const BLOCK: usize = 32;
    // A tail whose logarithm is below this counts as 0 above the mean, so that `exp_of_all` stays on its quick path.
    const LEAST_LOG: f64 = -690.0;
    let series = &*SERIES;
    for block in values.chunks_mut(BLOCK) {
        let mut z = [0.0; BLOCK];
        z[..block.len()].copy_from_slice(block);
        let [mut t, mut far, mut later, mut latest, mut work] = [[0.0; BLOCK]; 5];
        for at in 0..BLOCK {
            t[at] = WIDTH / (WIDTH + z[at].abs());
            work[at] = 4.0 * t[at] - 2.0;
        }
        // bₖ = 2 (2t - 1) bₖ₊₁ - bₖ₊₂ + cₖ, with bₖ in `latest` and bₖ₊₁ in `later`.
        for coefficient in series[1..].iter().rev() {
            for at in 0..BLOCK {
                (later[at], latest[at]) = (latest[at], work[at] * latest[at] + (coefficient - later[at]));
            }
        }
        ln_of_all(&mut far, &t);
        for at in 0..BLOCK {
            far[at] += 0.5 * work[at] * latest[at] + (series[0] - later[at]) - 0.5 * z[at] * z[at];
            work[at] = far[at].max(LEAST_LOG);
        }
        // Above the mean, log Φ(z) = log(1 - the far tail). `t` is reused for minus that tail.
        exp_of_all(&mut t, &work);
        t.iter_mut().zip(&far).for_each(|(tail, &log)| *tail = if log > LEAST_LOG { -*tail } else { 0.0 });
        log1p_of_all(&mut work, &t);
        for (at, value) in block.iter_mut().enumerate() {
            *value = if z[at] > 0.0 { work[at] } else { far[at] };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_error_function_at_every_scale() {
        let mut points: Vec<f64> = (-3_600..3_600).map(|step| f64::from(step) / 100.0).collect();
        points.extend([-1e3, -1e9, -1e100, 1e-300, 50.0, 1e200]);
        let mut found = points.clone();
        normal_log_cdf_of_all(&mut found);
        for (z, found) in points.into_iter().zip(found) {
            // Above zero the value is the far tail itself, whose exponent z²/2 is rounded.
            let allowed = 2e-14 + if z > 0.0 { 1e-15 * z.min(40.0) * z.min(40.0) } else { 0.0 };
            let expected = normal_tails(z).lower;
            assert!((found - expected).abs() <= allowed * expected.abs(), "at {z}: {found}, not {expected}");
        }
        let mut ends = [f64::NEG_INFINITY, f64::INFINITY, f64::NAN];
        normal_log_cdf_of_all(&mut ends);
        assert!(ends[..2] == [f64::NEG_INFINITY, 0.0] && ends[2].is_nan());
    }
}
