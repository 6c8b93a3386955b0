//! Typesets formulas as they would stand on a blackboard.

use std::ops::Range;

use super::symbol::Symbols;
use crate::formula::syntax::{Argument, Formula, LawName, Operator, Precedence, Tree, TreeKind};

/// A longer array would crowd its line, so it is shown as its first few items, dots and its last.
const MOST_ITEMS_IN_FULL: usize = 12;
const ITEMS_BEFORE_DOTS: usize = 6;

impl Formula {
    /// The formula in TeX. `rename` may give a name TeX of its own.
    pub fn tex(&self, rename: &dyn Fn(&str) -> Option<String>) -> String {
        Printer { rename, inline_fractions: false }.print(&self.tree).0
    }
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    rename: &'a dyn Fn(&str) -> Option<String>,
    /// Stacked fractions are too small to read in an exponent.
    inline_fractions: bool,
}

fn bracket(tex: &str) -> String {
    // Plain brackets sit closer, and are enough around one line of text.
    let is_tall = ["\\frac", "\\sum", "\\prod", "\\begin", "\\left", "^"].iter().any(|mark| tex.contains(mark));
    if is_tall { format!("\\left({tex}\\right)") } else { format!("({tex})") }
}

/// Factors side by side, with a dot or a space only where they would run together.
fn juxtapose(factors: impl Iterator<Item = String>) -> String {
    let is_word = |tex: &str| ["\\mathrm", "\\text", "\\mathbf", "\\frac"].iter().any(|mark| tex.starts_with(mark));
    let (mut tex, mut before) = (String::new(), String::new());
    for factor in factors {
        tex += if before.is_empty() {
            ""
        } else if factor.starts_with(|first: char| first.is_ascii_digit())
            || (factor.starts_with("\\frac") && before.parse::<f64>().is_ok())
        {
            " \\cdot "
        } else if is_word(&before) || is_word(&factor) || before.ends_with(')') {
            " \\, "
        } else {
            " "
        };
        tex += &factor;
        before = factor;
    }
    tex
}

/// Whether a factor written next would seem to stand under a Σ or a Π, or a dividing stroke.
fn captures_next_factor(tree: &Tree) -> bool {
    match &tree.kind {
        TreeKind::Call(name, _) => matches!(name.as_str(), "sum" | "prod"),
        TreeKind::Negate(inner) => captures_next_factor(inner),
        TreeKind::Chain(_, _, rest) => {
            rest.last().is_some_and(|(operator, last)| *operator == Operator::Divide || captures_next_factor(last))
        }
        _ => false,
    }
}

fn number(value: f64) -> (String, Precedence) {
    // These limits are matters of taste: 0.0001, 250000 and 1234567 read best in full, and 2.5 × 10⁶ as a power.
    const ALWAYS_IN_FULL: Range<f64> = 1e-4..1e6;
    const IN_FULL_UNLESS_ROUND: Range<f64> = 1e6..1e15;
    const LONGEST_ROUND: usize = "1.25e6".len();
    let scientific = format!("{value:e}");
    match scientific.split_once('e') {
        _ if value == f64::INFINITY => ("\\infty".into(), Precedence::Atom),
        _ if value < 0.0 => (format!("-{}", number(-value).0), Precedence::Sign),
        _ if value == 0.0
            || ALWAYS_IN_FULL.contains(&value)
            || (IN_FULL_UNLESS_ROUND.contains(&value) && scientific.len() > LONGEST_ROUND) =>
        {
            (value.to_string(), Precedence::Atom)
        }
        Some(("1", exponent)) => (format!("10^{{{exponent}}}"), Precedence::Power),
        Some((digits, exponent)) => (format!("{digits} \\times 10^{{{exponent}}}"), Precedence::Product),
        None => (scientific, Precedence::Atom),
    }
}

impl Printer<'_> {
    /// `tree`, bracketed unless it binds at least as strongly as `weakest`.
    fn operand(self, tree: &Tree, weakest: Precedence) -> String {
        let (tex, precedence) = self.print(tree);
        if precedence < weakest { bracket(&tex) } else { tex }
    }

    fn list<'t>(self, trees: impl IntoIterator<Item = &'t Tree>, separator: &str) -> String {
        trees.into_iter().map(|tree| self.print(tree).0).collect::<Vec<_>>().join(separator)
    }

    fn print(self, tree: &Tree) -> (String, Precedence) {
        let small = Self { inline_fractions: true, ..self };
        match &tree.kind {
            TreeKind::Number(value) => number(*value),
            TreeKind::Name(name) if name == "inf" => number(f64::INFINITY),
            TreeKind::Name(name) => {
                ((self.rename)(name).unwrap_or_else(|| Symbols::default().tex(name)), Precedence::Atom)
            }
            TreeKind::Negate(inner) => {
                let (tex, precedence) = self.print(inner);
                (
                    format!(
                        "-{}",
                        if precedence < Precedence::Product || tex.starts_with('-') { bracket(&tex) } else { tex }
                    ),
                    Precedence::Sign,
                )
            }
            TreeKind::Power(base, exponent) => {
                let base = self.operand(base, Precedence::Atom);
                let base = if base.contains('^') && !base.ends_with(')') { format!("{{{base}}}") } else { base };
                (format!("{base}^{{{}}}", small.print(exponent).0), Precedence::Power)
            }
            TreeKind::Chain(Precedence::Product, first, rest) => self.product(first, rest),
            TreeKind::Chain(precedence, first, rest) => {
                let mut tex = self
                    .operand(first, if *precedence == Precedence::Comparison { Precedence::Sum } else { *precedence });
                for (operator, tree) in rest {
                    let (operand, inner) = self.print(tree);
                    let is_loose = inner <= *precedence || (*precedence == Precedence::Sum && operand.starts_with('-'));
                    tex += &format!(" {} {}", symbol(*operator), if is_loose { bracket(&operand) } else { operand });
                }
                (tex, *precedence)
            }
            TreeKind::Call(name, arguments) => self.call(name, arguments),
            TreeKind::Array(rows) if rows.iter().all(|row| matches!(row.kind, TreeKind::Array(_))) => {
                let rows = rows.iter().filter_map(|row| {
                    if let TreeKind::Array(cells) = &row.kind { Some(self.list(cells, " & ")) } else { None }
                });
                (
                    format!("\\begin{{pmatrix}} {} \\end{{pmatrix}}", rows.collect::<Vec<_>>().join(" \\\\ ")),
                    Precedence::Atom,
                )
            }
            TreeKind::Array(items) if items.len() > MOST_ITEMS_IN_FULL => (
                bracket(&format!(
                    "{}, \\dots, {}",
                    self.list(&items[..ITEMS_BEFORE_DOTS], ", "),
                    self.list(items.last(), "")
                )),
                Precedence::Atom,
            ),
            TreeKind::Array(items) => (bracket(&self.list(items, ", ")), Precedence::Atom),
            TreeKind::Index(array, indices) => {
                let array = self.operand(array, Precedence::Atom);
                let array = if array.contains('_') { format!("{{{array}}}") } else { array };
                (format!("{array}_{{{}}}", small.list(indices, ",")), Precedence::Atom)
            }
        }
    }

    /// A factor, in brackets if it is looser than a product or its end could be mistaken.
    fn factor(self, tree: &Tree, is_first: bool, is_last: bool) -> String {
        match self.print(tree) {
            (tex, precedence)
                if precedence <= Precedence::Comparison
                    && matches!(tree.kind, TreeKind::Chain(kind, ..) if kind == precedence) =>
            {
                format!("\\mathbf{{1}}{}", bracket(&tex))
            }
            (tex, precedence) if precedence < Precedence::Product || (precedence == Precedence::Sign && !is_first) => {
                bracket(&tex)
            }
            (tex, _) if !is_last && captures_next_factor(tree) => bracket(&tex),
            (tex, _) => tex,
        }
    }

    fn factors(self, trees: &[&Tree], is_last: bool) -> String {
        let last = trees.len() - 1;
        juxtapose((0..=last).map(|index| self.factor(trees[index], index == 0, is_last && index == last)))
    }

    /// Some factors over others. `is_last` says that no further factor follows.
    fn fraction(self, above: &[&Tree], below: &[&Tree], is_last: bool) -> String {
        let small = Self { inline_fractions: true, ..self };
        let stacked =
            |trees: &[&Tree]| if let [only] = trees { small.print(only).0 } else { small.factors(trees, true) };
        match below {
            [] => self.factors(above, is_last),
            _ if !self.inline_fractions => format!("\\frac{{{}}}{{{}}}", stacked(above), stacked(below)),
            _ => {
                let divisor =
                    if let [only] = below { self.operand(only, Precedence::Power) } else { bracket(&stacked(below)) };
                let quotient = format!("{}/{divisor}", self.factors(above, false));
                if is_last { quotient } else { bracket(&quotient) }
            }
        }
    }

    fn product(self, first: &Tree, rest: &[(Operator, Tree)]) -> (String, Precedence) {
        if rest.iter().any(|(operator, _)| *operator == Operator::Remainder) {
            let mut tex = self.operand(first, Precedence::Power);
            for (operator, tree) in rest {
                tex += &format!(" {} {}", symbol(*operator), self.operand(tree, Precedence::Power));
            }
            return (tex, Precedence::Comparison);
        }
        // The sign goes before a fraction, not on top of it.
        let (is_negative, first) =
            if let TreeKind::Negate(inner) = &first.kind { (true, &**inner) } else { (false, first) };
        let mut fractions = vec![(vec![first], Vec::new())];
        for (operator, tree) in rest {
            match (operator, fractions.last_mut()) {
                (Operator::Divide, Some((_, below))) => below.push(tree),
                (_, Some((above, below))) if below.is_empty() => above.push(tree),
                _ => fractions.push((vec![tree], Vec::new())),
            }
        }
        let printed = fractions.iter().enumerate().map(|(index, (above, below))| {
            let tex = self.fraction(above, below, index + 1 == fractions.len());
            if tex.starts_with('-') && (index > 0 || is_negative) { bracket(&tex) } else { tex }
        });
        let tex = juxtapose(printed);
        if is_negative { (format!("-{tex}"), Precedence::Sign) } else { (tex, Precedence::Product) }
    }

    fn arguments(self, arguments: &[Argument]) -> String {
        let printed = arguments.iter().map(|argument| {
            let value = self.print(&argument.value).0;
            argument.name.as_ref().map_or_else(|| value.clone(), |name| format!("\\mathrm{{{name}}} = {value}"))
        });
        printed.collect::<Vec<_>>().join(",\\, ")
    }

    fn call(self, name: &str, arguments: &[Argument]) -> (String, Precedence) {
        // Printed only where it is used: printing twice at each level would take exponential time.
        let inside = || self.arguments(arguments);
        let applied = |function: &str| (format!("{function}{}", bracket(&inside())), Precedence::Power);
        let values: Vec<&Tree> = arguments.iter().map(|argument| &argument.value).collect();
        match (name, &values[..]) {
            ("exp", [Tree { kind: TreeKind::Call(inner, arguments), .. }]) if inner == "lgamma" => {
                (format!("\\Gamma{}", bracket(&self.arguments(arguments))), Precedence::Power)
            }
            ("choice", [Tree { kind: TreeKind::Array(items), .. }]) => {
                (format!("\\mathrm{{Uniform}}\\lbrace {} \\rbrace", self.list(items, ",\\, ")), Precedence::Power)
            }
            ("sqrt", _) => (format!("\\sqrt{{{}}}", inside()), Precedence::Power),
            ("abs", _) => (format!("\\left\\lvert {} \\right\\rvert", inside()), Precedence::Atom),
            ("floor", _) => (format!("\\left\\lfloor {} \\right\\rfloor", inside()), Precedence::Atom),
            ("exp" | "log" | "sin" | "cos" | "tan" | "tanh" | "min" | "max", _) => applied(&format!("\\{name}")),
            ("atan", _) => applied("\\arctan"),
            ("lgamma", _) => applied("\\log\\Gamma"),
            ("log1p", [x]) => (
                format!("\\log{}", bracket(&format!("1 + {}", self.operand(x, Precedence::Product)))),
                Precedence::Power,
            ),
            ("expm1", _) => (format!("{} - 1", applied("\\exp").0), Precedence::Sum),
            ("sum" | "prod", [x]) => (format!("\\{name} {}", self.factor(x, false, true)), Precedence::Product),
            ("grad", _) => (format!("\\frac{{\\partial \\log p}}{{\\partial {}}}", inside()), Precedence::Product),
            ("if", [test, yes, no]) => {
                let [test, yes, no] = [test, yes, no].map(|tree| self.print(tree).0);
                (
                    format!(
                        "\\begin{{cases}} {yes} & \\text{{if }} {test} \\\\ {no} & \\text{{otherwise}} \\end{{cases}}"
                    ),
                    Precedence::Or,
                )
            }
            ("pdf" | "logpdf" | "cdf", [law, x]) => {
                let (function, given) = match &law.kind {
                    TreeKind::Call(family, parameters) => {
                        (law_name(family), format!(" \\mid {}", self.arguments(parameters)))
                    }
                    _ => (self.print(law).0, String::new()),
                };
                let at = bracket(&format!("{}{given}", self.print(x).0));
                let tex = match name {
                    "pdf" => format!("{function}{at}"),
                    "logpdf" => format!("\\log {function}{at}"),
                    _ => format!("F_{{{function}}}{at}"),
                };
                (tex, Precedence::Power)
            }
            _ => applied(&law_name(name)),
        }
    }
}

/// The upright name of a distribution, or of a function that TeX lacks.
fn law_name(name: &str) -> String {
    let shown = match LawName::parse(name) {
        Some(LawName::Family(family)) => family.entry().tex,
        Some(LawName::MvNormal) => "Normal",
        Some(LawName::Choice) => "Choice",
        Some(LawName::Truncated) => "Truncated",
        None => name,
    };
    if shown.chars().all(|character| character.is_ascii_alphabetic()) {
        format!("\\mathrm{{{shown}}}")
    } else {
        format!("\\text{{{}}}", shown.replace('_', " "))
    }
}

fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "\\cdot",
        Operator::Divide => "/",
        Operator::Remainder => "\\bmod",
        Operator::Less => "<",
        Operator::AtMost => "\\le",
        Operator::Greater => ">",
        Operator::AtLeast => "\\ge",
        Operator::Equal => "=",
        Operator::Unequal => "\\ne",
        Operator::And => "\\text{ and }",
        Operator::Or => "\\text{ or }",
    }
}
