//! Autocovariances by blockwise FFT, so that time and memory follow the number of lags asked for.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Mutex;

use realfft::RealFftPlanner;
use realfft::num_complex::Complex64;

use super::chains::require;
use super::moments::{Spread, mean};
use crate::error::OrReason;

thread_local! {
    /// Making a plan takes longer than using it once.
    static PLANNER: RefCell<RealFftPlanner<f64>> = RefCell::new(RealFftPlanner::new());
}

/// Past this many lags the spectra outweigh the draws, so threads take turns and the memory is needed once.
const MOST_LAGS_AT_ONCE: usize = 1_000_000;
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// The autocorrelation at lags 0 to `lags`: γ(t) / γ(0), where γ(t) = Σ (xᵢ - m)(xᵢ₊ₜ - m) is summed over the chains
/// and m is each chain's own mean. For one chain this is R's `acf`. Each chain needs more than `lags` draws.
pub fn autocorrelation(chains: &[&[f64]], lags: usize) -> OrReason<Vec<f64>> {
    require(chains, lags.saturating_add(1).max(2))?;
    let spread = Spread::of(chains);
    let deviation = |x| spread.deviation(x);
    let means: Vec<f64> = chains.iter().map(|chain| mean(chain, deviation)).collect();
    let products = lagged_products(chains, deviation, &means, lags + 1);
    if products[0] <= 0.0 {
        return Err("the chains are too far apart to measure their steps".into());
    }
    Ok(products.iter().map(|product| without_fft_noise(product / products[0])).collect())
}

/// Rounds a correlation to 12 decimals. The FFT's last bits differ between machines, and must not decide the sign of
/// something that is exactly zero.
pub(super) fn without_fft_noise(correlation: f64) -> f64 {
    const TWELVE_DECIMALS: f64 = 1e12;
    (correlation * TWELVE_DECIMALS).round() / TWELVE_DECIMALS + 0.0
}

/// Σ yᵢ yᵢ₊ₜ over all chains for t < `lags`, where y is `f` of a draw less the chain's entry in `means`.
///
/// Each block is transformed once. The cross-spectra of blocks that lie d apart are summed, and one inverse transform
/// per d gives the products at lags within a block's length of d blocks.
pub(super) fn lagged_products(chains: &[&[f64]], f: impl Fn(f64) -> f64, means: &[f64], lags: usize) -> Vec<f64> {
    const FITS_IN_CACHE: usize = 16_384;
    const SIZED_BY_PLAN: &str = "the plan made these buffers";
    let block = lags.min(FITS_IN_CACHE).max(lags / 16).next_power_of_two();
    let reach = lags.div_ceil(block);
    let (forward, inverse) =
        PLANNER.with_borrow_mut(|planner| (planner.plan_fft_forward(2 * block), planner.plan_fft_inverse(2 * block)));
    let _turn = (lags > MOST_LAGS_AT_ONCE).then(|| ONE_AT_A_TIME.lock());
    let (mut signal, mut scratch) = (forward.make_input_vec(), forward.make_scratch_vec());
    let mut cross_spectra = vec![forward.make_output_vec(); reach + 1];
    let mut recent: VecDeque<Vec<Complex64>> = cross_spectra.clone().into();

    for (chain, mean) in chains.iter().zip(means) {
        for (earlier_blocks, draws) in chain.chunks(block).enumerate() {
            signal.iter_mut().zip(draws).for_each(|(y, &x)| *y = f(x) - mean);
            signal[draws.len()..].fill(0.0);
            recent.rotate_right(1);
            forward.process_with_scratch(&mut signal, &mut recent[0], &mut scratch).expect(SIZED_BY_PLAN);
            for (sums, earlier) in cross_spectra.iter_mut().zip(&recent).take(earlier_blocks + 1) {
                for ((sum, earlier), latest) in sums.iter_mut().zip(earlier).zip(&recent[0]) {
                    *sum += earlier.conj() * latest;
                }
            }
        }
    }
    drop(recent);

    let mut products = vec![0.0; lags];
    for (apart, mut spectrum) in cross_spectra.into_iter().enumerate() {
        spectrum[0].im = 0.0;
        spectrum[block].im = 0.0;
        inverse.process(&mut spectrum, &mut signal).expect(SIZED_BY_PLAN);
        // The transform is circular: its second half holds the negative offsets.
        let (ahead, behind) = signal.split_at(block);
        let values = behind.iter().chain(ahead).skip(if apart == 0 { block } else { 0 });
        for (product, value) in products.iter_mut().skip(apart.saturating_sub(1) * block).zip(values) {
            *product += value / (2 * block) as f64;
        }
    }
    products
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_give_the_products_of_the_definition() {
        let draws: Vec<f64> = (0..70_001_u64).map(|step| (step * step % 1009) as f64).collect();
        let chains = [&draws[..40_000], &draws[40_000..]];
        for lags in [1, 2, 100, 16_384, 16_385, 40_000] {
            let products = lagged_products(&chains, |x| x, &[500.0, 500.0], lags);
            for lag in [0, lags / 3, lags / 2, lags - 1] {
                let pairs = chains.iter().flat_map(|chain| chain.iter().zip(chain.iter().skip(lag)));
                let direct: f64 = pairs.map(|(a, b)| (a - 500.0) * (b - 500.0)).sum();
                assert!((products[lag] - direct).abs() < 1e-13 * products[0], "lag {lag} of {lags}");
            }
        }
    }
}
