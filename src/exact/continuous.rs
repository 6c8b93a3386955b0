//! Solves the kernel of one continuous variable, refining the mesh until the answers hold.

use std::sync::Arc;

use super::galerkin::System;
use super::kernel::{Discretisation, Kernel, LongRun, Precision};
use super::marginal::Marginal;
use super::mesh::{FEWEST_CELLS, Ruler};
use super::operator::{self, KnownTimes, Observable, Operator};
use super::pilot::Effort;
use super::probe::Probe;
use super::reweight::Weight;
use super::table::Table;
use super::target::integrate;
use super::{Estimate, balance, burn_in, reach};
use crate::error::Known;
use crate::math::{self, ln};
use crate::model::{Model, Rule};

const FIRST_CELLS: usize = 2 * FEWEST_CELLS;
const MOST_CELLS: usize = 384;
/// The most for the square of the cells times the cost of one pair of states.
const MOST_WORK: usize = 100_000_000;
const MOST_GUESSES: usize = 10;
/// Meshes are refined until two agree this well: in probabilities and in moments over the sd, and in time.
const AGREEMENT: f64 = 2e-4;
const TIME_AGREEMENT: f64 = 0.02;
/// Results that two meshes give further apart than this are withheld.
const WORST_AGREEMENT: f64 = 0.01;

const NO_LAW: &str = "no long-run law was found near the target, and there may be none";

/// A weight with its own law, and the ruler that lays meshes on that.
struct Basis<'a> {
    probe: Probe<'a>,
    weight: Weight,
    law: Arc<Marginal>,
    ruler: Ruler,
}

/// The answers from one mesh.
struct Level {
    system: System,
    operator: Operator,
    law: Arc<Marginal>,
    acceptance_rate: f64,
    distance: f64,
}

impl<'a> Basis<'a> {
    fn new(probe: Probe<'a>, weight: Weight, law: Arc<Marginal>) -> Self {
        Self { probe, weight, ruler: Ruler::new(&law), law }
    }

    fn assemble(&self, cells: usize) -> Known<System> {
        System::assemble(self.probe.clone(), self.ruler.mesh(cells)?, &self.weight, &self.law)
    }

    /// The law of `weight` times a function on the nodes of `system`.
    fn law_of(&self, weight: &Weight, system: &System, ratio: Option<&[f64]>) -> Known<Arc<Marginal>> {
        let (model, mut probe) = (self.probe.model, self.probe.clone());
        let mut log_density = |x: f64| {
            weight.apply(x, probe.log_density(x))
                + ratio.map_or(0.0, |ratio| ln(system.mesh.interpolate(ratio, x).max(0.0)))
        };
        let breaks: Vec<f64> = weight.knots().chain(system.mesh.nodes.iter().copied()).collect();
        let effort = Effort { per_decade: 2, tolerance: 1e-7, ..Effort::full(1) };
        let law = integrate(&model.target.coordinates[0], &mut log_density, &[self.law.quantile(0.5)], &breaks, effort);
        law.map(Arc::new).map_err(|_| NO_LAW.into())
    }

    /// The law over the weight, and whether it is near enough to 1 for this basis to be the last.
    /// In the far tails it need only stay below `ceiling`.
    fn ratio(&self, system: &System, ceiling: f64) -> Known<(Vec<f64>, bool)> {
        let masses = system.node_masses();
        let scores = system.mesh.nodes.iter().map(|&x| self.law.normal_score(x).abs());
        match operator::stationary_ratio(&system.stiffness, &masses) {
            Some(ratio) if ratio.iter().zip(scores.clone()).all(|(&h, score)| h > 0.0 || score > 5.2) => {
                let is_close = ratio.iter().zip(scores).all(|(&h, score)| {
                    if score < 3.0 {
                        (h - 1.0).abs() < 0.02
                    } else {
                        if score < 5.2 { (0.2..5.0).contains(&h) } else { h < ceiling }
                    }
                });
                Ok((ratio, is_close))
            }
            // Far from the law, hat functions overshoot below zero. The node chain is cruder, but never does.
            _ => {
                let root = system.mesh.cell_at(self.law.quantile(0.5)).node;
                let law =
                    burn_in::node_chain(&mut self.probe.clone(), &system.mesh, 0)?.stationary(root).ok_or(NO_LAW)?;
                Ok((law.iter().zip(masses).map(|(law, mass)| law / mass).collect(), false))
            }
        }
    }

    /// Improves the weight until it is close to the chain's law.
    fn converge(mut self, mut system: System, cells: usize) -> Known<(Self, System)> {
        let coordinate = &self.probe.model.target.coordinates[0];
        let mut probe = self.probe.clone();
        for guesses in 0..MOST_GUESSES {
            // A heavy tail takes a few guesses to fill out. What stays high after those is noise.
            let (ratio, is_close) = self.ratio(&system, if guesses < 4 { 30.0 } else { f64::INFINITY })?;
            if is_close && guesses > 0 {
                return Ok((self, system));
            }
            let edges = [coordinate.low, coordinate.high];
            let weight = self
                .weight
                .times(&ratio, &system.mesh, &self.law, edges, &mut |x| probe.log_density(x))
                .ok_or(NO_LAW)?;
            let law = self.law_of(&weight, &system, None)?;
            self = Self::new(self.probe, weight, law);
            system = self.assemble(cells).map_err(|_| NO_LAW)?;
        }
        Err(NO_LAW.into())
    }

    fn level(&self, system: System, target: &Arc<Marginal>) -> Known<Level> {
        let is_right = Arc::ptr_eq(&self.law, target);
        let (ratio, law) = if is_right {
            (vec![1.0; system.mesh.nodes.len()], Arc::clone(target))
        } else {
            let ratio = operator::stationary_ratio(&system.stiffness, &system.node_masses()).ok_or(NO_LAW)?;
            let law = self.law_of(&self.weight, &system, Some(&ratio))?;
            (ratio, law)
        };
        let acceptance_rate = system.acceptance_rate(&ratio);
        let operator = Operator {
            stiffness: system.stiffness.clone(),
            mass: system.mass.clone(),
            ratio,
            values: system.mesh.nodes.clone(),
            scores: system.mesh.nodes.iter().map(|&x| law.normal_score(x).clamp(-8.0, 8.0)).collect(),
            is_cut_off: [true; 2],
            known: KnownTimes::default(),
        };
        Ok(Level {
            system,
            operator,
            distance: if is_right { 0.0 } else { law.total_variation(target) },
            law,
            acceptance_rate,
        })
    }
}

impl Level {
    /// The law's mass beyond the ends of the mesh.
    fn left_out(&self) -> f64 {
        let nodes = &self.system.mesh.nodes;
        self.law.cdf(nodes[0]) + self.law.split(nodes[nodes.len() - 1]).1
    }

    /// The largest gap from another level, in probabilities and in moments over the sd.
    fn gap(&self, other: &Self) -> f64 {
        let moments = match (&self.law.mean, &other.law.mean, &self.law.sd, &other.law.sd) {
            (Ok(mean), Ok(other_mean), Ok(sd), Ok(other_sd)) => {
                (mean.value - other_mean.value).abs().max((sd.value - other_sd.value).abs()) / sd.value
            }
            _ => 0.0,
        };
        (self.acceptance_rate - other.acceptance_rate)
            .abs()
            .max((self.distance - other.distance).abs())
            .max(moments.min(WORST_AGREEMENT / 2.0))
    }

    /// How far off the acceptance rate may be, judging by a coarser level.
    fn acceptance_error(&self, coarser: &Self) -> f64 {
        (self.acceptance_rate - coarser.acceptance_rate).abs() + self.system.scatter(&coarser.system) / 4.0
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let times = [self, other].map(|level| level.operator.plain_time(Observable::Score));
        let times_agree =
            if let [Ok(own), Ok(other)] = times { (own - other).abs() < TIME_AGREEMENT * own } else { true };
        // A fourth decimal in the acceptance rate is worth one refinement.
        let wanted = if other.system.mesh.cells.len() < 3 * FEWEST_CELLS / 2 { AGREEMENT / 4.5 } else { AGREEMENT };
        times_agree
            && self.acceptance_error(other) < wanted
            && self.gap(other) + self.system.quadrature_error < AGREEMENT
    }
}

pub fn solve(model: &Model, target: &Arc<Marginal>, table: Option<&Arc<Table>>, precision: Precision) -> Known<Kernel> {
    // A gradient over many data rows, for one, must be worked out afresh for every pair of states.
    let is_affordable = |cells: usize| cells * cells * model.moves[0].flows_cost() < MOST_WORK;
    let mut cells = if let Precision::Sketch(cells) = precision { cells } else { FIRST_CELLS };
    if !is_affordable(cells) {
        return Err("the proposal is too costly to evaluate for every pair of states".into());
    }
    let mut probe = Probe::new(model, table.map(Arc::as_ref));
    let mut basis = Basis::new(probe.clone(), Weight::default(), Arc::clone(target));
    let mesh = basis.ruler.mesh(cells)?;
    if let Some((from, to)) = reach::find_barrier(&mut probe, &mesh, target.quantile(0.5))? {
        return Ok(Kernel::with_barrier(from, to));
    }
    let mut system = basis.assemble(cells)?;
    let is_balanced = matches!(model.moves[0].rule(), Rule::Hastings)
        || system.is_balanced && balance::holds_between(&mut probe, &mesh.nodes)?;
    if !is_balanced {
        let shift = basis.ratio(&system, f64::INFINITY).map(|(ratio, _)| {
            ratio.iter().zip(system.node_masses()).map(|(h, mass)| (h - 1.0).abs() * mass).sum::<f64>()
        });
        (basis, system) = match basis.converge(system, cells) {
            Ok(converged) => converged,
            Err(reason) if shift.is_ok_and(|shift| shift > 0.05) => {
                return Ok(Kernel::unsolved(
                    LongRun::Wrong(
                        "the chain's moves do not keep the target in place, and no other long-run law was found".into(),
                    ),
                    &reason,
                ));
            }
            Err(reason) => return Ok(Kernel::unsolved(Kernel::unbalanced(model, 0), &reason)),
        };
    }
    let mut fine = basis.level(system, target)?;
    if fine.left_out() > WORST_AGREEMENT {
        return Err("too much of the long-run law lies at scales that a mesh cannot cover".into());
    } else if precision != Precision::Checked {
        return Ok(conclude(model, target, table, fine, None));
    }
    let mut coarse = basis.level(basis.assemble(cells / 2)?, target)?;
    while cells < MOST_CELLS && is_affordable(4 * cells) && !fine.agrees_with(&coarse) {
        cells *= 2;
        coarse = std::mem::replace(&mut fine, basis.level(basis.assemble(cells)?, target)?);
    }
    if fine.gap(&coarse) + fine.system.quadrature_error < WORST_AGREEMENT {
        Ok(conclude(model, target, table, fine, Some(coarse)))
    } else {
        Err("the long-run values did not settle as their computation was refined".into())
    }
}

fn conclude(
    model: &Model,
    target: &Arc<Marginal>,
    table: Option<&Arc<Table>>,
    fine: Level,
    coarse: Option<Level>,
) -> Kernel {
    let cruder = coarse.as_ref().unwrap_or(&fine);
    let shared_error = fine.system.quadrature_error + 2.0 * fine.left_out() + target.error + 2e-6;
    let mut kernel = Kernel::unsolved(LongRun::Target, "");
    let acceptance_rate =
        Estimate { value: fine.acceptance_rate.min(1.0), error: shared_error * fine.acceptance_rate.sqrt().min(1.0) };
    kernel.acceptance_rate = Ok(acceptance_rate.widened(fine.acceptance_error(cruder)));
    (kernel.law, kernel.tv_to_target) = (Ok(Arc::clone(target)), Ok(Estimate::sharp(0.0)));
    if !Arc::ptr_eq(&fine.law, target) {
        let distance = Estimate { value: fine.distance, error: shared_error }.against(cruder.distance);
        kernel.long_run = match Kernel::unbalanced(model, 0) {
            wrong @ LongRun::Wrong(_) => wrong,
            _ if distance.value > 3.0 * distance.error => {
                LongRun::Wrong("the acceptance formula breaks detailed balance".into())
            }
            _ if distance.error < 1e-4 => LongRun::Target,
            unknown => unknown,
        };
        (kernel.law, kernel.tv_to_target) = (Ok(Arc::new(with_errors(&fine, cruder, shared_error))), Ok(distance));
    }
    // Errors of quadrature spoil the times much as they do the acceptance rate.
    let roughness = 3.0 * fine.acceptance_error(cruder) / fine.acceptance_rate.max(f64::MIN_POSITIVE)
        + if Arc::ptr_eq(&fine.law, target) { 2e-5 } else { 2e-4 };
    kernel.measure(&fine.operator, coarse.as_ref().map(|coarse| &coarse.operator), roughness);
    let meshes = [cruder.system.mesh.clone(), fine.system.mesh];
    kernel.solved = Ok((fine.operator, Discretisation::Meshes(meshes, table.cloned())));
    kernel
}

/// A wrong sampler's law, with errors from a cruder mesh and from the tails, which are only continued.
fn with_errors(fine: &Level, cruder: &Level, shared_error: f64) -> Marginal {
    let mut law = Marginal::clone(&fine.law);
    law.error += shared_error + fine.law.total_variation(&cruder.law);
    let (median, width) = (law.quantile(0.5), law.interquartile_range());
    // What the tails beyond the trusted nodes add to a moment, judging by its fall over the two bands before them.
    let tail = |order: i32| {
        let beyond = |mass: f64| {
            let (low, high) = (fine.law.quantile(mass), fine.law.quantile(1.0 - mass));
            let outside = fine.law.masses().filter(|point| point.0 < low || point.0 > high);
            outside.map(|(x, mass)| mass * math::pow((x - median).abs(), order.into())).sum::<f64>()
        };
        let [near, far, continued] = [1e-3, 1e-5, 1e-7].map(beyond);
        let fall = (far - continued) / (near - far);
        continued.max(4.0 * (far - continued) * fall / (1.0 - fall).max(0.0))
    };
    let refine = |own: &Known<Estimate>, other: &Known<Estimate>, tail_error: &dyn Fn(f64) -> f64| {
        // Both meshes share one weight, whose own roughness their agreement does not show.
        let shared_error = (shared_error + 3e-5) * width;
        let both = own.as_ref().ok().zip(other.as_ref().ok());
        both.map(|(own, other)| own.against(other.value).widened(tail_error(own.value) + shared_error))
            .filter(|estimate| estimate.error < 0.05 * width)
            .ok_or_else(|| "the long-run law's tails are too heavy for this to be computed".to_string())
    };
    law.mean = refine(&fine.law.mean, &cruder.law.mean, &|_| tail(1));
    law.sd = refine(&fine.law.sd, &cruder.law.sd, &|sd| tail(2) / (2.0 * sd));
    law
}
