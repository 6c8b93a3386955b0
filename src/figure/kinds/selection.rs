//! The runs and variables that a request chooses, how their panels are arranged, and their names in a caption.

use super::shortest;
use super::subject::{self, Subject};
use super::{alt_text, listed};
use crate::analysis::{Analysis, Choice, RunAnalysis};
use crate::error::{Error, Result};
use crate::figure::model::{Grid, Panel};
use crate::figure::{Figure, Request};
use crate::formula::ElementName;
use crate::numerals::count;

/// More would be too small to read.
pub const MOST_PANELS: usize = 24;
const MOST_VARIABLES: usize = 12;

#[derive(Clone)]
pub struct Selection<'a> {
    pub request: &'a Request,
    pub analysis: &'a Analysis,
    /// Neither list is empty.
    pub runs: Vec<&'a RunAnalysis>,
    pub variables: Vec<&'a str>,
    /// How many runs and variables were chosen, before any were left out for want of room.
    chosen: [usize; 2],
}

impl<'a> Selection<'a> {
    pub fn new(request: &'a Request, analysis: &'a Analysis) -> Result<Self> {
        let choice = Choice::new(analysis, request.run_names()?, request.variable_names()?)?;
        let (runs, variables) = (choice.distinct_runs(), choice.shared_quantities());
        Ok(Self { request, analysis, chosen: [runs.len(), variables.len()], runs, variables })
    }

    /// The first few runs and variables.
    pub fn at_most(&self, runs: usize, variables: usize) -> Self {
        let mut fewer = self.clone();
        fewer.runs.truncate(runs);
        fewer.variables.truncate(variables);
        fewer
    }

    /// As much as fits, with a panel for each variable of each run.
    pub fn for_panels(&self) -> Self {
        self.at_most(MOST_PANELS, (MOST_PANELS / self.runs.len()).clamp(1, MOST_VARIABLES))
    }

    /// As much as fits, with a panel for each variable and a line for each run.
    pub fn for_lines(&self) -> Self {
        self.at_most(crate::figure::theme::MOST_SERIES, MOST_VARIABLES)
    }

    /// Without the reported quantities, unless the request names them.
    pub fn of_the_model(&self) -> Self {
        let mut fewer = self.clone();
        if self.request.variable_names().is_ok_and(<[String]>::is_empty) {
            fewer.variables.retain(|name| self.runs[0].variables().iter().any(|variable| variable.name == *name));
            fewer.chosen[1] = fewer.variables.len();
        }
        fewer
    }

    /// For a figure that is about whole runs, and so leaves no variable out.
    pub fn without_variables(&self) -> Self {
        Self { chosen: [self.chosen[0], self.variables.len()], ..self.clone() }
    }

    /// Without the runs that repeat an earlier one's `key`.
    pub fn distinct(&self, key: fn(&RunAnalysis) -> &str) -> Self {
        let runs = unique(self.runs.clone(), |run| key(run));
        Self { chosen: [runs.len(), self.chosen[1]], runs, ..self.clone() }
    }

    /// Run by run, each variable.
    pub fn whole_chains(&self) -> Result<Vec<Subject<'a>>> {
        if self.request.label.is_some() && self.variables.len() > 1 {
            let error = Error::new("one `label` cannot name several variables");
            return Err(error.hint("choose one with `variable`, or give each a label under `[figures]` in the case"));
        }
        let pairs = self.runs.iter().flat_map(|&run| self.variables.iter().map(move |name| (run, name)));
        let subject = |(run, name): (&'a RunAnalysis, &&str)| {
            Ok(Subject::new(self.analysis, run, run.quantity_position(name)?, self.run_title(run), self.request))
        };
        pairs.map(subject).collect()
    }

    /// The same, for a figure that needs draws after burn-in.
    pub fn subjects(&self) -> Result<Vec<Subject<'a>>> {
        let first = self.request.first.unwrap_or(usize::MAX);
        if let Some(RunAnalysis { run, burn_in, .. }) = self.runs.iter().find(|run| run.burn_in >= first) {
            let error =
                Error::new(format!("the first {} steps of the run `{}` are all burn-in", count(first), run.name));
            return Err(error.hint(format!("make `first` more than {}, or show them in a `trace`", count(*burn_in))));
        }
        Ok(self.whole_chains()?.into_iter().map(Subject::narrowed).collect())
    }

    /// The name of the sweep that `run` is a part of.
    pub fn sweep_of(&self, run: &RunAnalysis) -> Option<&'a str> {
        let position = self.analysis.case.run_position(&run.run.name).ok()?;
        self.analysis.case.sweeps.iter().find(|sweep| sweep.runs.contains(&position)).map(|sweep| sweep.name.as_str())
    }

    fn is_one_sweep(&self) -> bool {
        let first = self.sweep_of(self.runs[0]);
        first.is_some() && self.runs.iter().all(|run| self.sweep_of(run) == first)
    }

    /// Such as "wrong" or "step = 0.01".
    pub fn run_title(&self, run: &RunAnalysis) -> String {
        let Some(((constant, value), sweep)) = run.run.parameter.as_ref().zip(self.sweep_of(run)) else {
            return run.run.name.clone();
        };
        let setting = format!("{} = {}", self.analysis.case.symbols.text(constant), shortest(*value));
        if self.is_one_sweep() { setting } else { format!("{sweep}, {setting}") }
    }

    /// A run's title, if there is another to tell it from.
    pub fn panel_title(&self, run: &RunAnalysis) -> String {
        if self.chosen[0] > 1 { self.run_title(run) } else { String::new() }
    }

    /// What tells a subject from the others, in alt text.
    pub fn title(&self, subject: &Subject) -> String {
        match (self.runs.len(), self.variables.len()) {
            (_, 1) => self.panel_title(subject.analysis),
            (1, _) => subject.label.clone(),
            _ => format!("{} ({})", subject.label, subject.run_title),
        }
    }

    pub fn variable_list(&self) -> String {
        let label = |name: &&str| self.request.label.clone().unwrap_or_else(|| subject::label(name, self.analysis));
        let array = |name: &'a str| ElementName::parse(name).and_then(|name| Some((name.array, name.position()?)));
        let follows = |a: &&'a str, b: &&'a str| array(a).is_some_and(|(name, at)| array(b) == Some((name, at + 1)));
        listed(self.variables.chunk_by(follows).flat_map(|elements| match elements {
            [first, _, _, .., last] => vec![format!("{} to {}", label(first), label(last))],
            _ => elements.iter().map(label).collect(),
        }))
    }

    /// The end of a phrase, such as " in the run “wrong”"; nothing if the case has no other run.
    pub fn in_runs(&self) -> String {
        let name = |run: &&RunAnalysis| format!("“{}”", self.sweep_of(run).unwrap_or(&run.run.name));
        let names = || listed(unique(self.runs.iter().map(name).collect(), String::as_str));
        match (&self.runs[..], &self.runs[0].run.parameter) {
            ([only], Some(_)) => format!(" at {}", self.run_title(only)),
            (runs, Some((constant, _))) if self.is_one_sweep() => {
                format!(" at {} values of {}", count(runs.len()), self.analysis.case.symbols.text(constant))
            }
            _ if self.analysis.runs.len() == 1 => String::new(),
            ([_], _) => format!(" in the run {}", names()),
            _ => format!(" in the runs {}", names()),
        }
    }

    /// The end of a phrase that says where the chains are cut short, if they are.
    fn up_to(&self) -> String {
        let first = self.request.first.filter(|&first| self.runs.iter().any(|run| first < run.run.steps));
        first.map(|first| format!(", up to step {}", count(first))).unwrap_or_default()
    }

    /// Such as "θ in the run “main”".
    pub fn scope(&self) -> String {
        format!("{}{}{}", self.variable_list(), self.in_runs(), self.up_to())
    }

    /// Such as "the draws of θ after burn-in in the run “main”".
    pub fn draws_of(&self) -> String {
        let is_thinned = self.request.thinned == Some(true) && self.runs.iter().any(|run| run.run.thin > 1);
        let thinned = if is_thinned { "thinned " } else { "" };
        let after = if self.runs.iter().any(|run| run.burn_in > 0) { " after burn-in" } else { "" };
        format!("the {thinned}draws of {}{after}{}{}", self.variable_list(), self.in_runs(), self.up_to())
    }

    /// The sentences that a caption needs when runs or variables are left out.
    pub fn omissions(&self) -> String {
        let parts = [("runs", self.runs.len()), ("variables", self.variables.len())].into_iter().zip(self.chosen);
        let sentence = |((noun, shown), all): ((&str, usize), usize)| match shown {
            _ if shown == all => String::new(),
            1 => format!(" Only the first of the {} {noun} is shown.", count(all)),
            _ => format!(" Only the first {shown} of the {} {noun} are shown.", count(all)),
        };
        parts.map(sentence).collect()
    }

    /// A panel for each subject, as small multiples.
    pub fn grid(&self, panels: Vec<Panel>) -> Grid {
        let mut grid = self.arranged(self.titled(panels));
        // A column that is one run needs its title once.
        for index in (grid.columns..grid.cells.len()).rev() {
            if let [Some(above), .., Some(panel)] = &mut grid.cells[index - grid.columns..=index]
                && above.title == panel.title
            {
                panel.title.clear();
            }
        }
        grid
    }

    /// The same, for panels whose axes do not name the variable.
    pub fn named_grid(&self, panels: Vec<Panel>, subjects: &[Subject]) -> Grid {
        let titled =
            panels.into_iter().zip(subjects).map(|(panel, subject)| Panel { title: self.title(subject), ..panel });
        self.arranged(titled.collect())
    }

    fn arranged(&self, panels: Vec<Panel>) -> Grid {
        const MOST_COLUMNS: usize = 4;
        match (self.runs.len(), self.variables.len()) {
            (runs @ 2..=MOST_COLUMNS, variables @ 2..) => Grid::table(transposed(&panels, variables), runs),
            (2.., variables @ 2..=MOST_COLUMNS) => Grid::table(panels, variables),
            _ => Grid::wrap(panels),
        }
    }

    /// A panel for each subject, for series against the step.
    pub fn stack(&self, panels: Vec<Panel>) -> Grid {
        if self.runs.len() > 1 && self.variables.len() > 1 {
            self.grid(panels)
        } else {
            Grid::stack(self.titled(panels))
        }
    }

    fn titled(&self, mut panels: Vec<Panel>) -> Vec<Panel> {
        for (row, run) in panels.chunks_mut(self.variables.len()).zip(&self.runs) {
            row.iter_mut().for_each(|panel| panel.title = self.panel_title(run));
        }
        panels
    }

    /// The alt text is the caption's first sentence, `opening`, and then a finding for each subject.
    pub fn figure(
        &self,
        grid: Grid,
        opening: &str,
        remarks: &str,
        subjects: &[Subject],
        findings: impl IntoIterator<Item = String>,
    ) -> Figure {
        let alt = alt_text(opening, subjects.iter().map(|subject| self.title(subject)).zip(findings));
        Figure::new(grid, format!("{opening}.{remarks}{}", self.omissions()), alt)
    }
}

/// The first item with each key.
fn unique<T>(items: Vec<T>, key: impl Fn(&T) -> &str) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.into_iter().filter(|item| seen.insert(key(item).to_owned())).collect()
}

fn transposed(panels: &[Panel], columns: usize) -> Vec<Panel> {
    (0..columns).flat_map(|column| panels.iter().skip(column).step_by(columns)).cloned().collect()
}
