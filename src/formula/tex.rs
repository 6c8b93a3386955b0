//! Typesets formulas as they would stand on a blackboard.

use super::operation::Binary;
use super::symbol::Symbols;
use super::tree::{Argument, Formula, Kind, Level, Tree};
use crate::distribution::TABLE;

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
fn is_open(tree: &Tree) -> bool {
    match &tree.kind {
        Kind::Call(name, _) => matches!(name.as_str(), "sum" | "prod"),
        Kind::Negate(inner) => is_open(inner),
        Kind::Chain(_, _, rest) => {
            rest.last().is_some_and(|(operator, last)| *operator == Binary::Divide || is_open(last))
        }
        _ => false,
    }
}

fn number(value: f64) -> (String, Level) {
    let scientific = format!("{value:e}");
    match scientific.split_once('e') {
        _ if value == f64::INFINITY => ("\\infty".into(), Level::Atom),
        _ if value < 0.0 => (format!("-{}", number(-value).0), Level::Sign),
        _ if value == 0.0 || (1e-4..1e6).contains(&value) || ((1e6..1e15).contains(&value) && scientific.len() > 6) => {
            (value.to_string(), Level::Atom)
        }
        Some(("1", exponent)) => (format!("10^{{{exponent}}}"), Level::Power),
        Some((digits, exponent)) => (format!("{digits} \\times 10^{{{exponent}}}"), Level::Product),
        None => (scientific, Level::Atom),
    }
}

impl Printer<'_> {
    /// `tree`, bracketed unless it binds at least as strongly as `weakest`.
    fn operand(self, tree: &Tree, weakest: Level) -> String {
        let (tex, level) = self.print(tree);
        if level < weakest { bracket(&tex) } else { tex }
    }

    fn list<'t>(self, trees: impl IntoIterator<Item = &'t Tree>, separator: &str) -> String {
        trees.into_iter().map(|tree| self.print(tree).0).collect::<Vec<_>>().join(separator)
    }

    fn print(self, tree: &Tree) -> (String, Level) {
        let small = Self { inline_fractions: true, ..self };
        match &tree.kind {
            Kind::Number(value) => number(*value),
            Kind::Name(name) if name == "inf" => number(f64::INFINITY),
            Kind::Name(name) => ((self.rename)(name).unwrap_or_else(|| Symbols::default().tex(name)), Level::Atom),
            Kind::Negate(inner) => {
                let (tex, level) = self.print(inner);
                (
                    format!("-{}", if level < Level::Product || tex.starts_with('-') { bracket(&tex) } else { tex }),
                    Level::Sign,
                )
            }
            Kind::Power(base, exponent) => {
                let base = self.operand(base, Level::Atom);
                let base = if base.contains('^') && !base.ends_with(')') { format!("{{{base}}}") } else { base };
                (format!("{base}^{{{}}}", small.print(exponent).0), Level::Power)
            }
            Kind::Chain(Level::Product, first, rest) => self.product(first, rest),
            Kind::Chain(level, first, rest) => {
                let mut tex = self.operand(first, if *level == Level::Comparison { Level::Sum } else { *level });
                for (operator, tree) in rest {
                    let (operand, inner) = self.print(tree);
                    let is_loose = inner <= *level || (*level == Level::Sum && operand.starts_with('-'));
                    tex += &format!(" {} {}", symbol(*operator), if is_loose { bracket(&operand) } else { operand });
                }
                (tex, *level)
            }
            Kind::Call(name, arguments) => self.call(name, arguments),
            Kind::Array(rows) if rows.iter().all(|row| matches!(row.kind, Kind::Array(_))) => {
                let rows = rows.iter().filter_map(|row| {
                    if let Kind::Array(cells) = &row.kind { Some(self.list(cells, " & ")) } else { None }
                });
                (
                    format!("\\begin{{pmatrix}} {} \\end{{pmatrix}}", rows.collect::<Vec<_>>().join(" \\\\ ")),
                    Level::Atom,
                )
            }
            Kind::Array(items) if items.len() > 12 => (
                bracket(&format!("{}, \\dots, {}", self.list(&items[..6], ", "), self.list(items.last(), ""))),
                Level::Atom,
            ),
            Kind::Array(items) => (bracket(&self.list(items, ", ")), Level::Atom),
            Kind::Index(array, indices) => {
                let array = self.operand(array, Level::Atom);
                let array = if array.contains('_') { format!("{{{array}}}") } else { array };
                (format!("{array}_{{{}}}", small.list(indices, ",")), Level::Atom)
            }
        }
    }

    /// A factor, in brackets if it is looser than a product or its end could be mistaken.
    fn factor(self, tree: &Tree, is_first: bool, is_last: bool) -> String {
        match self.print(tree) {
            (tex, level)
                if level <= Level::Comparison && matches!(tree.kind, Kind::Chain(kind, ..) if kind == level) =>
            {
                format!("\\mathbf{{1}}{}", bracket(&tex))
            }
            (tex, level) if level < Level::Product || (level == Level::Sign && !is_first) => bracket(&tex),
            (tex, _) if !is_last && is_open(tree) => bracket(&tex),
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
                    if let [only] = below { self.operand(only, Level::Power) } else { bracket(&stacked(below)) };
                let quotient = format!("{}/{divisor}", self.factors(above, false));
                if is_last { quotient } else { bracket(&quotient) }
            }
        }
    }

    fn product(self, first: &Tree, rest: &[(Binary, Tree)]) -> (String, Level) {
        if rest.iter().any(|(operator, _)| *operator == Binary::Remainder) {
            let mut tex = self.operand(first, Level::Power);
            for (operator, tree) in rest {
                tex += &format!(" {} {}", symbol(*operator), self.operand(tree, Level::Power));
            }
            return (tex, Level::Comparison);
        }
        // The sign goes before a fraction, not on top of it.
        let (is_negative, first) =
            if let Kind::Negate(inner) = &first.kind { (true, &**inner) } else { (false, first) };
        let mut fractions = vec![(vec![first], Vec::new())];
        for (operator, tree) in rest {
            match (operator, fractions.last_mut()) {
                (Binary::Divide, Some((_, below))) => below.push(tree),
                (_, Some((above, below))) if below.is_empty() => above.push(tree),
                _ => fractions.push((vec![tree], Vec::new())),
            }
        }
        let printed = fractions.iter().enumerate().map(|(index, (above, below))| {
            let tex = self.fraction(above, below, index + 1 == fractions.len());
            if tex.starts_with('-') && (index > 0 || is_negative) { bracket(&tex) } else { tex }
        });
        let tex = juxtapose(printed);
        if is_negative { (format!("-{tex}"), Level::Sign) } else { (tex, Level::Product) }
    }

    fn arguments(self, arguments: &[Argument]) -> String {
        let printed = arguments.iter().map(|argument| {
            let value = self.print(&argument.value).0;
            argument.name.as_ref().map_or_else(|| value.clone(), |name| format!("\\mathrm{{{name}}} = {value}"))
        });
        printed.collect::<Vec<_>>().join(",\\, ")
    }

    fn call(self, name: &str, arguments: &[Argument]) -> (String, Level) {
        // Printed only where it is used: printing twice at each level would take exponential time.
        let inside = || self.arguments(arguments);
        let applied = |function: &str| (format!("{function}{}", bracket(&inside())), Level::Power);
        let values: Vec<&Tree> = arguments.iter().map(|argument| &argument.value).collect();
        match (name, &values[..]) {
            ("exp", [Tree { kind: Kind::Call(inner, arguments), .. }]) if inner == "lgamma" => {
                (format!("\\Gamma{}", bracket(&self.arguments(arguments))), Level::Power)
            }
            ("choice", [Tree { kind: Kind::Array(items), .. }]) => {
                (format!("\\mathrm{{Uniform}}\\lbrace {} \\rbrace", self.list(items, ",\\, ")), Level::Power)
            }
            ("sqrt", _) => (format!("\\sqrt{{{}}}", inside()), Level::Power),
            ("abs", _) => (format!("\\left\\lvert {} \\right\\rvert", inside()), Level::Atom),
            ("floor", _) => (format!("\\left\\lfloor {} \\right\\rfloor", inside()), Level::Atom),
            ("exp" | "log" | "sin" | "cos" | "tan" | "tanh" | "min" | "max", _) => applied(&format!("\\{name}")),
            ("atan", _) => applied("\\arctan"),
            ("lgamma", _) => applied("\\log\\Gamma"),
            ("log1p", [x]) => {
                (format!("\\log{}", bracket(&format!("1 + {}", self.operand(x, Level::Product)))), Level::Power)
            }
            ("expm1", _) => (format!("{} - 1", applied("\\exp").0), Level::Sum),
            ("sum" | "prod", [x]) => (format!("\\{name} {}", self.factor(x, false, true)), Level::Product),
            ("grad", _) => (format!("\\frac{{\\partial \\log p}}{{\\partial {}}}", inside()), Level::Product),
            ("if", [test, yes, no]) => {
                let [test, yes, no] = [test, yes, no].map(|tree| self.print(tree).0);
                (
                    format!(
                        "\\begin{{cases}} {yes} & \\text{{if }} {test} \\\\ {no} & \\text{{otherwise}} \\end{{cases}}"
                    ),
                    Level::Or,
                )
            }
            ("pdf" | "logpdf" | "cdf", [law, x]) => {
                let (function, given) = match &law.kind {
                    Kind::Call(family, parameters) => {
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
                (tex, Level::Power)
            }
            _ => applied(&law_name(name)),
        }
    }
}

/// The upright name of a distribution, or of a function that TeX lacks.
fn law_name(name: &str) -> String {
    let shown = match (name, TABLE.iter().find(|entry| entry.name == name)) {
        (_, Some(entry)) => entry.tex,
        ("mvnormal", _) => "Normal",
        ("choice", _) => "Choice",
        ("truncated", _) => "Truncated",
        _ => name,
    };
    if shown.chars().all(|character| character.is_ascii_alphabetic()) {
        format!("\\mathrm{{{shown}}}")
    } else {
        format!("\\text{{{}}}", shown.replace('_', " "))
    }
}

fn symbol(operator: Binary) -> &'static str {
    match operator {
        Binary::Add => "+",
        Binary::Subtract => "-",
        Binary::Multiply => "\\cdot",
        Binary::Divide => "/",
        Binary::Remainder => "\\bmod",
        Binary::Less => "<",
        Binary::AtMost => "\\le",
        Binary::Greater => ">",
        Binary::AtLeast => "\\ge",
        Binary::Equal => "=",
        Binary::Unequal => "\\ne",
        Binary::And => "\\text{ and }",
        _ => "\\text{ or }",
    }
}
