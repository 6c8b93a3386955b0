//! One variable of one run: the draws that a figure shows, and the laws to compare them with.

use std::borrow::Cow;

use crate::analysis::{Analysis, Quantity, RunAnalysis};
use crate::case::{self, Run};
use crate::exact::Marginal;
use crate::figure::Request;
use crate::figure::data::{bulk, extent, finite_part, order_statistic, peak, sorted_finite, total};
use crate::figure::model::{Axis, Layer, Panel, Point, Scale};
use crate::formula::ElementName;
use crate::numerals::number_within;

pub const NOT_FINITE: &str = "no draw is a finite number";

pub struct Subject<'a> {
    pub analysis: &'a RunAnalysis,
    pub run: &'a Run,
    pub quantity: &'a Quantity,
    /// Among the run's quantities.
    pub position: usize,
    pub label: String,
    pub run_title: String,
    pub integer: bool,
    pub support: [f64; 2],
    /// Whether the figure may show what is worked out exactly, other than the target's curve.
    pub shows_answers: bool,
    /// The request's choices, or else the case's.
    pub settings: case::Axis,
    /// Each chain from its start, as far as the figure goes.
    pub states: Vec<&'a [f64]>,
    pub burn_in: usize,
    /// The steps from one draw to the next.
    pub stride: usize,
    /// Each chain's draws, if thinning drops some.
    thinned: Vec<Vec<f64>>,
    /// The finite draws of all chains, in ascending order.
    pub sorted: Cow<'a, [f64]>,
    /// The stretch that holds nearly all of the draws and of their laws.
    pub bulk: [f64; 2],
}

/// A variable's name on an axis.
pub fn label(name: &str, analysis: &Analysis) -> String {
    analysis.case.axis(name).label.unwrap_or_else(|| match ElementName::parse(name) {
        Some(ElementName { array, index }) => {
            ElementName { array: &analysis.case.symbols.text(array), index }.to_string()
        }
        None => analysis.case.symbols.text(name),
    })
}

impl<'a> Subject<'a> {
    pub fn new(
        case: &Analysis,
        analysis: &'a RunAnalysis,
        position: usize,
        run_title: String,
        request: &Request,
    ) -> Self {
        let (run, quantity) = (&analysis.run, &analysis.quantities[position]);
        let chosen = case.case.axis(&quantity.name);
        let steps = request.first.map_or(run.steps, |first| first.min(run.steps));
        let states: Vec<&[f64]> = quantity.states.iter().map(|states| &states[..steps]).collect();
        let burn_in = analysis.burn_in.min(steps);
        let stride = if request.thinned == Some(true) { run.thin } else { 1 };
        let thin = |states: &&[f64]| states[burn_in..].iter().step_by(stride).copied().collect();
        let mut subject = Self {
            analysis,
            run,
            quantity,
            position,
            label: request.label.clone().unwrap_or_else(|| label(&quantity.name, case)),
            run_title,
            integer: quantity.integer,
            support: quantity.support,
            shows_answers: !request.hides_answers,
            settings: case::Axis {
                range: request.range.or(chosen.range),
                bins: request.bins.or(chosen.bins),
                ..chosen
            },
            thinned: if stride > 1 { states.iter().map(thin).collect() } else { Vec::new() },
            states,
            burn_in,
            stride,
            sorted: finite_part(&quantity.summary.sorted).into(),
            bulk: [0.0; 2],
        };
        subject.find_bulk();
        subject
    }

    /// With `sorted` and `bulk` from only the draws that the figure shows, and not from all of the run's.
    pub fn narrowed(mut self) -> Self {
        if !self.is_whole() {
            self.sorted = sorted_finite(&self.draws()).into();
            self.find_bulk();
        }
        self
    }

    fn find_bulk(&mut self) {
        let predicted = self.predicted().map(|law| bulk(|p| law.quantile(p), self.integer));
        let seen = bulk(|p| order_statistic(&self.sorted, p), self.integer);
        self.bulk = extent([self.target_bulk(), predicted, Some(seen)].into_iter().flatten().flatten());
    }

    /// Whether the figure's draws are those of the run's statistics.
    pub fn is_whole(&self) -> bool {
        self.stride == 1 && self.steps() == self.run.steps
    }

    /// Whether both are the same variable, in whatever runs.
    pub fn is_kin(&self, other: &Self) -> bool {
        self.quantity.name == other.quantity.name
    }

    pub fn steps(&self) -> usize {
        self.states[0].len()
    }

    /// Each chain after burn-in and thinning.
    pub fn draws(&self) -> Vec<&[f64]> {
        match self.stride {
            1 => self.states.iter().map(|states| &states[self.burn_in..]).collect(),
            _ => self.thinned.iter().map(Vec::as_slice).collect(),
        }
    }

    pub fn target(&self) -> Option<&'a Marginal> {
        self.quantity.target.as_deref().ok()
    }

    /// The stretch that holds nearly all of the target.
    pub fn target_bulk(&self) -> Option<[f64; 2]> {
        self.target().map(|law| bulk(|p| law.quantile(p), self.integer))
    }

    /// The law that the chain converges to, if that is known and is not the target.
    pub fn predicted(&self) -> Option<&'a Marginal> {
        self.analysis.wrong_law(self.position).filter(|_| self.shows_answers)
    }

    /// The target, if the figure may give its values.
    pub fn target_with_values(&self) -> Option<&'a Marginal> {
        self.target().filter(|_| self.shows_answers)
    }

    /// Roughly how many independent draws these are worth.
    pub fn effective_size(&self) -> f64 {
        let share = (self.steps() - self.burn_in) as f64 / (self.run.steps - self.analysis.burn_in) as f64;
        let all = total(&self.draws()) as f64;
        self.quantity.summary.ess_bulk.as_ref().map_or(all, |size| (size * share).min(all))
    }

    pub fn scale(&self) -> Scale {
        if self.integer { Scale::Integer } else { Scale::Linear }
    }

    pub fn axis(&self, range: [f64; 2]) -> Axis {
        Axis::new(&self.label, self.scale(), range)
    }

    /// `range`, with room for a bar or a step at each end if the variable is a whole number.
    pub fn with_room(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        if self.integer { [low - 0.5, high + 0.5] } else { [low, high] }
    }

    /// The height that an axis needs for a curve of this variable's density or probabilities.
    pub fn peak(&self, curve: &[Point]) -> f64 {
        peak(curve, if self.integer { [f64::NEG_INFINITY, f64::INFINITY] } else { self.support })
    }

    /// A panel of the draws' distribution, which says so if there are none to show.
    pub fn panel(&self, x: Axis, y: Axis, layers: Vec<Layer>) -> Panel {
        Panel::new(x, y, layers).noted(self.sorted.is_empty().then_some(NOT_FINITE))
    }

    pub fn density_name(&self) -> &'static str {
        if self.integer { "probability" } else { "density" }
    }

    pub fn draws_name(&self) -> &'static str {
        if self.stride > 1 { "thinned draws" } else { "draws" }
    }

    /// A value of the variable, to the digits that its spread makes worth reading.
    pub fn show(&self, value: f64) -> String {
        let spread = self.bulk[1] - self.bulk[0];
        // Quadrature leaves a symmetric law's centre a little off zero.
        let is_noise = value.abs() < 1e-6 * spread.min(-self.bulk[0]).min(self.bulk[1]) && !self.integer;
        number_within(if is_noise { 0.0 } else { value }, spread)
    }

    /// Such as "median 1.4 and 90% between 1 and 2". The ends of a stretch of whole numbers hold more.
    pub fn middle(&self, quantile: &dyn Fn(f64) -> f64) -> String {
        let [low, median, high] = [0.05, 0.5, 0.95].map(|p| self.show(quantile(p)));
        format!("median {median} and {}90% between {low} and {high}", if self.integer { "at least " } else { "" })
    }

    /// A clause for alt text.
    pub fn describe_draws(&self) -> String {
        let finite = if self.sorted.len() < total(&self.draws()) { "finite " } else { "" };
        let draws = match self.sorted[..] {
            [] => NOT_FINITE.into(),
            [low, .., high] if low < high => {
                format!("the {finite}draws have {}", self.middle(&|p| order_statistic(&self.sorted, p)))
            }
            [only, ..] => format!("every {finite}draw is {}", self.show(only)),
        };
        match self.target_with_values() {
            Some(law) => format!("{draws}; the target has {}", self.middle(&|p| law.quantile(p))),
            None => draws,
        }
    }
}
