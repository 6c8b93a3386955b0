//! Errors for names that mean nothing where they stand.

use std::collections::HashSet;

use super::compiler::Compiler;
use super::scope::Scope;
use crate::error::{self, Error, Faults, Span};
use crate::formula::syntax::{
    AcceptanceName, Formula, Function, LawName, Tree, TreeKind, built_in_constant, callable_names, foreign_function,
    is_reserved,
};
use crate::formula::tex::Symbols;

/// The hint that lists what an acceptance formula may use.
fn acceptance_names_hint() -> String {
    let [p_old, p_new, q_forward, q_back] = AcceptanceName::DENSITIES;
    let x = AcceptanceName::ONLY_VARIABLE;
    let (x_old, x_new) = (AcceptanceName::VariableOld(x), AcceptanceName::VariableNew(x));
    format!(
        "an acceptance formula has the densities `{p_new}` and `{p_old}`, `{q_forward}` = q(new | old), \
         `{q_back}` = q(old | new), the points `{x_new}` and `{x_old}`, and the constants"
    )
}

/// The error for a call to something that is neither a function nor a distribution.
pub fn unknown_call(
    formula: &Formula,
    tree: &Tree,
    name: &str,
    what: &str,
    choices: impl Iterator<Item = &'static str>,
) -> Error {
    let error =
        formula.fault(Span { end: tree.span.start + name.len(), ..tree.span }, format!("unknown {what} `{name}`"));
    match foreign_function(name) {
        Some(hint) => error.hint(hint),
        None => error.suggest(name, choices),
    }
}

/// Whether the message in a line of an error's summary has this name in it.
fn is_about(line: &str, name: &str) -> bool {
    line.split(';').next().is_some_and(|message| message.contains(&format!("`{name}`")))
}

impl Compiler<'_> {
    fn is_variable(&self, name: &str) -> bool {
        self.variables.iter().any(|variable| variable == name)
    }

    fn knows(&self, name: &str, scope: &Scope) -> bool {
        scope.names.contains_key(name)
            || self.definitions.contains_key(name)
            || is_reserved(name)
            || built_in_constant(name).is_some()
    }

    /// Compiling stops at a formula's first fault. This adds the first use of each other unknown name.
    pub(super) fn with_unknown_names(&self, first: Error, formula: &Formula, scope: &Scope) -> Error {
        const MOST_REPORTED: usize = 20;
        let (first_summary, mut seen) = (first.summary(), HashSet::new());
        let mut is_new = |name: &str| {
            seen.len() < MOST_REPORTED
                && seen.insert(name.to_owned())
                && !first_summary.lines().any(|line| is_about(line, name))
        };
        let mut faults = Faults::default();
        faults.push(first);
        formula.tree.walk(&mut |tree| {
            let error = match &tree.kind {
                TreeKind::Name(name) if !self.knows(name, scope) && is_new(name) => self.unknown_name(name, scope),
                TreeKind::Call(name, _) if !callable_names().any(|known| known == name) && is_new(name) => {
                    self.not_a_function(formula, tree, name, scope)
                }
                _ => return,
            };
            faults.push(error.at(&formula.place_of(tree.span)));
        });
        faults.finish().expect_err("the first fault is among them")
    }

    pub(super) fn unknown_name(&self, name: &str, scope: &Scope) -> Error {
        if self.is_variable(name) {
            let error = Error::new(format!("the variable `{name}` has no value here"));
            return error.hint(if scope.is_acceptance() {
                let (new, old) = (AcceptanceName::VariableNew(name), AcceptanceName::VariableOld(name));
                format!("in an acceptance formula, write `{new}` or `{old}`")
            } else {
                "only constants can stand here; a formula of the variables belongs under [define]".into()
            });
        }
        let known = || scope.names.keys().chain(self.definitions.keys()).map(String::as_str).chain(["pi", "inf"]);
        let symbols = Symbols::default();
        let same_letter = known().find(|known| symbols.text(known) == symbols.text(name));
        let shortened = known().find(|known| known.len() > 3 && name.starts_with(known));
        let is_acceptance_name = AcceptanceName::parse(name)
            .is_some_and(|parsed| parsed.variable().is_none_or(|variable| self.is_variable(variable)));
        Error::new(format!("unknown name `{name}`")).hint(
            match same_letter.or(shortened).or_else(|| error::nearest(name, known())) {
                _ if is_acceptance_name => {
                    "only `acceptance` has this name; elsewhere a variable's own name is the current state".into()
                }
                _ if name == "e" => "write `exp(x)` for a power of e".into(),
                _ if Function::parse(name).is_some() => {
                    format!("`{name}` is a function: write `{name}(…)`, or define the name under [constants]")
                }
                Some(meant) => format!("did you mean `{meant}`?"),
                None if scope.is_acceptance() && name.contains('_') => acceptance_names_hint(),
                None => format!("give it a value under [constants], as in `{name} = 1`"),
            },
        )
    }

    pub(super) fn not_a_function(&self, formula: &Formula, tree: &Tree, name: &str, scope: &Scope) -> Error {
        if self.knows(name, scope) {
            let error = Error::new(format!("`{name}` is a value, not a function"));
            error.hint(format!("write `{name} * (…)` to multiply, or `{name}[…]` for an element"))
        } else if LawName::parse(name).is_some() {
            let error = Error::new(format!("`{name}` is a distribution, and a number is needed here"));
            let function = match name {
                "gamma" => "; the gamma function is `exp(lgamma(x))`",
                "beta" => "; the beta function is `exp(lgamma(a) + lgamma(b) - lgamma(a + b))`",
                _ => "",
            };
            error.hint(format!("its density at x is `pdf({name}(…), x)`{function}"))
        } else if scope.is_acceptance() && matches!(name, "p" | "q" | "f" | "target" | "density") {
            Error::new(format!("unknown function `{name}`")).hint(acceptance_names_hint())
        } else {
            let error = unknown_call(formula, tree, name, "function", callable_names());
            error.hint("the functions are listed in docs/formulas.md")
        }
    }
}
