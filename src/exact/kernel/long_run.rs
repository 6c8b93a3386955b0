//! Where a chain ends up, and what detailed balance alone says of that.

use super::balance;
use crate::model::{Model, Rule};

/// Where a chain ends up.
#[derive(Clone, Debug, PartialEq)]
pub enum LongRun {
    /// It converges to the target.
    Target,
    /// Every update is in detailed balance, but whether the chain can reach everywhere is not known.
    Balanced,
    /// It converges to another law, or to none. The reason is a clause.
    Wrong(String),
    /// It cannot go from the first point to the second.
    Barrier(f64, f64),
    /// An acceptance formula breaks detailed balance, which alone does not prove a wrong law.
    Unbalanced(String),
    Unknown(String),
}

impl LongRun {
    /// All that can be said when no kernel is solved.
    pub(super) fn from_balance_test(model: &Model) -> Self {
        match balance::first_unbalanced_update(model) {
            Ok(None) => Self::Balanced,
            Ok(Some(update)) => Self::unbalanced(model, update),
            Err(_) => Self::Unknown("its formulas fail at points where the chain may go".into()),
        }
    }

    /// What follows when `update` breaks detailed balance and no law has been computed.
    pub(super) fn unbalanced(model: &Model, update: usize) -> Self {
        let which = match model.moves.len() {
            1 => String::new(),
            _ => format!(" for {}", model.target.coordinates[model.moves[update].coordinates()[0]].name),
        };
        match model.moves[update].metropolis_hastings().map(|update| &update.rule) {
            // An assumption: it fails for the rare proposal that is asymmetric yet keeps the target, as a drift round a
            // circle keeps a uniform one.
            Some(Rule::Metropolis) => Self::Wrong(format!(
                "the proposal{which} is not symmetric, so the Metropolis rule breaks detailed balance"
            )),
            _ => Self::Unbalanced(format!(
                "the acceptance formula breaks detailed balance{which}, which often but not always means a wrong law"
            )),
        }
    }
}
