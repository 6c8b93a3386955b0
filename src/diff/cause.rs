//! Which of a run's inputs differ between two builds.

use crate::case::record::{Record, Settings};

/// The inputs that changed.
#[derive(Default)]
pub struct Cause {
    pub is_reseeded: bool,
    /// Those of the target and the sampler.
    pub model: Vec<Difference>,
    /// Those that decide only which draws are made and kept.
    pub sample: Vec<Difference>,
}

pub struct Difference {
    pub name: String,
    pub values: [String; 2],
}

impl Cause {
    /// `None` unless both records have the run.
    pub fn new(run: &str, old: &Record, new: &Record) -> Option<Self> {
        let (old_run, new_run) = (old.runs.get(run)?, new.runs.get(run)?);
        let mut model = differences(&old.target, &new.target);
        model.extend(differences(&old_run.sampler, &new_run.sampler));
        // A name that only one version uses shows in the formula that changed.
        let is_used = |name: &String| old_run.uses.contains(name) && new_run.uses.contains(name);
        model.extend(differences(&old.names, &new.names).into_iter().filter(|difference| is_used(&difference.name)));
        Some(Self { is_reseeded: old.seed != new.seed, model, sample: differences(&old_run.sample, &new_run.sample) })
    }

    pub fn differences(&self) -> impl Iterator<Item = &Difference> {
        self.model.iter().chain(&self.sample)
    }

    /// Such as "`rho` and the seed changed"; `None` if nothing did.
    pub fn clause(&self) -> Option<String> {
        let names = self.differences().map(|difference| format!("`{}`", difference.name));
        let names: Vec<String> = names.chain(self.is_reseeded.then(|| "the seed".into())).collect();
        (!names.is_empty()).then(|| format!("{} changed", crate::words::listed(names)))
    }
}

fn differences(old: &Settings, new: &Settings) -> Vec<Difference> {
    let names = new.keys().chain(old.keys().filter(|name| !new.contains_key(*name)));
    let difference = |name: &String| {
        let value = |settings: &Settings| settings.get(name).filter(|text| !text.is_empty()).cloned();
        Difference { name: name.clone(), values: [old, new].map(|side| value(side).unwrap_or("(absent)".into())) }
    };
    names.filter(|name| old.get(*name) != new.get(*name)).map(difference).collect()
}
