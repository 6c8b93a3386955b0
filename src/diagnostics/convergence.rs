//! R-hat, effective sample sizes and Monte Carlo standard errors, over split chains.

use statrs::function::beta::beta_reg;

use super::autocovariance::{lagged_products, without_fft_noise};
use super::chains::{halves, require, shortest};
use super::empirical::quantile;
use super::moments::{Spread, mean, variance};
use super::ranks::Ranking;
use crate::error::OrReason;
use crate::math::{log10, square};

/// Each half of a chain needs a variance.
const FEWEST_FOR_RHAT: usize = 4;
/// Each half of a chain needs two lags.
const FEWEST_FOR_ESS: usize = 6;
/// The lags to compute at the first try and at the second, before all of them. They affect the speed, not the estimate.
const FEW_LAGS: usize = 256;
const MANY_LAGS: usize = 16_384;
/// Geyer's sequence stops this many lags before the end of a half-chain, as in `posterior`.
const UNUSED_LAGS: usize = 5;
const STILL_HALVES: &str = "no chain moved within either of its halves";

/// The larger of two split R-hats: that of the normal scores of x, and that of the scores of |x - median|.
pub fn rhat(chains: &[&[f64]]) -> OrReason<f64> {
    require(chains, FEWEST_FOR_RHAT)?;
    let ranking = Ranking::new(chains);
    let median = quantile(&ranking.sorted(), 0.5);
    rhat_and_scores(chains, ranking, median).0
}

/// R-hat, and the ESS of the normal scores that it has made.
pub(super) fn rhat_and_ess_bulk(chains: &[&[f64]], ranking: Ranking, sorted: &[f64]) -> (OrReason<f64>, OrReason<f64>) {
    if let Err(reason) = require(chains, FEWEST_FOR_RHAT) {
        return (Err(reason.clone()), Err(reason));
    }
    let (rhat, scores) = rhat_and_scores(chains, ranking, quantile(sorted, 0.5));
    let halves: Vec<&[f64]> = scores.chunks(shortest(chains) / 2).collect();
    (rhat, require(chains, FEWEST_FOR_ESS).and_then(|()| ess(&halves, |z| z).ok_or_else(|| STILL_HALVES.into())))
}

fn rhat_and_scores(chains: &[&[f64]], ranking: Ranking, median: f64) -> (OrReason<f64>, Vec<f64>) {
    let half = shortest(chains) / 2;
    let folded = scale_reduction(&ranking.normal_scores(Some(median)), half);
    let scores = ranking.normal_scores(None);
    let rhat = match (scale_reduction(&scores, half), folded) {
        (Some(bulk), Some(folded)) => Ok(bulk.max(folded)),
        (Some(_), None) => Err("the draws' distance from the median does not vary".into()),
        (None, _) => Err(STILL_HALVES.into()),
    };
    (rhat, scores)
}

/// √((B/W + n - 1) / n) for chains of length n laid end to end: W is the mean of their variances, and B is n times
/// the variance of their means. `None` if W is zero.
fn scale_reduction(draws: &[f64], length: usize) -> Option<f64> {
    let (means, variances): (Vec<f64>, Vec<f64>) =
        draws.chunks(length).map(|chain| (mean(chain, |x| x), variance(chain))).unzip();
    let (n, within) = (length as f64, mean(&variances, |x| x));
    (within > 0.0).then(|| ((n * variance(&means) / within + n - 1.0) / n).sqrt())
}

/// The ESS of f(x): S / τ for S draws, with τ at least 1 / log₁₀ S. `None` if f(x) is constant.
fn ess(halves: &[&[f64]], f: impl Fn(f64) -> f64 + Copy) -> Option<f64> {
    let length = shortest(halves);
    let (n, draws) = (length as f64, (length * halves.len()) as f64);
    let means: Vec<f64> = halves.iter().map(|half| mean(half, f)).collect();
    let between = variance(&means);
    // Most chains forget within a few hundred steps; only those that do not pay for more lags.
    for lags in [FEW_LAGS, MANY_LAGS, length] {
        let products = lagged_products(halves, f, &means, lags.min(length));
        let (within, pooled) = (products[0] / draws * n / (n - 1.0), products[0] / draws + between);
        if pooled <= 0.0 {
            return None;
        }
        let correlation = |lag: usize| match lag {
            0 => Some(1.0),
            _ => Some(without_fft_noise(1.0 - (within - products.get(lag)? / draws) / pooled)),
        };
        if let Some(time) = autocorrelation_time(correlation, length) {
            return Some(draws / time.max(1.0 / log10(draws)));
        }
    }
    None
}

/// Geyer's initial monotone sequence: τ = -1 + 2 Σ P(k), where the pairs P(k) = ρ(2k) + ρ(2k + 1) are kept from
/// rising and cut at the first that is not positive. `None` if the correlations run out before the cut.
fn autocorrelation_time(correlation: impl Fn(usize) -> Option<f64>, length: usize) -> Option<f64> {
    let (mut lag, mut total, mut lowest) = (0, 0.0, f64::INFINITY);
    loop {
        let even = correlation(lag)?;
        let pair = even + correlation(lag + 1)?;
        if pair <= 0.0 || lag + UNUSED_LAGS >= length {
            // The last even lag counts once, which lowers the estimate's variance for antithetic chains.
            let last = if even > 0.0 || pair >= 0.0 { even } else { 0.0 };
            return Some(if lag == 0 { 2.0 } else { -1.0 + 2.0 * total + last });
        }
        lowest = lowest.min(pair);
        total += lowest;
        lag += 2;
    }
}

/// The ESS of the indicator of x ≤ a quantile.
fn ess_quantile(chains: &[&[f64]], sorted: &[f64], probability: f64) -> OrReason<f64> {
    require(chains, FEWEST_FOR_ESS)?;
    let cut = quantile(sorted, probability.min(1.0 - 0.5 / sorted.len() as f64));
    ess(&halves(chains), |x| f64::from(x <= cut)).ok_or_else(|| {
        let percent = (probability * 1e6).round() / 1e4;
        format!("the draws never cross their {percent}% quantile")
    })
}

/// The smaller ESS of the 5% and 95% quantiles.
pub(super) fn ess_tail(chains: &[&[f64]], sorted: &[f64]) -> OrReason<f64> {
    Ok(ess_quantile(chains, sorted, 0.05)?.min(ess_quantile(chains, sorted, 0.95)?))
}

/// The MCSE of the mean: sd / √(ESS of x).
pub fn mcse_mean(chains: &[&[f64]]) -> OrReason<f64> {
    mcse_mean_of(chains, &Spread::of(chains))
}

pub(super) fn mcse_mean_of(chains: &[&[f64]], spread: &Spread) -> OrReason<f64> {
    require(chains, FEWEST_FOR_ESS)?;
    Ok(spread.sd()? / ess(&halves(chains), |x| spread.deviation(x)).ok_or(STILL_HALVES)?.sqrt())
}

/// The MCSE of the sd, by the delta method: with d = x - mean, √(Var d² / (ESS of d²) / (4 E d²)).
pub(super) fn mcse_sd(chains: &[&[f64]], spread: &Spread) -> OrReason<f64> {
    require(chains, FEWEST_FOR_ESS)?;
    let ess = ess(&halves(chains), |x| square(spread.deviation(x)));
    let ess = ess.ok_or("the draws' distance from the mean does not vary")?;
    let variance_of_squares = spread.moment(chains, |deviation| square(square(deviation) - spread.second_moment));
    Ok((variance_of_squares / ess / (4.0 * spread.second_moment)).sqrt() * spread.unit)
}

/// The MCSE of a quantile, given the pooled draws in order: half the gap between the draws at the 16% and 84% points of
/// Beta(E p + 1, E (1 - p) + 1), where E is the quantile's ESS.
pub fn mcse_quantile(chains: &[&[f64]], sorted: &[f64], probability: f64) -> OrReason<f64> {
    if !(0.0..=1.0).contains(&probability) {
        return Err("a quantile's probability lies between 0 and 1".into());
    }
    let ess = ess_quantile(chains, sorted, probability)?;
    let (a, b) = (ess * probability + 1.0, ess * (1.0 - probability) + 1.0);
    let low = lower_beta_rank(a, b, sorted.len()).max(1);
    let high = sorted.len() - lower_beta_rank(b, a, sorted.len());
    Ok(sorted[high - 1] / 2.0 - sorted[low - 1] / 2.0)
}

/// ⌊`count` q⌋, where q is the Φ(-1) quantile of Beta(a, b) with a, b ≥ 1.
fn lower_beta_rank(a: f64, b: f64, count: usize) -> usize {
    const ONE_SD_BELOW: f64 = 0.158_655_3;
    // The search stays half an sd below the mean, since statrs's continued fraction is slow to converge at the mean.
    let ceiling = (a - 0.5 * (a * b / (a + b + 1.0)).sqrt()) / (a + b);
    let (mut low, mut high) = (0, (ceiling * count as f64) as usize + 1);
    while high - low > 1 {
        let middle = low.midpoint(high);
        if beta_reg(a, b, middle as f64 / count as f64) <= ONE_SD_BELOW { low = middle } else { high = middle }
    }
    low
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn beta_ranks_hold_for_huge_samples() {
        // floor(5e7 * qbeta(0.1586553, a, b)) in R.
        assert_eq!(lower_beta_rank(2e7, 2e7, 50_000_000), 24_996_047);
        assert_eq!(lower_beta_rank(1e5, 3.9e6, 50_000_000), 1_246_096);
        assert_eq!(lower_beta_rank(1.0, 40.0, 50_000_000), 215_476);
    }
}
