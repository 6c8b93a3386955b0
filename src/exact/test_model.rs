//! A model from a few lines of TOML, for unit tests.

use crate::case::Case;
use crate::files::Inputs;
use crate::model::Model;

/// `target` and `run` are the entries of two inline tables.
pub fn model(target: &str, run: &str) -> Model {
    let text = format!("target = {{ {target} }}\nrun = [{{ name = 'only', steps = 1000, {run} }}]");
    let inputs = Inputs { files: [("cases/trial.toml".into(), text.into())].into() };
    Model::clone(&Case::read(&inputs, "trial").unwrap().runs[0].model)
}
