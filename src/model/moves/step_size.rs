//! Lets a proposal's spread change while a chain runs.

use crate::distribution::Family;
use crate::error::{Error, Result};
use crate::formula::{Binary, Graph, Law, Node};
use crate::model::factor::Factor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepSize {
    /// As written. It is folded into the formulas around it, which is quicker.
    Fixed,
    /// As written, times a number that each chain keeps for each move.
    Tunable,
}

/// Multiplies a factor's spread about its centre by `scale`.
pub fn scale_spread(graph: &mut Graph, factor: &mut Factor<Node>, scale: Node) -> Result<()> {
    use Family::{Cauchy, Laplace, Logitnormal, Lognormal, Normal, StudentT, Uniform};
    match &mut factor.law {
        Law::MvNormal { factor: spread, .. }
        | Law::Family {
            family: Normal | Lognormal | Logitnormal | Cauchy | Laplace, parameters: [_, spread, _], ..
        }
        | Law::Family { family: StudentT, parameters: [_, _, spread], .. } => {
            *spread = graph.binary(Binary::Multiply, *spread, scale);
        }
        Law::Family { family: Uniform, parameters: [low, high, _], .. } => {
            let [sum, width] = [Binary::Add, Binary::Subtract].map(|binary| graph.binary(binary, *high, *low));
            let width = graph.binary(Binary::Multiply, width, scale);
            [*low, *high] = [Binary::Subtract, Binary::Add].map(|binary| {
                let twice = graph.binary(binary, sum, width);
                graph.with_number(Binary::Multiply, twice, 0.5)
            });
        }
        _ => return Err(Error::new("this proposal has no step size to tune").at(&factor.place)),
    }
    factor.is_always_valid = false;
    Ok(())
}
