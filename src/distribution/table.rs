//! The table of distributions: names, parameters and log densities.
//!
//! The densities are formulas, so they are folded, differentiated and run over arrays by the same
//! code as a user's own. Each squares or takes the absolute value of `x - location` before scaling it, which
//! lets a symmetric proposal's two densities cancel.

use super::family::Family;
use super::parameter::{Domain, Parameter};

/// A family's row in [`FAMILIES`].
pub struct FamilyDefinition {
    pub family: Family,
    pub name: &'static str,
    pub tex: &'static str,
    pub parameters: &'static [Parameter],
    /// A formula in `x` and the parameters.
    pub log_density: &'static str,
}

impl Family {
    pub fn entry(self) -> &'static FamilyDefinition {
        &FAMILIES[self as usize]
    }
}

const fn plain(name: &'static str, domain: Domain) -> Parameter {
    Parameter { name, domain, default: None, alternative: None }
}

const fn real(name: &'static str) -> Parameter {
    plain(name, Domain::Real)
}

const fn positive(name: &'static str) -> Parameter {
    plain(name, Domain::Positive)
}

/// In the order of [`Family`].
pub static FAMILIES: [FamilyDefinition; 13] = [
    FamilyDefinition {
        family: Family::Normal,
        name: "normal",
        tex: "Normal",
        parameters: &[real("mean"), Parameter { alternative: Some(("variance", "sqrt(variance)")), ..positive("sd") }],
        log_density: "(x - mean)^2 * (-0.5 / sd^2) - (log(sd) + log(2 * pi) / 2)",
    },
    FamilyDefinition {
        family: Family::Uniform,
        name: "uniform",
        tex: "Uniform",
        parameters: &[real("low"), real("high")],
        log_density: "if(x >= low and x <= high, 0, -inf) - log(high - low)",
    },
    FamilyDefinition {
        family: Family::Exponential,
        name: "exponential",
        tex: "Exponential",
        parameters: &[Parameter { alternative: Some(("rate", "1 / rate")), ..positive("mean") }],
        log_density: "if(x >= 0, -(x / mean + log(mean)), -inf)",
    },
    FamilyDefinition {
        family: Family::Gamma,
        name: "gamma",
        tex: "Gamma",
        parameters: &[positive("shape"), Parameter { alternative: Some(("rate", "1 / rate")), ..positive("scale") }],
        log_density: "if(x >= 0, (shape - 1) * log(x) - x / scale - (shape * log(scale) + lgamma(shape)), -inf)",
    },
    FamilyDefinition {
        family: Family::Beta,
        name: "beta",
        tex: "Beta",
        parameters: &[positive("a"), positive("b")],
        log_density: "if(x >= 0 and x <= 1,
            (a - 1) * log(x) + (b - 1) * log(1 - x) + (lgamma(a + b) - lgamma(a) - lgamma(b)), -inf)",
    },
    FamilyDefinition {
        family: Family::Lognormal,
        name: "lognormal",
        tex: "Lognormal",
        parameters: &[real("meanlog"), positive("sdlog")],
        log_density: "if(x > 0,
            (log(x) - meanlog)^2 * (-0.5 / sdlog^2) - log(x) - (log(sdlog) + log(2 * pi) / 2), -inf)",
    },
    FamilyDefinition {
        family: Family::Logitnormal,
        name: "logitnormal",
        tex: "Logitnormal",
        parameters: &[real("meanlogit"), positive("sdlogit")],
        log_density: "if(x > 0 and x < 1, (logit(x) - meanlogit)^2 * (-0.5 / sdlogit^2)
            - log(x) - log(1 - x) - (log(sdlogit) + log(2 * pi) / 2), -inf)",
    },
    FamilyDefinition {
        family: Family::ChiSquared,
        name: "chi_squared",
        tex: "Chi-squared",
        parameters: &[positive("df")],
        log_density: "if(x >= 0, (df / 2 - 1) * log(x) - x / 2 - (df / 2 * log(2) + lgamma(df / 2)), -inf)",
    },
    FamilyDefinition {
        family: Family::StudentT,
        name: "student_t",
        tex: "Student-t",
        parameters: &[
            positive("df"),
            Parameter { default: Some(0.0), ..real("location") },
            Parameter { default: Some(1.0), ..positive("scale") },
        ],
        log_density: "lgamma((df + 1) / 2) - lgamma(df / 2) - log(df * pi) / 2 - log(scale)
            - (df + 1) / 2 * log1p((x - location)^2 / (df * scale^2))",
    },
    FamilyDefinition {
        family: Family::Cauchy,
        name: "cauchy",
        tex: "Cauchy",
        parameters: &[real("location"), positive("scale")],
        log_density: "-log(pi * scale) - log1p((x - location)^2 / scale^2)",
    },
    FamilyDefinition {
        family: Family::Laplace,
        name: "laplace",
        tex: "Laplace",
        parameters: &[real("location"), positive("scale")],
        log_density: "-log(2 * scale) - abs(x - location) / scale",
    },
    FamilyDefinition {
        family: Family::Binomial,
        name: "binomial",
        tex: "Binomial",
        parameters: &[plain("n", Domain::Count), plain("p", Domain::Probability)],
        log_density: "if(x >= 0 and x <= n and x == floor(x),
            x * log(p) + (n - x) * log(1 - p) + (lgamma(n + 1) - lgamma(x + 1) - lgamma(n - x + 1)), -inf)",
    },
    FamilyDefinition {
        family: Family::Poisson,
        name: "poisson",
        tex: "Poisson",
        parameters: &[plain("rate", Domain::NonNegative)],
        log_density: "if(x >= 0 and x == floor(x), x * log(rate) - rate - lgamma(x + 1), -inf)",
    },
];
