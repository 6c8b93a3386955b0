//! What to write here in place of R, Python, Matlab or TeX.

use super::name::is_name;

/// For a number that seems to have been written with a decimal comma.
pub const DECIMAL_POINT_HINT: &str = "decimals take a point: `0.5`";

/// Spellings from other languages, and the hint for each. A spelling comes before any that it starts with.
const FOREIGN_SYMBOLS: [(&[&str], &str); 19] = [
    (&[".^"], "write `^`: every operator already works element by element"),
    (&[".*"], "write `*`: every operator already works element by element"),
    (&["./"], "write `/`: every operator already works element by element"),
    (&["%*%", "@"], "there is no matrix product; write `sum(a * b)` for a dot product"),
    (&["%%"], "write `%` for the remainder"),
    (&["&&", "&"], "write `and`"),
    (&["||"], "write `or`"),
    (&["|"], "write `abs(x)` for a size, and `or` between conditions"),
    (&["~="], "write `!=`"),
    (&["~"], "write a density as `pdf(normal(0, sd = 1), x)`, and a proposal as `normal(x, sd = 1)`"),
    (&["?"], "write `if(test, a, b)`"),
    (&[":"], "there are no ranges or loops: arrays work element by element, as in `sum((y - mu)^2)`"),
    (&["#"], "put a comment after the closing quote"),
    (&["$"], "a column of the data goes by its own name alone"),
    (&[";"], "a formula is one expression; name its parts under [define]"),
    (&["{", "}"], "group with round brackets"),
    // TOML reads the start of `\exp`, `\frac` and `\beta` as a control character.
    (&["\\", "\u{1b}", "\u{c}", "\u{8}"], "formulas are not TeX: write `exp(-x^2 / 2)`, `a / b`, `theta`"),
    (&["²", "³", "⁴", "⁵", "⁻"], "write powers with `^`, as in `x^2`"),
    (&["√"], "write `sqrt(x)`"),
];

/// If `text` starts with another language's syntax: its length, and what to write.
pub fn foreign_syntax(text: &str) -> Option<(usize, String)> {
    for (spellings, hint) in FOREIGN_SYMBOLS {
        if let Some(spelling) = spellings.iter().find(|spelling| text.starts_with(**spelling)) {
            return Some((spelling.len(), hint.into()));
        }
    }
    if text.starts_with('!') && !text.starts_with("!=") {
        return Some((1, "write `exp(lgamma(k + 1))` for a factorial".into()));
    }
    let word = |text: &str| {
        text.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(text.len())
    };
    let mut parts = vec![&text[..word(text)]];
    let mut length = parts[0].len();
    while is_name(parts[0])
        && let Some(rest) = text[length..].strip_prefix('.')
        && is_name(&rest[..word(rest)])
    {
        parts.push(&rest[..word(rest)]);
        length += 1 + word(rest);
    }
    let hint = match parts[..] {
        [] | [_] => return None,
        [.., "pdf" | "logpdf" | "cdf" | "pmf" | "logpmf"] => {
            "write, for example, `pdf(normal(0, sd = 1), x)`; `logpdf` and `cdf` work the same way".into()
        }
        ["np" | "numpy" | "math" | "Math" | "scipy" | "torch" | "jnp", .., last] => {
            foreign_function(last).unwrap_or_else(|| format!("write `{last}`, with no prefix"))
        }
        _ => format!("names have no dots: write `{}`", parts.join("_")),
    };
    Some((length, hint))
}

/// R's stem, Matlab's stem, and the distribution as it is written here.
const DISTRIBUTIONS: [(&str, &str, &str); 11] = [
    ("norm", "norm", "normal(mean, sd = s)"),
    ("unif", "unif", "uniform(low, high)"),
    ("exp", "exp", "exponential(rate = r)"),
    ("gamma", "gam", "gamma(shape, rate = r)"),
    ("beta", "beta", "beta(a, b)"),
    ("lnorm", "logn", "lognormal(meanlog, sdlog)"),
    ("chisq", "chi2", "chi_squared(df)"),
    ("t", "t", "student_t(df)"),
    ("cauchy", "cauchy", "cauchy(location, scale)"),
    ("binom", "bino", "binomial(n, p)"),
    ("pois", "poiss", "poisson(rate)"),
];

/// What to write for a function that another language has.
pub fn foreign_function(name: &str) -> Option<String> {
    for (r, matlab, here) in DISTRIBUTIONS {
        match name.strip_suffix(r).filter(|prefix| !prefix.is_empty()).or_else(|| name.strip_prefix(matlab)) {
            Some("d" | "pdf") => return Some(format!("write `pdf({here}, x)`, or `logpdf` for its logarithm")),
            Some("p" | "cdf") => return Some(format!("write `cdf({here}, x)`")),
            Some("r" | "rnd") => return Some(format!("name the distribution and the sampler draws from it: `{here}`")),
            _ => {}
        }
    }
    if let Some(stem) = ["_lpdf", "_lpmf", "_pdf"].into_iter().find_map(|suffix| name.strip_suffix(suffix)) {
        return Some(format!("write `{}({stem}(…), x)`", if name.ends_with("_pdf") { "pdf" } else { "logpdf" }));
    }
    let here = match name {
        "cosh" => "(exp(x) + exp(-x)) / 2",
        "sinh" => "(exp(x) - exp(-x)) / 2",
        "sign" => "(x > 0) - (x < 0)",
        "erf" => "2 * cdf(normal(0, variance = 0.5), x) - 1",
        "Phi" => "cdf(normal(0, sd = 1), x)",
        "not" => "test == 0",
        "I" | "indicator" => "(x > 0)",
        "mod" => "a % b",
        "pmf" => "pdf(distribution, x)",
        "logpmf" => "logpdf(distribution, x)",
        "ln" => "log(x)",
        "log10" => "log(x) / log(10)",
        "log2" => "log(x) / log(2)",
        "pow" | "power" => "x^y",
        "ifelse" | "where" => "if(test, a, b)",
        "c" | "array" => "[a, b, c]",
        "plogis" | "expit" | "sigmoid" | "invlogit" | "inv_logit" => "logistic(x)",
        "qlogis" => "logit(p)",
        "gammaln" => "lgamma(x)",
        "factorial" => "exp(lgamma(k + 1))",
        "choose" => "pdf(binomial(n, p), k)",
        "len" | "numel" => "length(x)",
        "ceil" | "ceiling" => "-floor(-x)",
        "round" => "floor(x + 0.5)",
        "arctan" => "atan(x)",
        "N" | "gaussian" => "normal(mean, sd = s)",
        "U" => "uniform(low, high)",
        "t" => "student_t(df)",
        "bernoulli" => "binomial(1, p)",
        "sample" => "choice([a, b, c])",
        _ => return None,
    };
    Some(format!("write `{here}`"))
}
