//! Where a chain begins: at fixed values, at random ones, or some of each.

use super::context::Context;
use super::factor::{Factor, Univariate};
use super::position::Position;
use super::spec::PerVariable;
use super::target::Target;
use crate::error::{self, Error, Place, Result};
use crate::formula::{Assembler, Node, Scope, Shape, Slot};
use crate::math::Stream;
use crate::numerals::count;

/// A search for a start handles about this many numbers at most, which takes seconds.
const MOST_WORK: usize = 1_000_000_000;
const FEWEST_TRIES: usize = 100;
const MOST_TRIES: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Start<T = Slot> {
    /// Coordinates and their values.
    fixed: Vec<(usize, f64)>,
    random: Vec<Factor<T>>,
    place: Place,
}

impl Start<Node> {
    pub(super) fn lower(context: &mut Context, given: &PerVariable) -> Result<Self> {
        let (mut fixed, mut random) = (Vec::new(), Vec::new());
        let results = context.assign(given).into_iter().map(|(formula, coordinates)| {
            if context.compiler.is_law(formula) {
                let law = context.compiler.law(formula, &mut Scope::default())?;
                random.extend(context.factors(formula, &law, coordinates)?);
            } else {
                let (values, shape) = context.compiler.constant(formula)?;
                context.check_fit(formula, shape, &coordinates, shape != Shape::Scalar)?;
                fixed.extend(coordinates.zip(values.iter().copied().cycle()));
            }
            Ok(())
        });
        error::all(results)?;
        Ok(Self { fixed, random, place: given.place().clone() })
    }

    pub(super) fn assemble(self, assembler: &mut Assembler) -> Start {
        let random = self.random.iter().map(|factor| factor.assemble(assembler)).collect();
        Start { fixed: self.fixed, random, place: self.place }
    }
}

impl Start {
    /// Puts the state here. A random start is drawn until the target allows it, so that no seed fails where another
    /// works.
    pub fn place(&self, target: &Target, position: &mut Position, stream: &mut Stream) -> Result<()> {
        let affordable = (MOST_WORK / target.cost().max(1)).clamp(FEWEST_TRIES, MOST_TRIES);
        let tries = if self.random.is_empty() { 1 } else { affordable };
        let mut fault = String::new();
        for _ in 0..tries {
            self.fixed.iter().for_each(|&(coordinate, value)| *position.candidate_mut(coordinate) = value);
            self.random.iter().try_for_each(|factor| factor.draw(target, position, stream))?;
            let point = position.candidate().to_vec();
            match target.log_density_at_start(position, &point) {
                Ok(log_density) => {
                    position.set_state(&point, log_density);
                    return Ok(());
                }
                Err(cause) => fault = cause,
            }
        }
        let others =
            if tries == 1 { String::new() } else { format!(", and none of {} draws does better", count(tries)) };
        Err(Error::new(format!("the start {} {fault}{others}", target.describe(position.candidate())))
            .at(&self.place)
            .hint("a chain must start where the target's density is positive and finite"))
    }

    /// Its distribution, in a model of one variable.
    pub fn univariate(&self, target: &Target, position: &Position) -> Result<Univariate> {
        match self.random.first() {
            Some(factor) => factor.univariate(target, position),
            None => Ok(Univariate::Choice(vec![(self.fixed[0].1, 1.0)])),
        }
    }
}
