//! A family with numbers for its parameters.

use super::family::Family;
use super::parameter::Parameter;

/// One member of a family. Parameters that the family lacks are ignored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distribution {
    pub family: Family,
    pub parameters: [f64; 3],
}

impl Distribution {
    /// Whether each parameter is in its domain. The other methods give NaN or nonsense otherwise.
    #[inline]
    pub fn is_valid(&self) -> bool {
        let [a, b, _] = self.parameters;
        let mut parameters = self.family.entry().parameters.iter().zip(self.parameters);
        parameters.all(|(parameter, value)| parameter.domain.contains(value))
            && (self.family != Family::Uniform || a < b)
    }

    /// Says which parameter is outside its domain.
    pub fn fault(&self) -> String {
        let entry = self.family.entry();
        let mut parameters = entry.parameters.iter().zip(self.parameters);
        match parameters.find(|(parameter, value)| !parameter.domain.contains(*value)) {
            // The author may have given the alternative parameter, whose value is not kept.
            Some((Parameter { name, alternative: Some((alternative, _)), .. }, _)) => {
                format!("the {name} or {alternative} of `{}` must be positive and finite", entry.name)
            }
            Some((parameter, value)) => parameter.domain.complaint(entry.name, parameter.name, value),
            None => format!("`{}` needs low < high, not {} and {}", entry.name, self.parameters[0], self.parameters[1]),
        }
    }

    /// The least and greatest values.
    pub fn support(&self) -> (f64, f64) {
        let [a, b, _] = self.parameters;
        match self.family {
            Family::Normal | Family::StudentT | Family::Cauchy | Family::Laplace => (f64::NEG_INFINITY, f64::INFINITY),
            Family::Exponential | Family::Gamma | Family::Lognormal | Family::ChiSquared | Family::Poisson => {
                (0.0, f64::INFINITY)
            }
            Family::Beta | Family::Logitnormal => (0.0, 1.0),
            Family::Uniform => (a, b),
            Family::Binomial => (0.0, a),
        }
    }
}
