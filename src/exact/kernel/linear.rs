//! Linear algebra for matrices whose entries span hundreds of orders of magnitude.
//!
//! A node far out in a tail has a tiny row and column. So A x = b is solved as (D A D) z = D b with x = D z, where D is
//! diagonal with the entries 1 / √|Aᵢᵢ|, by LU decomposition.

use nalgebra::{DMatrix, DVector, Dyn, LU};

// Each value below is an allowance with no derivation, unless its comment gives one.

/// A node with less flow than this has none. The value is a little above the smallest normal float, 2 × 10⁻³⁰⁸.
pub const NO_FLOW: f64 = 1e-280;
/// A scaled entry below this is dropped.
const LEAST_ENTRY: f64 = 1e-100;

/// A matrix that is ready to solve with. Its rows and columns are scaled by its diagonal.
pub struct ScaledLu {
    factors: LU<f64, Dyn, Dyn>,
    scales: DVector<f64>,
}

impl ScaledLu {
    /// Solutions are fixed at 0 on the `pinned` node and on nodes too light to register.
    pub fn new(mut matrix: DMatrix<f64>, pinned: Option<usize>) -> Self {
        let scale = |node: usize, _| match matrix[(node, node)].abs() {
            entry if entry > NO_FLOW && Some(node) != pinned => 1.0 / entry.sqrt(),
            _ => 0.0,
        };
        let scales = DVector::from_fn(matrix.nrows(), scale);
        for (node, column) in matrix.as_mut_slice().chunks_mut(scales.len()).enumerate() {
            for (entry, scale) in column.iter_mut().zip(scales.as_slice()) {
                // Products of such specks would be subnormal, which is very slow.
                *entry = Some(*entry * scale * scales[node]).filter(|entry| entry.abs() > LEAST_ENTRY).unwrap_or(0.0);
            }
            if scales[node] == 0.0 {
                column[node] = 1.0;
            }
        }
        Self { factors: matrix.lu(), scales }
    }

    pub fn solve(&self, load: &DVector<f64>) -> Option<DVector<f64>> {
        let solution = self.factors.solve(&load.component_mul(&self.scales))?.component_mul(&self.scales);
        solution.iter().all(|value| value.is_finite()).then_some(solution)
    }
}

pub fn argmax(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |top| top.0)
}

/// A plain product in a fixed order. nalgebra's own changes with the processor.
pub fn product(matrix: &DMatrix<f64>, vector: &DVector<f64>) -> DVector<f64> {
    let mut product = DVector::zeros(matrix.nrows());
    for (column, &factor) in matrix.as_slice().chunks(matrix.nrows()).zip(vector.iter()) {
        product.iter_mut().zip(column).for_each(|(sum, entry): (&mut f64, _)| *sum += entry * factor);
    }
    product
}

pub fn dot(a: &DVector<f64>, b: &DVector<f64>) -> f64 {
    a.iter().zip(b.iter()).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_system_is_solved_whatever_the_scale_of_its_rows() {
        let matrix = DMatrix::from_row_slice(2, 2, &[2.0, 1e-90, 1e-90, 2e-180]);
        let solution = ScaledLu::new(matrix, None).solve(&DVector::from_column_slice(&[3.0, 3e-90])).unwrap();
        assert!((solution[0] - 1.0).abs() < 1e-14 && (solution[1] / 1e90 - 1.0).abs() < 1e-14);
    }
}
