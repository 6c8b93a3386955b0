//! The autocorrelation times and the first autocorrelation, with their errors.
//!
//! Each value comes from the finest operator. Its error adds the gap to a cruder operator, the part that the tails may
//! add, and an allowance from the solver. A value whose error is too large is withheld.

use super::autocorrelation::{Observable, Operator};
use crate::error::OrReason;
use crate::exact::Estimate;
use crate::exact::target::Marginal;

// Each value below is an allowance with no derivation, unless its comment gives one.

/// A time is withheld if its error is more than this share of it.
const WORST_SHARE: f64 = 0.1;
/// An error this small is accepted even for a time of zero, which a chain that alternates has.
const TIME_ROUNDING: f64 = 1e-9;
/// An autocorrelation is withheld if the nodes miss this share of the variance.
const MOST_VARIANCE_LEFT_OUT: f64 = 0.01;

pub struct Mixing {
    pub iat_bulk: OrReason<Estimate>,
    pub iat: OrReason<Estimate>,
    pub autocorrelation_1: OrReason<Estimate>,
}

impl Mixing {
    /// The times and the first autocorrelation from a fine operator and a cruder one.
    /// Two operators can agree by chance, so `relative_allowance` is a relative error that is allowed for in any case.
    pub fn measure(law: &Marginal, fine: &Operator, cruder: Option<&Operator>, relative_allowance: f64) -> Self {
        let times = fine.times();
        let time = |observable: Observable| {
            let time = times[observable as usize].clone()?;
            let gap = cruder.map_or(Ok(0.0), |cruder| {
                Ok::<_, String>((fine.truncated_time(observable)? - cruder.truncated_time(observable)?).abs())
            })?;
            let time = time.widened(gap + relative_allowance * (1.0 + time.value));
            if time.error <= WORST_SHARE * time.value + TIME_ROUNDING {
                Ok(time)
            } else {
                Err("the autocorrelation time did not settle as the mesh was refined".into())
            }
        };
        let spread = law.sd.clone();
        let iat_bulk = time(Observable::Score);
        let iat = spread.clone().and_then(|_| time(Observable::Value));
        let autocorrelation_1 = spread.and_then(|sd| {
            let first = |operator: &Operator| operator.autocorrelations(1).map(|correlations| correlations[1]);
            let value = first(fine)?;
            // The nodes leave out the far tails, and with them a share of the variance.
            let left_out = (1.0 - fine.variance() / (sd.value * sd.value)).abs();
            let estimate = Estimate::up_to_rounding(value)
                .against(cruder.map_or(Ok(value), first)?)
                .widened((left_out + relative_allowance) * (1.0 - value));
            if left_out < MOST_VARIANCE_LEFT_OUT {
                Ok(estimate)
            } else {
                Err("the autocorrelation depends on tails too heavy to follow".into())
            }
        });
        Self { iat_bulk, iat, autocorrelation_1 }
    }
}
