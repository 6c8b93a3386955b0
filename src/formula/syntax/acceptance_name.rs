//! The names that only an acceptance formula may use.

use std::fmt;

/// What an acceptance formula knows of a move from the old state to the new one, the candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AcceptanceName<'a> {
    /// `p_old`: the target's density at the old state.
    TargetOld,
    /// `p_new`: the target's density at the new state.
    TargetNew,
    /// `q_forward`: the proposal's density q(new | old).
    ProposalForward,
    /// `q_back`: the proposal's density q(old | new).
    ProposalBack,
    /// `X_old`: the variable X in the old state.
    VariableOld(&'a str),
    /// `X_new`: the variable X in the new state.
    VariableNew(&'a str),
}

impl<'a> AcceptanceName<'a> {
    /// `p_old`, `p_new`, `q_forward` and `q_back`, in that order.
    pub const DENSITIES: [Self; 4] = [Self::TargetOld, Self::TargetNew, Self::ProposalForward, Self::ProposalBack];

    /// A target's only variable also answers to `x_old` and `x_new`, whatever it is called.
    pub const ONLY_VARIABLE: &'static str = "x";

    /// Goes by spelling alone: the caller must check that the X of `X_old` is a variable. `p_old` and `p_new` are
    /// always the densities.
    pub fn parse(name: &'a str) -> Option<Self> {
        let variable = name.rsplit_once('_')?.0;
        let variables = [Self::VariableOld(variable), Self::VariableNew(variable)];
        Self::DENSITIES.into_iter().chain(variables).find(|candidate| candidate.to_string() == name)
    }

    /// The X of `X_old` or `X_new`; `None` for a density.
    pub fn variable(self) -> Option<&'a str> {
        match self {
            Self::VariableOld(variable) | Self::VariableNew(variable) => Some(variable),
            Self::TargetOld | Self::TargetNew | Self::ProposalForward | Self::ProposalBack => None,
        }
    }
}

impl fmt::Display for AcceptanceName<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TargetOld => write!(formatter, "p_old"),
            Self::TargetNew => write!(formatter, "p_new"),
            Self::ProposalForward => write!(formatter, "q_forward"),
            Self::ProposalBack => write!(formatter, "q_back"),
            Self::VariableOld(variable) => write!(formatter, "{variable}_old"),
            Self::VariableNew(variable) => write!(formatter, "{variable}_new"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::AcceptanceName::{self, *};

    #[test]
    fn each_spelling_has_one_meaning() {
        for (text, name) in [
            ("p_old", TargetOld),
            ("p_new", TargetNew),
            ("q_forward", ProposalForward),
            ("q_back", ProposalBack),
            ("q_old", VariableOld("q")),
            ("sigma_y_new", VariableNew("sigma_y")),
        ] {
            assert_eq!((AcceptanceName::parse(text), name.to_string().as_str()), (Some(name), text));
        }
        assert_eq!(["old", "x_back", "p_newer"].map(AcceptanceName::parse), [None; 3]);
    }
}
