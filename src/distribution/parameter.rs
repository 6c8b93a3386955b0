//! A family's parameters, and the values that each may take.

/// The values that a parameter may take. All are finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    Real,
    Positive,
    NonNegative,
    Probability,
    Count,
}

impl Domain {
    #[inline]
    pub fn contains(self, value: f64) -> bool {
        const LEAST_POSITIVE: f64 = f64::from_bits(1);
        let (least, greatest) = match self {
            Self::Real => (f64::MIN, f64::MAX),
            Self::Positive => (LEAST_POSITIVE, f64::MAX),
            Self::NonNegative | Self::Count => (0.0, f64::MAX),
            Self::Probability => (0.0, 1.0),
        };
        least <= value && value <= greatest && (self != Self::Count || value.fract() == 0.0)
    }

    pub fn complaint(self, distribution: &str, parameter: &str, value: f64) -> String {
        let need = match self {
            Self::Real => "a finite number",
            Self::Positive => "positive and finite",
            Self::NonNegative => "zero or positive, and finite",
            Self::Probability => "between 0 and 1",
            Self::Count => "a whole number, 0 or more",
        };
        format!("`{parameter}` of `{distribution}` must be {need}, but it is {value}")
    }
}

pub struct Parameter {
    pub name: &'static str,
    pub domain: Domain,
    pub default: Option<f64>,
    /// Where books disagree: the other name, and the formula that turns it into this parameter.
    pub alternative: Option<(&'static str, &'static str)>,
}
