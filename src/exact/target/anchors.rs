//! x

use crate::math::Stream;
use crate::model::Model;

/// Where chains may start. A fixed stream keeps the search apart from the seed.
pub fn starts(models: &[&Model]) -> Vec<Vec<f64>> {
    let mut stream = Stream::new(0, "", "starts", 0);
    let mut points: Vec<Vec<f64>> = Vec::new();
    for model in models {
        let mut position = model.position();
        for start in model.starts.iter().take(16) {
            if start.place(&model.target, &mut position, &mut stream).is_ok()
                && points.len() < 32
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
