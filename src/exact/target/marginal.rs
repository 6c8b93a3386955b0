//! A normalised law of one variable, from quadrature or summation.
//!
//! It holds the masses of the panels or states, and of the two tails. Their sum is the normalising constant, and their
//! running sums give the CDF. A quantile inverts the CDF within one panel. A moment is Σ mass × power over the
//! quadrature's nodes, plus the tails' integrals.

use super::adaptive::PiecewiseDensity;
use super::integrand::Failure;
use super::panel::Panel;
use super::tail::{NoIntegral, Tail};
use crate::error::OrReason;
use crate::exact::Estimate;
use crate::math::{self, LogTails, ln};

// Each value below is an allowance with no derivation, unless its comment gives one.

/// The largest error in a probability for which a law is kept.
const WORST_ERROR: f64 = 2e-3;
/// The rounding error of a mean, as a share of the scale.
const MEAN_ROUNDING: f64 = 1e-12;
/// The rounding error from adding the centre back, in floats.
const CENTRE_ULPS: f64 = 4.0;
/// The relative error allowed for taking the tail of a sum as an integral.
const SUM_AS_INTEGRAL: f64 = 1e-4;
/// A moment is withheld if its error is more than this share of the absolute moment.
const WORST_MOMENT_ERROR: f64 = 0.01;
/// Tail probabilities are raised to this, so that every normal score is finite.
const LEAST_TAIL: f64 = 1e-300;
/// The relative rounding error of a running sum over states.
const SUM_ROUNDING: f64 = 1e-13;
/// The rounding error of a continuous CDF.
const CDF_ROUNDING: f64 = 1e-12;

#[derive(Clone, Debug)]
enum Bulk {
    Panels(Vec<Panel>),
    /// The first state, and the mass of it and each that follows.
    Lattice(f64, Vec<f64>),
}

#[derive(Clone, Debug)]
pub struct Marginal {
    bulk: Bulk,
    tails: [Tail; 2],
    /// For each panel or state, and one past the last: the mass before it, and from it on.
    before: Vec<f64>,
    from: Vec<f64>,
    total: f64,
    /// The logarithm of the integral of the density as it was given.
    pub log_normaliser: f64,
    /// How far off any probability may be.
    pub error: f64,
    pub mean: OrReason<Estimate>,
    pub sd: OrReason<Estimate>,
}

fn no_moment(order: i32, cause: NoIntegral) -> String {
    let moment = if order == 1 { "mean" } else { "variance" };
    match cause {
        NoIntegral::Infinite => format!("the tails are too heavy for a {moment} to exist"),
        NoIntegral::Unknown => format!("the {moment} depends on a tail that quadrature could not follow"),
    }
}

impl Marginal {
    pub(super) fn from_panels(density: PiecewiseDensity) -> Result<Self, Failure> {
        let PiecewiseDensity { panels, tails, log_scale, centre, scale } = density;
        let masses: Vec<f64> = panels.iter().map(|panel| panel.mass).collect();
        Self::new(Bulk::Panels(panels), &masses, tails, log_scale, Some((centre, scale)))
    }

    pub(in crate::exact) fn on_lattice(
        first: f64,
        masses: Vec<f64>,
        tails: [Tail; 2],
        log_scale: f64,
    ) -> Result<Self, Failure> {
        Self::new(Bulk::Lattice(first, masses.clone()), &masses, tails, log_scale, None)
    }

    fn new(
        bulk: Bulk,
        masses: &[f64],
        tails: [Tail; 2],
        log_scale: f64,
        frame: Option<(f64, f64)>,
    ) -> Result<Self, Failure> {
        let [below, above] = tails.map(|tail| tail.moment(0, 0.0, 1.0).map_err(|_| Failure::Unresolved));
        let running = |start: f64, masses: &mut dyn Iterator<Item = &f64>| -> Vec<f64> {
            let sums = masses.scan(start, |sum, mass| {
                *sum += mass;
                Some(*sum)
            });
            [start].into_iter().chain(sums).collect()
        };
        let (before, mut from) =
            (running(below?.value, &mut masses.iter()), running(above?.value, &mut masses.iter().rev()));
        from.reverse();
        let total = before[0] + from[0];
        let unknown = Err(String::new());
        let mut marginal = Self {
            bulk,
            tails,
            before,
            from,
            total,
            log_normaliser: log_scale + ln(total),
            error: 0.0,
            mean: unknown.clone(),
            sd: unknown,
        };
        let (centre, scale) = frame.unwrap_or_else(|| (marginal.quantile(0.5), 1.0 + marginal.interquartile_range()));
        marginal.error = marginal.moment(0, centre, scale).map_or(f64::NAN, |mass| mass.error);
        if !(total > 0.0 && marginal.error < WORST_ERROR) {
            return Err(Failure::Unresolved);
        }
        let shift = marginal.moment(1, centre, scale);
        let spread = shift.clone().and_then(|shift| marginal.moment(2, centre + scale * shift.value, scale));
        marginal.sd = spread.map(|variance| {
            let value = scale * variance.value.sqrt();
            Estimate::up_to_rounding(value).widened(if value > 0.0 {
                value * variance.error / variance.value
            } else {
                0.0
            })
        });
        marginal.mean = shift.map(|shift| Estimate {
            value: centre + scale * shift.value,
            error: scale * (shift.error + MEAN_ROUNDING) + CENTRE_ULPS * math::ulp(centre),
        });
        Ok(marginal)
    }

    /// E[((x - centre) / scale)^order].
    fn moment(&self, order: i32, centre: f64, scale: f64) -> OrReason<Estimate> {
        let power = |x: f64| (0..order).fold(1.0, |product, _| product * (x - centre) / scale);
        let tails = self.tails.map(|tail| tail.moment(order, centre, scale));
        if tails.contains(&Err(NoIntegral::Infinite)) {
            return Err(no_moment(order, NoIntegral::Infinite));
        }
        let (mut value, mut size, mut error) = (0.0, 0.0, 0.0);
        for (x, mass) in self.masses() {
            value += mass * power(x);
            size += mass * power(x).abs();
        }
        for panel in self.panels() {
            error += panel.error * power(panel.low).abs().max(power(panel.high).abs()) / self.total;
        }
        for tail in tails {
            let tail = tail.map_err(|cause| no_moment(order, cause))?;
            value += tail.value / self.total;
            // A sum's tail is taken as an integral, which is off by about half its first term.
            error +=
                (tail.error + if self.is_integer() { SUM_AS_INTEGRAL * tail.value.abs() } else { 0.0 }) / self.total;
        }
        if error <= WORST_MOMENT_ERROR * size {
            Ok(Estimate { value, error })
        } else {
            Err(no_moment(order, NoIntegral::Unknown))
        }
    }

    /// Withdraws the mean or the sd if `tail`, measured further out than this law's own, shows that it does not exist.
    pub(super) fn withdraw_infinite_moments(&mut self, tail: &Tail) {
        for order in [2, 1].into_iter().filter(|&order| tail.moment(order, 0.0, 1.0) == Err(NoIntegral::Infinite)) {
            self.sd = Err(no_moment(order, NoIntegral::Infinite));
            if order == 1 {
                self.mean = self.sd.clone();
            }
        }
    }

    /// Allows for a further relative error in the density.
    pub(super) fn widen(&mut self, error: f64) {
        let width = self.sd.as_ref().map_or(self.quantile(0.9) - self.quantile(0.1), |sd| sd.value);
        self.error += error;
        for moment in [&mut self.mean, &mut self.sd].into_iter().flatten() {
            *moment = moment.widened(2.0 * error * width);
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.bulk, Bulk::Lattice(..))
    }

    pub(in crate::exact) fn panels(&self) -> &[Panel] {
        if let Bulk::Panels(panels) = &self.bulk { panels } else { &[] }
    }

    /// Points and probabilities for an integral over all but the far tails.
    pub(in crate::exact) fn masses(&self) -> impl Iterator<Item = (f64, f64)> {
        let (first, states) =
            if let Bulk::Lattice(first, masses) = &self.bulk { (*first, &masses[..]) } else { (0.0, &[][..]) };
        let states = states.iter().enumerate().map(move |(offset, &mass)| (first + offset as f64, mass));
        self.panels().iter().flat_map(Panel::masses).chain(states).map(|(x, mass)| (x, mass / self.total))
    }

    /// The panel or state that holds `x`, or the side of the tail that does.
    fn locate(&self, x: f64) -> Result<usize, usize> {
        let index = match &self.bulk {
            _ if x < self.tails[0].end => return Err(0),
            Bulk::Panels(panels) => panels.partition_point(|panel| panel.high < x),
            Bulk::Lattice(first, _) => (x - first) as usize,
        };
        if index + 1 < self.before.len() { Ok(index) } else { Err(1) }
    }

    /// The density at `x`; for whole numbers, the probability of `x`.
    pub fn pdf(&self, x: f64) -> f64 {
        let density = match (self.locate(x), &self.bulk) {
            (_, Bulk::Lattice(..)) if x.fract() != 0.0 => 0.0,
            (Ok(index), Bulk::Panels(panels)) => panels[index].density(x),
            (Ok(index), Bulk::Lattice(_, masses)) => masses[index],
            (Err(side), _) => self.tails[side].density(x),
        };
        density / self.total
    }

    /// P(X ≤ x) and P(X > x), each with its own digits when it is small.
    pub fn split(&self, x: f64) -> (f64, f64) {
        let (lower, upper) = match (self.locate(x), &self.bulk) {
            (Ok(index), Bulk::Panels(panels)) => {
                let part = panels[index].mass_below(x);
                (self.before[index] + part, self.from[index + 1] + (panels[index].mass - part))
            }
            (Ok(index), Bulk::Lattice(..)) => (self.before[index + 1], self.from[index + 1]),
            (Err(0), _) => (self.before[0] * self.tails[0].share_beyond(x), self.total),
            (Err(_), _) => (self.total, self.from[self.from.len() - 1] * self.tails[1].share_beyond(x)),
        };
        let (lower, upper) = (lower / self.total, upper / self.total);
        if lower < upper { (lower, 1.0 - lower) } else { (1.0 - upper, upper) }
    }

    pub fn cdf(&self, x: f64) -> f64 {
        self.split(x).0
    }

    /// Φ⁻¹(F(x)); for whole numbers, of the middle of F's jump.
    pub(in crate::exact) fn normal_score(&self, x: f64) -> f64 {
        let (mut lower, mut upper) = self.split(x);
        if self.is_integer() {
            let before = self.split(x - 1.0);
            (lower, upper) = (lower.midpoint(before.0), upper.midpoint(before.1));
        }
        math::normal_score(LogTails { lower: ln(lower.max(LEAST_TAIL)), upper: ln(upper.max(LEAST_TAIL)) })
    }

    /// The least `x` with P(X ≤ x) ≥ `probability`, within the stretch that was integrated.
    pub fn quantile(&self, probability: f64) -> f64 {
        // A CDF that lands on the probability should not miss it by rounding.
        let wanted = probability * self.total * if self.is_integer() { 1.0 - SUM_ROUNDING } else { 1.0 };
        let index = self.before[1..].partition_point(|&mass| mass < wanted).min(self.before.len() - 2);
        match &self.bulk {
            Bulk::Lattice(first, _) => first + index as f64,
            Bulk::Panels(panels) => {
                let panel = &panels[index];
                math::solve_increasing(panel.low, panel.high, |x| self.before[index] + panel.mass_below(x) - wanted)
            }
        }
    }

    /// A width that every law has, however heavy its tails.
    pub fn interquartile_range(&self) -> f64 {
        self.quantile(0.75) - self.quantile(0.25)
    }

    /// A quantile with the error that the probabilities' error gives it.
    pub fn quantile_estimate(&self, probability: f64) -> Estimate {
        let slack = if self.is_integer() { self.error } else { self.error + CDF_ROUNDING };
        let value = self.quantile(probability);
        Estimate {
            value,
            error: (self.quantile(probability + slack) - value).max(value - self.quantile(probability - slack)),
        }
    }

    /// Half the integral of the gap between two densities.
    pub(in crate::exact) fn total_variation(&self, other: &Self) -> f64 {
        let mut points: Vec<f64> = if self.is_integer() {
            self.masses().chain(other.masses()).map(|point| point.0).collect()
        } else {
            self.panels().iter().chain(other.panels()).flat_map(Panel::nodes).collect()
        };
        points.sort_by(f64::total_cmp);
        let gaps: Vec<(f64, f64)> = points.iter().map(|&x| (x, self.pdf(x) - other.pdf(x))).collect();
        // Between two crossings of the densities, the gap's integral is a difference of CDFs.
        let crossings = gaps.windows(2).filter(|pair| (pair[0].1 > 0.0) != (pair[1].1 > 0.0)).map(|pair| {
            let ((left, before), (right, after)) = (pair[0], pair[1]);
            if self.is_integer() { left } else { left + (right - left) * before / (before - after) }
        });
        let leads: Vec<f64> =
            [0.0].into_iter().chain(crossings.map(|x| self.cdf(x) - other.cdf(x))).chain([0.0]).collect();
        leads.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum::<f64>() / 2.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::target::integrand::{Effort, Integrand};

    fn exponential(rate: f64) -> Marginal {
        let mut integrand = Integrand { low: 0.0, high: f64::INFINITY, log_density: &mut |x| -rate * x };
        Marginal::from_panels(PiecewiseDensity::new(&mut integrand, &[], &[], Effort::full(1)).unwrap()).unwrap()
    }

    #[test]
    fn an_exponential_law_has_its_quantiles_and_moments() {
        let law = exponential(2.0);
        assert!((law.quantile(0.9) - ln(10.0) / 2.0).abs() < 1e-9);
        assert!((law.split(5.0).1 / math::exp(-10.0) - 1.0).abs() < 1e-9);
        assert!((law.mean.unwrap().value - 0.5).abs() < 1e-9);
        assert!((law.sd.unwrap().value - 0.5).abs() < 1e-9);
    }

    #[test]
    fn total_variation_is_the_gap_between_the_cdfs_where_the_densities_cross() {
        // They cross at log 2, where the CDFs are 1/2 and 3/4. The crossing itself is only interpolated.
        assert!((exponential(1.0).total_variation(&exponential(2.0)) - 0.25).abs() < 1e-4);
    }
}
