//! Small samplers for unit tests.

use std::sync::Arc;

use crate::case::Case;
use crate::exact::target::{Marginal, Target};
use crate::files::Inputs;
use crate::model::Model;

/// A sampler for the standard normal density, and that law.
pub fn on_standard_normal(proposal: &str, rule: &str) -> (Model, Arc<Marginal>) {
    let text = format!(
        "target = {{ density = 'exp(-x^2 / 2)', support = {{ x = [-inf, inf] }} }}\n\
         run = [{{ name = 'only', proposal = '{proposal}', acceptance = '{rule}', start = 0.5, steps = 1000 }}]"
    );
    let inputs = Inputs { files: [("cases/normal.toml".into(), text.into())].into() };
    let model = Model::clone(&Case::read(&inputs, "normal").unwrap().runs[0].model);
    let law = Target::new(&[&model]).unwrap().marginals.unwrap().remove(0);
    (model, law)
}
