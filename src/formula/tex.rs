//! Typesets formulas and names as they would stand on a blackboard.

use super::operation::Binary;
use super::parser::{Argument, Formula, Kind, Level, Tree};
use crate::distribution::TABLE;

const GREEK: &str = "alpha α beta β gamma γ delta δ epsilon ε zeta ζ eta η theta θ iota ι kappa κ lambda λ mu μ nu ν \
    xi ξ pi π rho ρ sigma σ tau τ upsilon υ phi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π \
    Sigma Σ Phi Φ Psi Ψ Omega Ω";

/// The name and the letter, if `text` is either for a Greek letter.
fn greek(text: &str) -> Option<(&'static str, &'static str)> {
    let mut words = GREEK.split(' ');
    std::iter::from_fn(|| words.next().zip(words.next())).find(|&(name, letter)| text == name || text == letter)
}

/// A name as a symbol and its subscript: `beta0`, `sigma_y` and `x[2]` have one, `body_mass` has none.
fn split_subscript(name: &str) -> Option<(&str, &str)> {
    if let Some((stem, index)) = name.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
        return Some((stem, index));
    }
    let (stem, subscript) = name
        .split_once('_')
        .unwrap_or_else(|| name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len()));
    ((stem.chars().count() == 1 || greek(stem).is_some()) && !subscript.is_empty()).then_some((stem, subscript))
}

/// The TeX for a name, or for an element such as `x[2]`.
pub fn name_to_tex(name: &str) -> String {
    match (split_subscript(name), greek(name)) {
        (Some((stem, subscript)), _) if split_subscript(stem).is_some() => {
            format!("{{{}}}_{{{subscript}}}", name_to_tex(stem))
        }
        (Some((stem, subscript)), _) => format!("{}_{{{}}}", name_to_tex(stem), name_to_tex(subscript)),
        (_, Some((command, _))) => format!("\\{command}"),
        _ if name.len() == 1 && name != "_" || name.bytes().all(|byte| byte.is_ascii_digit()) => name.into(),
        _ if name.bytes().all(|byte| byte.is_ascii_alphanumeric()) => format!("\\mathrm{{{name}}}"),
        _ => format!("\\text{{{}}}", name.replace('_', " ")),
    }
}

/// A name as plain text, with Greek letters and lowered digits: `theta[2]` is θ₂.
pub fn name_to_unicode(name: &str) -> String {
    match split_subscript(name) {
        Some((stem, digits)) if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            let lowered = digits.bytes().filter_map(|digit| char::from_u32('₀' as u32 + u32::from(digit - b'0')));
            name_to_unicode(stem).chars().chain(lowered).collect()
        }
        Some((stem, subscript)) => format!("{}_{subscript}", name_to_unicode(stem)),
        None => greek(name).map_or(name, |(_, letter)| letter).into(),
    }
}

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

fn number(value: f64) -> (String, Level) {
    let scientific = format!("{value:e}");
    match scientific.split_once('e') {
        _ if value == f64::INFINITY => ("\\infty".into(), Level::Atom),
        _ if value < 0.0 => (format!("-{}", number(-value).0), Level::Sign),
        _ if value == 0.0 || (1e-4..1e6).contains(&value) || (value >= 1e6 && value < 1e15 && scientific.len() > 6) => {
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
            Kind::Name(name) => ((self.rename)(name).unwrap_or_else(|| name_to_tex(name)), Level::Atom),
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

    fn product(self, first: &Tree, rest: &[(Binary, Tree)]) -> (String, Level) {
        // The sign goes before a fraction, not on top of it.
        let (sign, first) = match &first.kind {
            Kind::Negate(inner) if rest.iter().all(|(operator, _)| *operator != Binary::Remainder) => ("-", &**inner),
            _ => ("", first),
        };
        let (mut tex, mut level) = self.print(first);
        for (operator, tree) in rest {
            let is_loose = level < Level::Product || (level == Level::Sign && !sign.is_empty());
            let left = if is_loose { bracket(&tex) } else { tex.clone() };
            let (right, right_level) = self.print(tree);
            let is_fraction = right.starts_with("\\frac") && right_level == Level::Product;
            let tight = if right_level < Level::Power
                && !is_fraction
                && (*operator != Binary::Multiply || right_level != Level::Product)
            {
                bracket(&right)
            } else {
                right.clone()
            };
            (tex, level) = match operator {
                Binary::Divide if !self.inline_fractions => (format!("\\frac{{{tex}}}{{{right}}}"), Level::Product),
                Binary::Divide => (format!("{left}/{tight}"), Level::Product),
                Binary::Remainder => (format!("{left} \\bmod {tight}"), Level::Comparison),
                _ if tight.starts_with(|first: char| first.is_ascii_digit()) || is_fraction || left.contains('/') => {
                    (format!("{left} \\cdot {tight}"), Level::Product)
                }
                _ => (format!("{left} \\, {tight}"), Level::Product),
            };
        }
        (format!("{sign}{tex}"), if sign.is_empty() { level } else { Level::Sign })
    }

    fn arguments(self, arguments: &[Argument]) -> String {
        let printed = arguments.iter().map(|argument| {
            let value = self.print(&argument.value).0;
            argument.name.as_ref().map_or_else(|| value.clone(), |name| format!("\\mathrm{{{name}}} = {value}"))
        });
        printed.collect::<Vec<_>>().join(",\\, ")
    }

    fn call(self, name: &str, arguments: &[Argument]) -> (String, Level) {
        let inside = self.arguments(arguments);
        let applied = |function: &str| (format!("{function}{}", bracket(&inside)), Level::Power);
        let values: Vec<&Tree> = arguments.iter().map(|argument| &argument.value).collect();
        match (name, &values[..]) {
            ("sqrt", _) => (format!("\\sqrt{{{inside}}}"), Level::Power),
            ("abs", _) => (format!("\\left\\lvert {inside} \\right\\rvert"), Level::Atom),
            ("floor", _) => (format!("\\left\\lfloor {inside} \\right\\rfloor"), Level::Atom),
            ("exp" | "log" | "sin" | "cos" | "tan" | "tanh" | "min" | "max", _) => applied(&format!("\\{name}")),
            ("atan", _) => applied("\\arctan"),
            ("lgamma", _) => applied("\\log\\Gamma"),
            ("log1p", [x]) => {
                (format!("\\log{}", bracket(&format!("1 + {}", self.operand(x, Level::Product)))), Level::Power)
            }
            ("expm1", _) => (format!("{} - 1", applied("\\exp").0), Level::Sum),
            // Level::Sum keeps a later factor from seeming to stand under the sign.
            ("sum" | "prod", [x]) => (format!("\\{name} {}", self.operand(x, Level::Product)), Level::Sum),
            ("grad", _) => (format!("\\frac{{\\partial \\log p}}{{\\partial {inside}}}"), Level::Product),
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
