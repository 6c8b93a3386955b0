//! The families of distributions that a formula may name.

/// A family, with its parameters in the order that the comments give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// mean, sd
    Normal,
    /// low, high
    Uniform,
    /// mean
    Exponential,
    /// shape, scale
    Gamma,
    /// a, b
    Beta,
    /// meanlog, sdlog
    Lognormal,
    /// meanlogit, sdlogit
    Logitnormal,
    /// df
    ChiSquared,
    /// df, location, scale
    StudentT,
    /// location, scale
    Cauchy,
    /// location, scale
    Laplace,
    /// n, p
    Binomial,
    /// rate
    Poisson,
}

impl Family {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Binomial | Self::Poisson)
    }
}
