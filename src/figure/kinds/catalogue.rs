//! Each kind of figure by the name that templates use, with the arguments that it takes.

use super::selection::Selection;
use super::{agreement, chains, distribution, joint, memory, path, running_mean, sweep, target, trace};
use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::figure::{Figure, Request};

struct FigureKind {
    name: &'static str,
    plan: fn(&Selection) -> Result<Figure>,
    /// Its arguments besides the runs.
    takes: &'static [&'static str],
}

const OF_DRAWS: &[&str] = &["variable", "range", "label", "first", "thinned"];
const BINNED: &[&str] = &["variable", "range", "bins", "label", "first", "thinned"];

const KINDS: [FigureKind; 16] = [
    FigureKind { name: "target", plan: target::target, takes: &["variable", "range", "label"] },
    FigureKind { name: "histogram", plan: distribution::histogram, takes: BINNED },
    FigureKind { name: "marginals", plan: distribution::histogram, takes: BINNED },
    FigureKind { name: "density", plan: distribution::density, takes: OF_DRAWS },
    FigureKind { name: "ecdf", plan: agreement::ecdf, takes: OF_DRAWS },
    FigureKind { name: "qq", plan: agreement::qq, takes: OF_DRAWS },
    FigureKind { name: "trace", plan: trace::trace, takes: OF_DRAWS },
    FigureKind {
        name: "running_mean",
        plan: running_mean::running_mean,
        takes: &["variable", "range", "label", "first"],
    },
    FigureKind {
        name: "autocorrelation",
        plan: memory::autocorrelation,
        takes: &["variable", "label", "first", "thinned", "lags"],
    },
    FigureKind { name: "burn_in", plan: memory::burn_in, takes: &["first"] },
    FigureKind { name: "rank", plan: chains::rank, takes: &["variable", "bins", "label", "first", "thinned"] },
    FigureKind { name: "rhat", plan: chains::rhat, takes: &["variable", "label", "first"] },
    FigureKind { name: "acceptance", plan: sweep::acceptance, takes: &["label"] },
    FigureKind { name: "efficiency", plan: sweep::efficiency, takes: &["variable", "label"] },
    FigureKind { name: "pairs", plan: joint::pairs, takes: &["variable", "range", "bins", "first", "thinned"] },
    FigureKind { name: "path", plan: path::path, takes: &["variable", "range", "label", "first"] },
];

/// The figure that a template asks for, ready to draw.
pub fn plan(request: &Request, analysis: &Analysis) -> Result<Figure> {
    let kind = KINDS.iter().find(|kind| kind.name == request.kind).ok_or_else(|| {
        let error = Error::new(format!("there is no kind of figure called `{}`", request.kind));
        error.suggest(&request.kind, KINDS.iter().map(|kind| kind.name))
    })?;
    request.check(kind.takes)?;
    (kind.plan)(&Selection::new(request, analysis)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_kind_with_its_arguments() {
        let manual = include_str!("../../../docs/figures.md");
        for FigureKind { name, takes, .. } in KINDS {
            let row = manual.lines().find(|line| line.starts_with(&format!("| `{name}` |"))).expect(name);
            let arguments: Vec<String> = takes.iter().map(|argument| format!("`{argument}`")).collect();
            assert!(row.ends_with(&format!("| {} |", arguments.join(", "))), "{row}");
        }
    }
}
