//! The one sort of a variable's draws, and the normal scores that follow from it.

use std::f64::consts::SQRT_2;

use rayon::slice::ParallelSliceMut;
use statrs::function::erf::erfc_inv;

use super::chains::{halves, shortest};

/// A stay at one value. Every rejection repeats a draw, so there are fewer stays than draws to sort.
struct Stay {
    value: f64,
    /// Its position in the half-chains laid end to end, followed by the draws that splitting leaves out.
    start: u32,
    length: u32,
}

/// All draws in order of value, each with its place in the split chains.
pub(super) struct Ranking {
    stays: Vec<Stay>,
    /// The number of draws in the half-chains, which are the ones ranked.
    ranked: usize,
}

impl Ranking {
    pub fn new(chains: &[&[f64]]) -> Self {
        let half = shortest(chains) / 2;
        let middles = chains.iter().map(|chain| &chain[half..chain.len() - half]);
        let mut stays = Vec::with_capacity(chains.iter().map(|chain| chain.len()).sum());
        let mut start = 0;
        for part in halves(chains).into_iter().chain(middles) {
            for stay in part.chunk_by(|a, b| a == b) {
                // Adding zero turns -0 into 0, so that equal draws have equal bits.
                stays.push(Stay { value: stay[0] + 0.0, start, length: stay.len() as u32 });
                start += stay.len() as u32;
            }
        }
        stays.par_sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        Self { stays, ranked: 2 * half * chains.len() }
    }

    pub fn sorted(&self) -> Vec<f64> {
        let mut sorted = Vec::with_capacity(self.stays.iter().map(|stay| stay.length as usize).sum());
        for stay in &self.stays {
            sorted.extend(std::iter::repeat_n(stay.value, stay.length as usize));
        }
        sorted
    }

    /// The normal scores of |x - `centre`| in the half-chains laid end to end. With no centre, those of x.
    ///
    /// The score of rank r among S is Φ⁻¹((r - 3/8) / (S + 1/4)), and ties share their mean rank. Distances rise on
    /// both sides of the centre, so merging the two sides ranks them with no second sort.
    pub fn normal_scores(&self, centre: Option<f64>) -> Vec<f64> {
        let key = |stay: &Stay| centre.map_or(stay.value, |centre| (stay.value - centre).abs());
        let is_ranked = |stay: &&Stay| (stay.start as usize) < self.ranked;
        let turn = centre.map_or(0, |centre| self.stays.partition_point(|stay| stay.value < centre));
        let (mut left, mut right) = self.stays.split_at(turn);
        let mut scores = vec![0.0; self.ranked];
        let mut passed = 0.0;
        while let Some(next) = left.last().into_iter().chain(right.first()).map(key).reduce(f64::min) {
            let (tied_left, tied_right);
            (left, tied_left) = left.split_at(left.iter().rposition(|stay| key(stay) > next).map_or(0, |at| at + 1));
            (tied_right, right) = right.split_at(right.iter().position(|stay| key(stay) > next).unwrap_or(right.len()));
            let tied = || tied_left.iter().chain(tied_right).filter(is_ranked);
            let count = f64::from(tied().map(|stay| stay.length).sum::<u32>());
            let rank = passed + (count + 1.0) / 2.0;
            let score = -SQRT_2 * erfc_inv(2.0 * (rank - 0.375) / (self.ranked as f64 + 0.25));
            tied().for_each(|stay| scores[stay.start as usize..][..stay.length as usize].fill(score));
            passed += count;
        }
        scores
    }
}
