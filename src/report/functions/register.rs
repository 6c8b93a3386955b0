//! Gives tera the functions, each of which spends some of a template's budget.

use std::sync::Arc;

use tera::{Kwargs, State, Tera};

use super::list::FUNCTIONS;
use super::scope::Scope;
use crate::report::template::Budget;

pub fn register(tera: &mut Tera, scope: &Arc<Scope>, budget: &Arc<Budget>) {
    for (name, function) in FUNCTIONS {
        let (scope, budget) = (Arc::clone(scope), Arc::clone(budget));
        // These look a number up, and the others compile or lay out.
        let work = if matches!(name, "pdf" | "cdf" | "quantile" | "ecdf" | "state") { 300 } else { 3_000 };
        tera.register_function(name, move |kwargs: Kwargs, _: &State| {
            budget.spend(work)?;
            function(&scope, &kwargs).map_err(tera::Error::from)
        });
    }
}
