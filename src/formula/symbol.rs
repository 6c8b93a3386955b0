//! Names as symbols: Greek letters and subscripts.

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
    ((stem.chars().count() == 1 || greek(stem).is_some()) && !subscript.is_empty() && !subscript.contains('_'))
        .then_some((stem, subscript))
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
