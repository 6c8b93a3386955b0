//! A Markov chain: a start, then the model's moves over and over.

use crate::error::Result;
use crate::math::Stream;
use crate::model::{Decision, Model, Move, Position};

pub struct Chain<'a> {
    model: &'a Model,
    pub position: Position,
    stream: Stream,
}

impl<'a> Chain<'a> {
    /// Chain number `index` of a model, at its start.
    pub fn new(model: &'a Model, index: usize, mut stream: Stream) -> Result<Self> {
        let mut position = model.position();
        model.starts[index % model.starts.len()].place(&model.target, &mut position, &mut stream)?;
        Ok(Self { model, position, stream })
    }

    /// Makes each move once, and counts those accepted.
    #[inline(always)]
    pub fn step(&mut self) -> Result<usize> {
        self.step_watched(|_, _, _| {})
    }

    /// The same, showing `watch` each decision before the state changes.
    #[inline(always)]
    pub fn step_watched(&mut self, mut watch: impl FnMut(&mut Position, &Move, Decision)) -> Result<usize> {
        let mut accepted = 0;
        for update in &self.model.moves {
            let watch = |position: &mut Position, decision| watch(position, update, decision);
            accepted += usize::from(update.step(&self.model.target, &mut self.position, &mut self.stream, watch)?);
        }
        Ok(accepted)
    }

    /// The reported quantities at the state.
    pub fn derived(&mut self) -> impl Iterator<Item = f64> {
        self.model.derived_at(&mut self.position)
    }
}
