//! What a case's results were made from. A build stores it, so that `check` can name the input that changed.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{BurnIn, Case, Run};
use crate::formula::{Definition, Formula, names_reached};
use crate::model::PerVariable;

/// Settings as text, by the names that they have in a case file.
pub type Settings = IndexMap<String, String>;

/// The content of `inputs.json`. Comments, layout and the way that a data file is saved leave it alone.
#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub seed: u64,
    pub target: Settings,
    /// The constants, definitions and columns that some run uses.
    pub names: Settings,
    pub runs: IndexMap<String, RunRecord>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RunRecord {
    /// What decides where the chain goes in the long run, besides the target.
    pub sampler: Settings,
    /// What decides only which draws are made and kept.
    pub sample: Settings,
    /// Those of the record's `names` that it uses.
    pub uses: Vec<String>,
}

impl Record {
    pub fn new(case: &Case) -> Self {
        let density = if case.target.is_log { "log_density" } else { "density" };
        let mut target = Settings::from([(density.into(), text(&case.target.formula))]);
        let order: Vec<&str> = case.target.variables.iter().map(|variable| variable.name.as_str()).collect();
        target.insert("support".into(), abridged(order.join(", ")));
        for variable in &case.target.variables {
            let (name, whole) = (&variable.name, if variable.integer { ", integer" } else { "" });
            target.insert(
                format!("support.{name}"),
                format!("[{}, {}]{whole}", text(&variable.low), text(&variable.high)),
            );
            target.extend(variable.size.as_ref().map(|size| (format!("size.{name}"), text(size))));
        }
        let runs: IndexMap<String, RunRecord> =
            case.runs.iter().map(|run| (run.name.clone(), run_record(case, run))).collect();
        let used = case.definitions.iter().filter(|(name, _)| runs.values().any(|run| run.uses.contains(name)));
        let names = used.map(|(name, definition)| (name.clone(), definition_text(definition))).collect();
        Self { seed: case.seed, target, names, runs }
    }
}

fn run_record(case: &Case, run: &Run) -> RunRecord {
    let spec = &run.sampler;
    let mut sampler = Settings::from([
        ("proposal".into(), abridged(per_variable(&spec.proposal))),
        ("acceptance".into(), abridged(spec.rule.text().into())),
        ("update".into(), spec.update_name().into()),
    ]);
    sampler.extend(run.parameter.iter().map(|(constant, value)| (format!("sweep.{constant}"), value.to_string())));
    let burn_in = match run.burn_in {
        BurnIn::States(states) => states.to_string(),
        BurnIn::Auto => "auto".into(),
    };
    let sample = [
        ("start", Vec::from_iter(spec.starts.iter().map(per_variable)).join("; ")),
        ("steps", run.steps.to_string()),
        ("chains", run.chains.to_string()),
        ("burn_in", burn_in),
        ("thin", run.thin.to_string()),
        ("stream", run.stream.clone()),
        ("report", Vec::from_iter(spec.report.iter().map(text)).join(", ")),
    ];
    // A swept constant's own definition is not read.
    let definitions = case.definitions_of(run);
    let reached = names_reached([spec.formulas(), case.target.formulas()].concat(), &definitions);
    let is_swept = |name: &str| run.parameter.as_ref().is_some_and(|(constant, _)| constant == name);
    let uses = case.definitions.keys().filter(|name| reached.contains(name.as_str()) && !is_swept(name));
    let sample = sample.into_iter().map(|(key, value)| (key.into(), abridged(value))).collect();
    RunRecord { sampler, sample, uses: uses.cloned().collect() }
}

fn text(formula: &Formula) -> String {
    abridged(formula.text.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn per_variable(formulas: &PerVariable) -> String {
    match formulas {
        PerVariable::Whole(formula) => text(formula),
        PerVariable::Each(formulas, _) => {
            Vec::from_iter(formulas.iter().map(|(name, formula)| format!("{name} = {}", text(formula)))).join(", ")
        }
    }
}

fn definition_text(definition: &Definition) -> String {
    match definition {
        Definition::Constant(formula) | Definition::Derived(formula) => text(formula),
        Definition::Column(values) => {
            let values = values.as_deref().unwrap_or_default();
            let hash = values.iter().fold(Sha256::new(), |hash, value| hash.chain_update(value.to_le_bytes()));
            format!("{} rows of data, checksum {}", values.len(), short(hash))
        }
    }
}

/// A long text's start, and a checksum that stands for the rest.
fn abridged(text: String) -> String {
    const LONGEST: usize = 200;
    if text.len() <= LONGEST {
        return text;
    }
    format!("{}…, checksum {}", &text[..text.floor_char_boundary(LONGEST / 2)], short(Sha256::new_with_prefix(&text)))
}

fn short(hash: Sha256) -> String {
    crate::words::hexadecimal(&hash.finalize()[..6])
}
