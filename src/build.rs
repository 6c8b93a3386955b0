//! A project's inputs → its report, in memory: no clock, environment or disk.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use crate::analysis::results::CaseResults;
use crate::analysis::{Advance, Analysis};
use crate::case::record::Record;
use crate::case::{Case, case_names};
pub use crate::document::content::Document;
use crate::document::{Body, Chapter, Settings};
use crate::error::{self, Error, Faults, Result};
use crate::files::{Files, Inputs, composed};
use crate::report::{Drawings, Templates};

/// What a build may be told besides its inputs.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Replaces every case's seed.
    pub seed: Option<u64>,
    /// The cases to build; none means all.
    pub cases: &'a [String],
    /// Told, from any thread, the share of the work that is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { seed: None, cases: &[], progress: &|_| {} }
    }
}

/// What a build makes.
pub struct Report {
    /// `report.md`, and each case's results and figures.
    pub files: Files,
    /// The same report, in the form that [`Handout::new`](crate::handout::Handout::new) takes.
    pub document: Document,
    results: Vec<CaseResults>,
}

impl Report {
    /// A sentence for each run whose verdict is not the one that it expects, in the order of the chapters.
    pub fn unexpected_verdicts(&self) -> Vec<String> {
        self.results.iter().flat_map(CaseResults::unexpected_verdicts).collect()
    }
}

/// What [`rebuild`] keeps from one call to the next: each case's analysis and figures.
#[derive(Default)]
pub struct Cache(HashMap<String, Kept>);

struct Kept {
    /// The case's file, data and seed.
    key: (Files, u64),
    analysis: Arc<Analysis>,
    drawings: Drawings,
}

/// One chapter, without the draws behind it.
struct Built {
    body: Body,
    results: CaseResults,
    files: Files,
}

/// Runs every case, and writes the report and its figures.
pub fn build(inputs: &Inputs, options: &Options) -> Result<Report> {
    assemble(inputs, options, None)
}

/// Like [`build`], but runs and draws only what changed since the last call with this cache.
pub fn rebuild(inputs: &Inputs, options: &Options, cache: &mut Cache) -> Result<Report> {
    assemble(inputs, options, Some(Mutex::new(cache)))
}

fn assemble(inputs: &Inputs, options: &Options, cache: Option<Mutex<&mut Cache>>) -> Result<Report> {
    let mut faults = Faults::default();
    let settings = faults.keep(Settings::read(inputs));
    let names = case_names(inputs, &mut faults);
    let cases = read(inputs, &chosen_names(&names, options.cases, &mut faults), options.seed, &mut faults);
    let templates = faults.keep(Templates::read(inputs, &names));
    // The sound cases are run even so, because only then do the faults in their templates show.
    let built = templates.as_ref().map_or_else(Vec::new, |templates| {
        let size = |case: &Case| case.runs.iter().map(|run| (run.steps * run.chains) as f64).sum::<f64>();
        let (total, done) = (cases.iter().map(size).sum::<f64>(), Mutex::new(0.0));
        let build = |case: &Case| {
            let advance = |share: f64| {
                let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
                *done += share * size(case) / total;
                (options.progress)(*done);
            };
            chapter(case, inputs, templates, cache.as_ref(), &advance)
        };
        // A refusal must come at once, so long runs wait until the other faults are mended.
        const QUICK: f64 = 5e6;
        if faults.is_empty() || total <= QUICK {
            cases.par_iter().with_max_len(1).map(build).collect()
        } else {
            Vec::new()
        }
    });
    let built = faults.keep(error::all(built));
    faults.finish()?;
    let ((settings, templates), built) = settings.zip(templates).zip(built).expect("what has no fault is whole");

    let (mut files, mut chapters, mut results) = (Files::new(), Vec::new(), Vec::new());
    for (number, (case, mut built)) in (1..).zip(cases.into_iter().zip(built)) {
        files.append(&mut built.files);
        chapters.push(Chapter { name: case.name, number, title: case.title, body: built.body });
        results.push(built.results);
    }
    let document = Document { settings, front: templates.front(&results)?, chapters };
    files.append(&mut document.own_files(inputs)?);
    files.insert("report.md".into(), document.markdown().into_bytes());
    Ok(Report { files, document, results })
}

fn chapter(
    case: &Case,
    inputs: &Inputs,
    templates: &Templates,
    cache: Option<&Mutex<&mut Cache>>,
    advance: Advance,
) -> Result<Built> {
    const ANALYSIS_SHARE: f64 = 0.85;
    let cache = || cache.map(|cache| cache.lock().unwrap_or_else(PoisonError::into_inner));
    let key = cache().map(|_| {
        let paths = [&case.source.path].into_iter().chain(&case.data);
        (paths.map(|path| (path.clone(), inputs.files[path].clone())).collect(), case.seed)
    });
    let kept = cache().and_then(|mut cache| cache.0.remove(&case.name)).filter(|kept| Some(&kept.key) == key.as_ref());
    let (analysis, mut drawings) = match kept {
        Some(kept) => (kept.analysis, kept.drawings),
        None => (Arc::new(Analysis::new(case.clone(), &|share| advance(share * ANALYSIS_SHARE))?), Drawings::default()),
    };
    let results = analysis.results.clone();
    let rendered = templates.chapter(&analysis, &mut drawings);
    advance(1.0 - ANALYSIS_SHARE);
    if let Some((mut cache, key)) = cache().zip(key) {
        cache.0.insert(case.name.clone(), Kept { key, analysis, drawings });
    }
    let (body, mut files) = rendered?;
    files.insert(format!("{}/results.json", case.name), format!("{:#}\n", results.to_json()).into_bytes());
    let record = serde_json::to_string_pretty(&Record::new(case)).expect("a record is texts and numbers");
    files.insert(format!("{}/inputs.json", case.name), format!("{record}\n").into_bytes());
    Ok(Built { body, results, files })
}

/// The cases with these names, or all of them, in the order of their chapters.
pub(crate) fn read_cases(inputs: &Inputs, names: &[String], seed: Option<u64>) -> Result<Vec<Case>> {
    let mut faults = Faults::default();
    let names = chosen_names(&case_names(inputs, &mut faults), names, &mut faults);
    let cases = read(inputs, &names, seed, &mut faults);
    faults.finish().map(|()| cases)
}

fn chosen_names(names: &[String], chosen: &[String], faults: &mut Faults) -> Vec<String> {
    let chosen: Vec<String> = chosen.iter().map(|name| composed(name)).collect();
    for name in chosen.iter().filter(|name| !names.contains(name)) {
        faults.push(Error::new(format!("the project has no case `{name}`")).suggest(name, names));
    }
    if names.is_empty() && faults.is_empty() {
        faults.push(Error::new("the project has no case").hint("add one with `mhreport new NAME`"));
    }
    names.iter().filter(|name| chosen.is_empty() || chosen.contains(name)).cloned().collect()
}

fn read(inputs: &Inputs, names: &[String], seed: Option<u64>, faults: &mut Faults) -> Vec<Case> {
    let read: Vec<Result<Case>> = names.par_iter().map(|name| Case::read(inputs, name)).collect();
    let mut cases: Vec<Case> = read.into_iter().filter_map(|case| faults.keep(case)).collect();
    cases.iter_mut().for_each(|case| case.seed = seed.unwrap_or(case.seed));
    let order = |case: &Case| case.order.unwrap_or(f64::INFINITY);
    cases.sort_by(|a, b| order(a).total_cmp(&order(b)).then_with(|| a.name.cmp(&b.name)));
    cases
}
