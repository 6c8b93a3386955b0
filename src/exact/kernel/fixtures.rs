//! Small samplers for unit tests.

use std::sync::Arc;

use crate::exact::target::{Marginal, TargetLaw};
use crate::exact::test_model::model;
use crate::model::Model;

/// A sampler for the standard normal density, and that law.
pub fn on_standard_normal(proposal: &str, rule: &str) -> (Model, Arc<Marginal>) {
    let run = format!("proposal = '{proposal}', acceptance = '{rule}', start = 0.5");
    let model = model("density = 'exp(-x^2 / 2)', support = { x = [-inf, inf] }", &run);
    let law = TargetLaw::new(&[&model]).unwrap().marginals.unwrap().remove(0);
    (model, law)
}
