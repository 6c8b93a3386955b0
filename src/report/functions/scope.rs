//! What one chapter's functions work on.

use std::sync::{Arc, Mutex};

use crate::analysis::{Analysis, RunAnalysis};
use crate::error::Result;
use crate::report::figures::Drawings;

pub struct Scope {
    pub analysis: Arc<Analysis>,
    pub drawings: Mutex<Drawings>,
}

impl Scope {
    /// The position of the run named, or of the first.
    pub(super) fn run_position(&self, name: Option<String>) -> Result<usize> {
        name.map_or(Ok(0), |name| self.analysis.case.run_position(&name))
    }

    pub(super) fn run(&self, name: Option<String>) -> Result<&RunAnalysis> {
        Ok(&self.analysis.runs[self.run_position(name)?])
    }
}

/// The position of the quantity named, or of the first.
pub fn quantity_position(run: &RunAnalysis, name: Option<String>) -> Result<usize> {
    name.map_or(Ok(0), |name| run.quantity_position(&name))
}
