//! Names as symbols: Greek letters and subscripts.

use std::collections::{BTreeMap, BTreeSet};

use crate::formula::syntax::ElementName;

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
    if let Some(ElementName { array, index }) = ElementName::parse(name) {
        return Some((array, index));
    }
    let (stem, subscript) = name
        .split_once('_')
        .unwrap_or_else(|| name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len()));
    ((stem.chars().count() == 1 || greek(stem).is_some()) && !subscript.is_empty() && !subscript.contains('_'))
        .then_some((stem, subscript))
}

/// The symbols of one case's names. Those that would look alike, as `lambda2` and `lambda[2]`, are set as typed.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    as_typed: BTreeSet<String>,
}

impl Symbols {
    /// `names` may include elements such as `x[2]`, which keep their subscripts.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let look = |name: &str| {
            let tex = Self::default().tex(name).replace(r"\text", r"\mathrm").replace(['{', '}'], " ");
            tex.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let mut alike = BTreeMap::<String, Vec<&str>>::new();
        BTreeSet::from_iter(names).into_iter().for_each(|name| alike.entry(look(name)).or_default().push(name));
        let clashing = alike.into_values().filter(|names| names.len() > 1).flatten();
        Self { as_typed: clashing.filter(|name| ElementName::parse(name).is_none()).map(String::from).collect() }
    }

    /// The TeX for a name, or for an element such as `x[2]`.
    pub fn tex(&self, name: &str) -> String {
        match (split_subscript(name), greek(name)) {
            _ if self.as_typed.contains(name) => format!("\\mathrm{{{}}}", name.replace('_', r"\_")),
            (Some((stem, subscript)), _) if split_subscript(stem).is_some() => {
                format!("{{{}}}_{{{subscript}}}", self.tex(stem))
            }
            (Some((stem, subscript)), _) => format!("{}_{{{}}}", self.tex(stem), self.tex(subscript)),
            (_, Some((command, _))) => format!("\\{command}"),
            _ if name.len() == 1 && name != "_" || name.bytes().all(|byte| byte.is_ascii_digit()) => name.into(),
            _ if name.bytes().all(|byte| byte.is_ascii_alphanumeric()) => format!("\\mathrm{{{name}}}"),
            _ => format!("\\text{{{}}}", name.replace('_', " ")),
        }
    }

    /// A name as plain text, with Greek letters and lowered digits: `theta[2]` is θ₂.
    pub fn text(&self, name: &str) -> String {
        match split_subscript(name) {
            _ if self.as_typed.contains(name) => name.into(),
            // The 2 of `beta1[2]` must not run into the 1.
            Some((stem, index)) if split_subscript(stem).is_some() => {
                ElementName { array: &self.text(stem), index }.to_string()
            }
            Some((stem, digits)) if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                let lowered = digits.bytes().filter_map(|digit| char::from_u32('₀' as u32 + u32::from(digit - b'0')));
                self.text(stem).chars().chain(lowered).collect()
            }
            Some((stem, subscript)) => format!("{}_{subscript}", self.text(stem)),
            None => greek(name).map_or(name, |(_, letter)| letter).into(),
        }
    }
}
