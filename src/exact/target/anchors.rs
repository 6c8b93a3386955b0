//! Places that the case itself suggests for the target's mass: the chains' starts, and the numbers in its formula.

use crate::math::Stream;
use crate::model::Model;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// Each start adds points to the search, so only this many are taken from a model.
const STARTS_PER_MODEL: usize = 16;
/// The same limit over all models.
const MOST_STARTS: usize = 32;

/// Where chains may start. A fixed stream keeps the search apart from the seed.
pub fn starts(models: &[&Model]) -> Vec<Vec<f64>> {
    let mut stream = Stream::new(0, "", "starts", 0);
    let mut points: Vec<Vec<f64>> = Vec::new();
    for model in models {
        let mut position = model.position();
        for start in model.starts.iter().take(STARTS_PER_MODEL) {
            if start.place(&model.target, &mut position, &mut stream).is_ok()
                && points.len() < MOST_STARTS
                && !points.iter().any(|point| point == position.state())
            {
                points.push(position.state().to_vec());
            }
        }
    }
    points
}

/// Places on one axis from which to search: the starts, and up to `most` numbers from the formula.
pub fn on_axis(model: &Model, starts: &[Vec<f64>], axis: usize, most: usize) -> Vec<f64> {
    let signed = model.target.landmarks.iter().flat_map(|&x| [x, -x]);
    let mut landmarks: Vec<f64> = signed.filter(|&x| model.target.coordinates[axis].admits(x)).collect();
    landmarks.sort_by(f64::total_cmp);
    landmarks.dedup();
    let thinned = landmarks.iter().step_by(landmarks.len().div_ceil(most.max(1)).max(1)).take(most);
    starts.iter().map(|start| &start[axis]).chain(thinned).copied().collect()
}
