//! The compiled target: its support, and its log density up to a constant, as a sum of terms.

use super::coordinate::Coordinate;
use super::position::Position;
use crate::error::{Error, Place, Result};
use crate::formula::{Assembler, Node, Routine, Slot};

/// Spread over an array of data, this many of its numbers give a search the data's range.
const LANDMARKS_PER_ARRAY: usize = 8;

#[derive(Clone, Debug)]
pub struct Target {
    pub coordinates: Vec<Coordinate>,
    /// They add up to the log density, but for rounding.
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "every move so far evaluates the whole target"))]
    pub terms: Vec<Term>,
    /// Numbers in the formula, near which the target may have features that a search would miss.
    pub landmarks: Vec<f64>,
    /// Equal for targets that are the same.
    pub key: String,
    pub place: Place,
    /// All the terms at once, with their common work shared, at the candidate.
    pub(super) log_density: Routine,
    /// Where that leaves its result.
    pub(super) log_density_slot: Slot,
}

/// One summand of the log density. A move that changes none of its coordinates leaves it as it was.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "every move so far evaluates the whole target"))]
pub struct Term {
    pub coordinates: Vec<usize>,
    weight: f64,
    routine: Routine,
}

#[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "every move so far evaluates the whole target"))]
impl Term {
    pub fn at_candidate(&self, position: &mut Position) -> f64 {
        self.weight * position.evaluate(&self.routine)
    }
}

impl Target {
    /// `log_density` is a function of the candidate, whose inputs follow the state's.
    pub(super) fn assemble(
        assembler: &mut Assembler,
        coordinates: Vec<Coordinate>,
        log_density: Node,
        place: &Place,
    ) -> Self {
        let graph = assembler.graph;
        let whole = assembler.routine(&[log_density], &[]);
        let term = |(node, weight)| Term {
            coordinates: graph.inputs_of(node).into_iter().map(|input| input - coordinates.len()).collect(),
            weight,
            routine: assembler.routine(&[node], &[]),
        };
        Self {
            terms: graph.terms(log_density).into_iter().map(term).collect(),
            landmarks: graph.constants_in(log_density, LANDMARKS_PER_ARRAY),
            key: format!("{coordinates:?} {}", graph.fingerprint(&[log_density])),
            place: place.clone(),
            log_density: whole,
            log_density_slot: assembler.slot(log_density),
            coordinates,
        }
    }

    /// The count of numbers handled by one evaluation.
    pub fn cost(&self) -> usize {
        self.log_density.cost()
    }

    /// The log density at `point`, which becomes the candidate: -∞ outside the support, and NaN or +∞ where the
    /// formula fails.
    #[inline]
    pub fn log_density_at(&self, position: &mut Position, point: &[f64]) -> f64 {
        position.set_candidate(point);
        let is_inside = self.coordinates.iter().zip(point).all(|(coordinate, &x)| coordinate.admits(x));
        if is_inside { position.evaluate(&self.log_density) } else { f64::NEG_INFINITY }
    }

    /// The log density at a candidate inside the support. Where the formula fails, that is an error.
    #[inline(always)]
    pub(super) fn log_density_at_candidate(&self, position: &mut Position) -> Result<f64> {
        let log_density = position.evaluate(&self.log_density);
        if log_density < f64::INFINITY { Ok(log_density) } else { Err(self.fault(position.candidate(), log_density)) }
    }

    /// The log density at a start, which unlike a candidate may lie on an end of the support; or what is wrong with it.
    pub fn log_density_at_start(&self, position: &mut Position, point: &[f64]) -> Result<f64, String> {
        for (&Coordinate { low, high, integer, .. }, &x) in self.coordinates.iter().zip(point) {
            if !(x.is_finite() && low <= x && x <= high) {
                return Err(format!("is outside the support, which runs from {low} to {high}"));
            } else if integer && x.fract() != 0.0 {
                return Err("is not a whole number".into());
            }
        }
        position.set_candidate(point);
        match position.evaluate(&self.log_density) {
            log if log.is_finite() => Ok(log),
            f64::NEG_INFINITY => Err("has zero density".into()),
            f64::INFINITY => Err("has infinite density".into()),
            _ => Err("has a density that is negative or not a number".into()),
        }
    }

    /// The error for a log density of NaN or +∞.
    #[cold]
    pub fn fault(&self, point: &[f64], log_density: f64) -> Error {
        let what = if log_density.is_nan() { "negative or not a number" } else { "infinite" };
        Error::new(format!("the target's density is {what} at {}", self.describe(point)))
            .at(&self.place)
            .hint("narrow the `support` to where the formula holds, or guard it with `if(test, …, …)`")
    }

    /// A point as an error message shows it.
    pub fn describe(&self, point: &[f64]) -> String {
        const MOST_SHOWN: usize = 12;
        let pairs = self.coordinates.iter().zip(point).take(MOST_SHOWN);
        let shown: Vec<String> = pairs
            .map(|(coordinate, value)| format!("{} = {}", coordinate.name, format!("{value:?}").trim_end_matches(".0")))
            .collect();
        shown.join(", ") + if self.coordinates.len() > MOST_SHOWN { ", …" } else { "" }
    }
}
