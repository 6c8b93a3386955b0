//! A case's target, samplers and definitions as TeX.

use crate::case::{Case, Run};
use crate::error::{Error, Result};
use crate::formula::{AcceptanceName, Compiler, Definition, ElementName, Formula};
use crate::model::{PerVariable, Rule};
use crate::numerals::count;

const PARTS: [&str; 5] = ["target", "support", "proposal", "acceptance", "start"];

/// One of [`PARTS`], or the definition of a name.
pub fn part(case: &Case, run: &Run, name: &str) -> Result<String> {
    let joined = |parts: Vec<String>| parts.join(r", \quad ");
    Ok(match name {
        "target" if case.target.is_log => {
            format!(r"\log p({}) = {} + \text{{constant}}", state(case, ""), tex(case, &case.target.formula))
        }
        "target" => format!(r"p({}) \propto {}", state(case, ""), tex(case, &case.target.formula)),
        "support" => joined(support(case, run)),
        "proposal" => joined(proposals(case, run)),
        "acceptance" => acceptance(case, &run.sampler.rule),
        "start" => joined(starts(case, run)),
        _ => definition(case, run, name)?,
    })
}

pub fn tex(case: &Case, formula: &Formula) -> String {
    formula.tex(&|name| Some(case.symbols.tex(name)))
}

/// The variables, each followed by `prime`.
fn state(case: &Case, prime: &str) -> String {
    let names: Vec<String> =
        case.target.variables.iter().map(|variable| case.symbols.tex(&variable.name) + prime).collect();
    match &names[..] {
        [first, _, _, _, _, .., last] => format!(r"{first}, \dots, {last}"),
        _ => names.join(", "),
    }
}

fn support(case: &Case, run: &Run) -> Vec<String> {
    let describe = |variable: &crate::model::VariableSpec| {
        let is_own = |name: &str| ElementName::parse(name).map_or(name, |element| element.array) == variable.name;
        let elements: Vec<_> =
            run.model.target.coordinates.iter().filter(|coordinate| is_own(&coordinate.name)).collect();
        let (low, high) = (tex(case, &variable.low), tex(case, &variable.high));
        let name = case.symbols.tex(&if variable.size.is_some() {
            ElementName { array: &variable.name, index: "i" }.to_string()
        } else {
            variable.name.clone()
        });
        let range = match (variable.integer, elements[0].low.is_finite(), elements[0].high.is_finite()) {
            (true, true, true) => format!(r"{name} = {low}, \dots, {high}"),
            (true, true, false) => format!(r"{name} \in \mathbb{{Z}},\ {name} \ge {low}"),
            (true, false, true) => format!(r"{name} \in \mathbb{{Z}},\ {name} \le {high}"),
            (true, false, false) => format!(r"{name} \in \mathbb{{Z}}"),
            (false, true, true) => format!("{low} < {name} < {high}"),
            (false, true, false) => format!("{name} > {low}"),
            (false, false, true) => format!("{name} < {high}"),
            (false, false, false) => format!(r"{name} \in \mathbb{{R}}"),
        };
        if variable.size.is_some() {
            format!(r"{range} \text{{ for }} i = 1, \dots, {}", elements.len())
        } else {
            range
        }
    };
    case.target.variables.iter().map(describe).collect()
}

/// `x = 3` or `x ∼ …` for each formula, with `prime` after the names.
fn assignments(case: &Case, formulas: &PerVariable, prime: &str) -> Vec<String> {
    let assign = |name: String, formula: &Formula| {
        format!("{name} {} {}", if formula.denotes_law(&case.definitions) { r"\sim" } else { "=" }, tex(case, formula))
    };
    match formulas {
        PerVariable::Whole(formula) if case.target.variables.len() > 1 => {
            vec![assign(format!("({})", state(case, prime)), formula)]
        }
        PerVariable::Whole(formula) => vec![assign(state(case, prime), formula)],
        PerVariable::Each(formulas, _) => {
            formulas.iter().map(|(name, formula)| assign(case.symbols.tex(name) + prime, formula)).collect()
        }
    }
}

pub fn proposals(case: &Case, run: &Run) -> Vec<String> {
    assignments(case, &run.sampler.proposal, "'")
}

/// One entry for each start.
pub fn starts(case: &Case, run: &Run) -> Vec<String> {
    const MOST_SHOWN: usize = 6;
    let each = run.sampler.starts.iter().take(MOST_SHOWN).map(|start| assignments(case, start, "").join(r",\ "));
    each.chain((run.sampler.starts.len() > MOST_SHOWN).then(|| r"\dots".into())).collect()
}

/// The probability of accepting a candidate.
pub fn acceptance(case: &Case, rule: &Rule) -> String {
    // Written out six times, a longer list would not fit on a line.
    let (old, new) = match case.target.variables.len() {
        ..=2 => (state(case, ""), state(case, "'")),
        _ => (r"\text{old}".into(), r"\text{new}".into()),
    };
    let (forward, back) = (format!(r"q({new} \mid {old})"), format!(r"q({old} \mid {new})"));
    let rename = |name: &str| {
        let variable = |stem: &str| {
            case.target.variables.iter().find(|variable| variable.name == stem).or(case
                .target
                .variables
                .first()
                .filter(|_| stem == AcceptanceName::ONLY_VARIABLE))
        };
        match AcceptanceName::parse(name)? {
            AcceptanceName::TargetNew => Some(format!("p({new})")),
            AcceptanceName::TargetOld => Some(format!("p({old})")),
            AcceptanceName::ProposalForward => Some(forward.clone()),
            AcceptanceName::ProposalBack => Some(back.clone()),
            AcceptanceName::VariableOld(stem) => variable(stem).map(|variable| case.symbols.tex(&variable.name)),
            AcceptanceName::VariableNew(stem) => {
                variable(stem).map(|variable| format!("{{{}'}}", case.symbols.tex(&variable.name)))
            }
        }
    };
    let ratio = match rule {
        Rule::Hastings => format!(r"\frac{{p({new})\, {back}}}{{p({old})\, {forward}}}"),
        Rule::Metropolis => format!(r"\frac{{p({new})}}{{p({old})}}"),
        Rule::Formula(formula) => formula.tex(&|name| rename(name).or_else(|| Some(case.symbols.tex(name)))),
    };
    format!(r"\min\left(1,\ {ratio}\right)")
}

fn definition(case: &Case, run: &Run, name: &str) -> Result<String> {
    const LONGEST: usize = 400;
    let definitions = case.definitions_of(run);
    let described =
        |length: usize| format!(r"{} = \text{{a list of {} numbers}}", case.symbols.tex(name), count(length));
    match definitions.get(name) {
        Some(Definition::Constant(formula)) if formula.text.len() > LONGEST => {
            Ok(described(Compiler::new(&definitions, Vec::new()).constant(formula)?.0.len()))
        }
        Some(Definition::Constant(formula) | Definition::Derived(formula)) => {
            Ok(format!("{} = {}", case.symbols.tex(name), tex(case, formula)))
        }
        Some(Definition::Column(column)) => Ok(described(column.clone()?.len())),
        None => {
            let choices = PARTS.into_iter().chain(definitions.keys().map(String::as_str));
            Err(Error::new(format!("the case has no formula called `{name}`")).suggest(name, choices))
        }
    }
}

/// A number as this report writes it, for use between dollar signs.
pub fn number_to_tex(number: &str) -> String {
    const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
    if number.contains(|c: char| c.is_ascii_alphabetic()) {
        return format!(
            r"\text{{{}}}",
            number.replace(|c: char| !(c.is_alphanumeric() || " .,()'-−:".contains(c)), "")
        );
    }
    let lower = |c: char| {
        RAISED.chars().position(|raised| raised == c).map(|digit| char::from_digit(digit as u32, 10).unwrap_or('-'))
    };
    let mut tex = String::new();
    for run in Vec::from_iter(number.chars()).chunk_by(|&a, &b| lower(a).is_some() && lower(b).is_some()) {
        tex += &match run[0] {
            ',' => "{,}".into(),
            '−' => "-".into(),
            '×' => r" \times ".into(),
            '±' => r"\pm".into(),
            '%' => r"\%".into(),
            '∞' => r"\infty".into(),
            '\u{a0}' => " ".into(),
            first if lower(first).is_some() => {
                format!("^{{{}}}", run.iter().filter_map(|&c| lower(c)).collect::<String>())
            }
            other => other.to_string(),
        };
    }
    tex
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_meaning_in_tex() {
        assert_eq!(number_to_tex("−1,200.5\u{a0}±\u{a0}3%"), r"-1{,}200.5 \pm 3\%");
        assert_eq!(number_to_tex("1.5×10⁻¹²"), r"1.5 \times 10^{-12}");
        assert_eq!(number_to_tex("not available"), r"\text{not available}");
    }
}
