//! A Markov chain on finitely many states, as its transition matrix P.
//!
//! A law is a row vector μ, and one step takes it to μ P. The stationary law solves π P = π.

/// Transition probabilities, a row for each state.
#[derive(Clone, Debug)]
pub struct TransitionMatrix {
    pub size: usize,
    entries: Vec<f64>,
}

/// Probabilities below this count as zero. The product of two larger ones is at least 10⁻³⁰⁰, so it is never a
/// subnormal float, which would be slow.
const TINY: f64 = 1e-150;

fn add_scaled(sum: &mut [f64], factor: f64, row: &[f64]) {
    if factor > TINY {
        sum.iter_mut().zip(row).for_each(|(sum, &entry)| *sum += factor * entry);
    }
}

impl TransitionMatrix {
    pub fn zeros(size: usize) -> Self {
        Self { size, entries: vec![0.0; size * size] }
    }

    pub fn row(&self, state: usize) -> &[f64] {
        &self.entries[state * self.size..][..self.size]
    }

    pub fn row_mut(&mut self, state: usize) -> &mut [f64] {
        &mut self.entries[state * self.size..][..self.size]
    }

    /// Makes each row sum to 1 by setting the chance of staying put.
    pub fn fill_diagonal(&mut self) {
        for state in 0..self.size {
            let row = self.row_mut(state);
            row[state] = 0.0;
            row.iter_mut().filter(|entry| **entry < TINY).for_each(|entry| *entry = 0.0);
            let leaving: f64 = row.iter().sum();
            if leaving > 1.0 {
                row.iter_mut().for_each(|entry| *entry /= leaving);
            }
            row[state] = (1.0 - leaving).max(0.0);
        }
    }

    /// The law one step after `law`.
    pub fn advance(&self, law: &[f64]) -> Vec<f64> {
        let mut next = vec![0.0; self.size];
        law.iter().enumerate().for_each(|(state, &mass)| add_scaled(&mut next, mass, self.row(state)));
        next
    }

    /// The chain of two steps at once.
    #[must_use]
    pub fn squared(&self) -> Self {
        let mut squared =
            Self { size: self.size, entries: (0..self.size).flat_map(|state| self.advance(self.row(state))).collect() };
        squared.fill_diagonal();
        squared
    }

    /// The stationary law, by eliminating every state but `root` (Grassmann, Taksar and Heyman 1985).
    /// Nothing is subtracted, so the rarest states keep their digits. `None` if some state cannot reach `root`.
    pub fn stationary(&self, root: usize) -> Option<Vec<f64>> {
        // Working from the ends inward keeps a banded matrix banded.
        let order: Vec<usize> = (0..root).chain((root + 1..self.size).rev()).collect();
        let mut chain = self.clone();
        let mut is_left = vec![true; self.size];
        let mut leaving = vec![0.0; self.size];
        for &state in &order {
            is_left[state] = false;
            let exits: Vec<f64> = chain
                .row(state)
                .iter()
                .zip(&is_left)
                .map(|(&entry, &is_left)| if is_left { entry } else { 0.0 })
                .collect();
            leaving[state] = Some(exits.iter().sum()).filter(|total: &f64| *total > 0.0)?;
            for other in (0..self.size).filter(|&other| is_left[other]) {
                let through = chain.row(other)[state] / leaving[state];
                add_scaled(chain.row_mut(other), through, &exits);
            }
        }
        let mut law = vec![0.0; self.size];
        law[root] = 1.0;
        for &state in order.iter().rev() {
            law[state] = (0..self.size).map(|other| law[other] * chain.row(other)[state]).sum::<f64>() / leaving[state];
        }
        let total: f64 = law.iter().sum();
        total.is_finite().then(|| law.iter().map(|mass| mass / total).collect())
    }
}

/// ½ Σ |aᵢ - bᵢ|
pub fn total_variation(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>() / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_on_two_states_has_its_powers_and_its_law() {
        let mut chain = TransitionMatrix::zeros(2);
        (chain.row_mut(0)[1], chain.row_mut(1)[0]) = (0.1, 0.3);
        chain.fill_diagonal();
        assert!(total_variation(&chain.stationary(0).unwrap(), &[0.75, 0.25]) < 1e-15);
        // The distance from that law shrinks by 1 - 0.1 - 0.3 in each step.
        let after_two = chain.squared().advance(&[1.0, 0.0]);
        assert!((total_variation(&after_two, &[0.75, 0.25]) - 0.25 * 0.6 * 0.6).abs() < 1e-15);
    }

    #[test]
    fn the_rarest_state_keeps_its_digits() {
        let mut chain = TransitionMatrix::zeros(3);
        for state in 0..2 {
            (chain.row_mut(state)[state + 1], chain.row_mut(state + 1)[state]) = (0.5e-40, 0.5);
        }
        chain.fill_diagonal();
        assert!((chain.stationary(0).unwrap()[2] / 1e-80 - 1.0).abs() < 1e-14);
    }

    #[test]
    fn there_is_no_law_if_a_state_cannot_reach_the_root() {
        assert_eq!(TransitionMatrix::zeros(2).stationary(0), None);
    }
}
