//! Solves the kernel of one integer variable, state by state.
//!
//! On a window of states that holds nearly all of the target, P(x, y) = q(y | x) α(x, y) is written out as a matrix. If
//! it is in detailed balance, the long-run law π is the target. Otherwise π solves π P = π, and the window is widened
//! until almost no move leaves it. The acceptance rate is Σ π(x) Σ q(y | x) α(x, y), and the mass outside the window is
//! its error. For the autocorrelations, M = diag(π) and A = M (I - P).

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::autocorrelation::{CachedTimes, Operator};
use super::balance::imbalance;
use super::burn_in::{self, BURN_IN_DISTANCE, BurnInCurve};
use super::evaluator::Evaluator;
use super::long_run::LongRun;
use super::markov::TransitionMatrix;
use super::mixing::Mixing;
use super::outcome::{Outcome, Solution};
use super::reach;
use crate::error::OrReason;
use crate::exact::Estimate;
use crate::exact::target::{Marginal, Tail};
use crate::math::exp;
use crate::model::{Model, Univariate};

// Each value below is an allowance with no derivation, unless its comment gives one.

/// The matrices are dense, so solving them takes time in proportion to the cube of this.
const MOST_STATES: f64 = 1_000.0;
/// The target's mass that may lie beyond the states at each end, and the most states to spend on each.
const WINDOWS: [(f64, f64); 5] = [(1e-14, 300.0), (1e-9, 500.0), (1e-6, 990.0), (1e-4, 990.0), (1e-3, 990.0)];
/// How many states beyond each end are tried as candidates.
const MARGIN: f64 = 100.0;
/// A support with fewer states is taken whole.
const SHORT_SUPPORT: f64 = MOST_STATES / 4.0;
/// The states added at each end of a window.
const WINDOW_PADDING: f64 = 4.0;
/// The states added beyond a start that lies outside the window, since the chain may first step away.
const START_PADDING: f64 = 16.0;
/// A smaller chance of staying put is rounding in 1 - Σ P(x, y).
const STAY_ROUNDING: f64 = 1e-14;
/// Rarer states are left out of the autocorrelations.
const LEAST_MASS: f64 = 1e-100;
/// The window holds a wrong sampler's law once the chance that a step leaves it is below this.
const NO_LEAK: f64 = 1e-14;
/// A chain that outgrows every window is called wrong if its law there is this far from the target.
const FAR_FROM_TARGET: f64 = 0.05;
/// The rounding error of a total-variation distance.
const DISTANCE_ROUNDING: f64 = 1e-12;
/// A law differs from the target if their distance is more than this many times its error.
const CLEAR_DISTANCE: f64 = 10.0;
/// The relative error of an autocorrelation time, as a multiple of the mass left out.
const TIME_ALLOWANCE: f64 = 10.0;

/// The chain on a run of whole numbers. A move that would leave them stays put.
#[derive(Clone, Debug)]
pub struct FiniteChain {
    /// Those with positive density, in order.
    states: Vec<f64>,
    transitions: TransitionMatrix,
    /// For each state: the chance of an accepted move, and of one that would leave the states.
    accepted: Vec<f64>,
    leaving: Vec<f64>,
    is_linked: Vec<bool>,
    is_balanced: bool,
    law: Vec<f64>,
    /// The share of the true long-run law that may lie beyond the states.
    left_out: f64,
}

fn too_many_states() -> String {
    format!("long-run values are worked out for at most {MOST_STATES} states, and this chain ranges over more")
}

impl FiniteChain {
    fn new(model: &Model, first: f64, last: f64) -> OrReason<Self> {
        if last - first >= MOST_STATES {
            return Err(too_many_states());
        }
        let mut evaluator = Evaluator::new(model, None)?;
        let near: Vec<f64> =
            (0..=(last - first + 2.0 * MARGIN) as usize).map(|offset| first - MARGIN + offset as f64).collect();
        let logs: Vec<f64> = near.iter().map(|&x| evaluator.log_density(x)).collect();
        let log_p_near = |x: f64| logs.get((x - near[0]) as usize).copied().filter(|_| x >= near[0]);
        let is_state = |&x: &f64| (first..=last).contains(&x) && log_p_near(x) != Some(f64::NEG_INFINITY);
        let states: Vec<f64> = near.iter().copied().filter(is_state).collect();
        let size = states.len();
        let (accepted, leaving, is_linked) = (vec![0.0; size], vec![0.0; size], vec![false; size * size]);
        let mut chain = Self {
            states,
            transitions: TransitionMatrix::zeros(size),
            accepted,
            leaving,
            is_linked,
            is_balanced: true,
            law: Vec::new(),
            left_out: 0.0,
        };
        for from in 0..size {
            let log_p_x = evaluator.set_state(chain.states[from])?;
            let mut candidates: Vec<f64> = match evaluator.proposal()? {
                Univariate::Choice(points) => points.iter().map(|point| point.0).collect(),
                Univariate::Family(law) => {
                    // Candidates further out are accepted no more often than the furthest that are tried.
                    for (end, beyond) in [
                        (near[0], [f64::NEG_INFINITY, near[0] - 1.0]),
                        (last + MARGIN, [last + MARGIN + 1.0, f64::INFINITY]),
                    ] {
                        if let Some(log_p_y) = log_p_near(end).filter(|log| log.is_finite()) {
                            let ratio = exp(evaluator.flows_given(end, log_p_y)?.forward.log_ratio.min(0.0));
                            chain.leaving[from] += law.mass(beyond[0], beyond[1]) * ratio;
                        }
                    }
                    near.clone()
                }
            };
            candidates.sort_by(f64::total_cmp);
            candidates.dedup();
            for y in candidates {
                let log_p_y = log_p_near(y).unwrap_or_else(|| evaluator.log_density(y));
                if log_p_y == f64::NEG_INFINITY {
                    continue;
                }
                let flows = evaluator.flows_given(y, log_p_y)?;
                let chance = exp(flows.forward.log_density());
                chain.accepted[from] += chance;
                chain.is_balanced &= imbalance(&flows, log_p_x, log_p_y, 0.0) == 0.0;
                match chain.states.binary_search_by(|state| state.total_cmp(&(y + 0.0))) {
                    Ok(to) => {
                        chain.transitions.row_mut(from)[to] = chance;
                        chain.is_linked[from * size + to] = flows.forward.log_density() > f64::NEG_INFINITY;
                    }
                    Err(_) => chain.leaving[from] += chance,
                }
            }
        }
        chain.transitions.fill_diagonal();
        Ok(chain)
    }

    fn mean(&self, values: &[f64]) -> f64 {
        self.law.iter().zip(values).map(|(mass, value)| mass * value).sum()
    }

    /// The greatest common divisor of the lengths of the chain's loops.
    fn period(&self) -> usize {
        let size = self.states.len();
        let mut depths: Vec<Option<usize>> = vec![None; size];
        depths[0] = Some(0);
        let (mut waiting, mut period) = (vec![(0, 0)], 0);
        while let Some((from, depth)) = waiting.pop() {
            for (to, reached) in depths.iter_mut().enumerate() {
                // Rounding leaves a trace of a chance to stay where there is none.
                if if to == from {
                    self.transitions.row(from)[to] > STAY_ROUNDING
                } else {
                    self.is_linked[from * size + to]
                } {
                    waiting.extend(reached.is_none().then_some((to, depth + 1)));
                    let mut other = reached.get_or_insert(depth + 1).abs_diff(depth + 1);
                    while other > 0 {
                        (period, other) = (other, period % other);
                    }
                }
            }
        }
        period
    }

    pub fn burn_in(&self, model: &Model) -> OrReason<BurnInCurve> {
        let mut evaluator = Evaluator::new(model, None)?;
        let starts: Vec<_> = (0..model.starts.len())
            .map(|start| burn_in::start_points(&mut evaluator, start))
            .collect::<OrReason<_>>()?;
        let ends = (self.states[0], self.states[self.states.len() - 1]);
        let (first, last) =
            starts.iter().flatten().fold(ends, |(first, last), point| (first.min(point.0), last.max(point.0)));
        let wider = if (first, last) == ends {
            self.clone()
        } else {
            Self::new(model, first - START_PADDING, last + START_PADDING)?
        };
        let on_states = |points: &mut dyn Iterator<Item = (f64, f64)>| {
            let mut masses = vec![0.0; wider.states.len()];
            points.for_each(|(x, mass)| masses[wider.states.partition_point(|&state| state < x)] += mass);
            masses
        };
        let starts = starts.iter().map(|points| on_states(&mut points.iter().copied())).collect();
        let law = on_states(&mut self.states.iter().copied().zip(self.law.iter().copied()));
        let mut curve = BurnInCurve::follow(wider.transitions, starts, &law);
        if let Ok(time) = curve.time_to(BURN_IN_DISTANCE) {
            curve.settle_within(
                curve.time_to(BURN_IN_DISTANCE - 2.0 * self.left_out).map_or(f64::INFINITY, |late| late - time),
            );
        }
        Ok(curve)
    }

    fn marginal(&self) -> OrReason<Marginal> {
        let (first, last) = (self.states[0], self.states[self.states.len() - 1]);
        let mut masses = vec![0.0; (last - first) as usize + 1];
        self.states.iter().zip(&self.law).for_each(|(state, &mass)| masses[(state - first) as usize] = mass);
        Marginal::on_lattice(first, masses, [Tail::none(first), Tail::none(last)], 0.0)
            .map_err(|_| "the long-run law could not be summed".into())
    }

    fn operator(&self, law: &Marginal, is_cut_off: [bool; 2]) -> Operator {
        // States too rare to register would only add noise.
        let kept: Vec<usize> = (0..self.states.len()).filter(|&state| self.law[state] > LEAST_MASS).collect();
        let flow = |from: usize, to: usize| self.law[from] * self.transitions.row(from)[to];
        let entry = |row: usize, column: usize| match (kept[row], kept[column]) {
            (from, to) if from == to => {
                kept.iter().filter(|&&other| other != from).map(|&other| flow(from, other)).sum()
            }
            (from, to) => -flow(from, to),
        };
        Operator {
            stiffness: DMatrix::from_fn(kept.len(), kept.len(), entry),
            mass: DMatrix::from_diagonal(&DVector::from_iterator(
                kept.len(),
                kept.iter().map(|&state| self.law[state]),
            )),
            ratio: vec![1.0; kept.len()],
            values: kept.iter().map(|&state| self.states[state]).collect(),
            scores: kept.iter().map(|&state| law.normal_score(self.states[state])).collect(),
            is_cut_off,
            cache: CachedTimes::default(),
        }
    }
}

pub fn solve(model: &Model, target: &Arc<Marginal>) -> OrReason<Outcome<FiniteChain>> {
    let (low, high) = (model.target.coordinates[0].low, model.target.coordinates[0].high);
    let window = |(mass, most): (f64, f64)| {
        let (first, last) = (target.quantile(mass), target.quantile(1.0 - mass));
        Some(((first - WINDOW_PADDING).max(low), (last + WINDOW_PADDING).min(high)))
            .filter(|(first, last)| last - first < most)
    };
    let (mut first, mut last) = if high - low < SHORT_SUPPORT {
        (low, high)
    } else {
        WINDOWS.into_iter().find_map(window).ok_or_else(too_many_states)?
    };
    let mut has_looked_further = false;
    let chain = loop {
        let mut chain = FiniteChain::new(model, first, last)?;
        let size = chain.states.len();
        let root = chain.states.partition_point(|&state| state < target.quantile(0.5)).min(size - 1);
        if let Some((from, to)) = reach::missing_path(size, root, |from, to| chain.is_linked[from * size + to]) {
            // Long steps may join two states only by way of others that are too rare to be in the window.
            if !std::mem::replace(&mut has_looked_further, true) && last - first + 2.0 * MARGIN < MOST_STATES {
                (first, last) = ((first - MARGIN).max(low), (last + MARGIN).min(high));
                continue;
            }
            return Ok(Outcome::barrier(chain.states[from], chain.states[to]));
        }
        let law = if chain.is_balanced {
            let covered: f64 = chain.states.iter().map(|&x| target.pdf(x)).sum();
            Some(chain.states.iter().map(|&x| target.pdf(x) / covered).collect())
        } else {
            chain.transitions.stationary(root)
        };
        chain.law = law.ok_or("the long-run law could not be computed")?;
        if chain.is_balanced || chain.mean(&chain.leaving) < NO_LEAK {
            break chain;
        }
        let room = ((MOST_STATES - 1.0 - (last - first)) / 2.0).floor().min(last - first);
        if room < 1.0 {
            let long_run =
                LongRun::Wrong("its moves carry it far beyond the target, and no long-run law was found".into());
            let is_far = chain.marginal()?.total_variation(target) > FAR_FROM_TARGET;
            return Ok(Outcome::Unsolved {
                long_run: if is_far { long_run } else { LongRun::unbalanced(model, 0) },
                reason: format!("no long-run law was found within {MOST_STATES} states"),
            });
        }
        (first, last) = ((first - room).max(low), (last + room).min(high));
    };

    let left_out = target.cdf(first - 1.0) + target.split(last).1 + chain.mean(&chain.leaving) + target.error;
    let law = if chain.is_balanced { Arc::clone(target) } else { Arc::new(chain.marginal()?) };
    let distance = if chain.is_balanced {
        Estimate::up_to_rounding(0.0)
    } else {
        Estimate::up_to_rounding(law.total_variation(target)).widened(left_out + DISTANCE_ROUNDING)
    };
    let long_run = match LongRun::unbalanced(model, 0) {
        // A rotation, for one, keeps the target in place without detailed balance.
        _ if distance.value <= CLEAR_DISTANCE * distance.error => LongRun::Target,
        wrong @ LongRun::Wrong(_) => wrong,
        _ => LongRun::Wrong("the acceptance formula breaks detailed balance".into()),
    };
    let operator = chain.operator(&law, [target.cdf(first - 1.0), target.split(last).1].map(|beyond| beyond > 0.0));
    Ok(Outcome::Solved(Box::new(Solution {
        long_run,
        acceptance_rate: Estimate::up_to_rounding(chain.mean(&chain.accepted)).widened(left_out),
        tv_to_target: distance,
        mixing: Mixing::measure(&law, &operator, None, TIME_ALLOWANCE * left_out),
        law,
        period: chain.period(),
        operator,
        discretisation: FiniteChain { left_out, ..chain },
    })))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::target::TargetLaw;
    use crate::exact::test_model::model;

    #[test]
    fn a_fair_coin_proposed_for_a_biased_one_has_its_rate_and_time() {
        let model = model(
            "density = '3^x', support = { x = [0, 1] }, integer = ['x']",
            "proposal = 'binomial(1, 0.5)', start = 0",
        );
        let target = TargetLaw::new(&[&model]).unwrap().marginals.unwrap().remove(0);
        let Ok(Outcome::Solved(solution)) = solve(&model, &target) else { panic!("the chain has two states") };
        // Only a move from 1 to 0 is ever refused, so the rate is 1 - 3/4 × 1/2 × 2/3.
        assert!((solution.acceptance_rate.value - 0.75).abs() < 1e-14);
        // The autocorrelation is ρ = 1 - 1/2 - 1/6, and the time is (1 + ρ) / (1 - ρ).
        assert!((solution.mixing.autocorrelation_1.unwrap().value - 1.0 / 3.0).abs() < 1e-14);
        assert!((solution.mixing.iat.unwrap().value - 2.0).abs() < 1e-13);
    }
}
