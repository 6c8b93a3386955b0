//! Exact answers against closed forms, independent quadrature and long simulations.

mod chapters;
mod integers;
mod kernels;
mod planes;
mod random;
mod targets;
mod wrong_samplers;

use mhreport::error::{OrReason, Result};
use mhreport::files::Inputs;
use mhreport::internals::analysis::Analysis;
use mhreport::internals::case::Case;
use mhreport::internals::exact::{BurnInCurve, Estimate, Kernel, Precision, TargetLaw};

pub const LINE: &str = "[-inf, inf]";
pub const POSITIVE: &str = "[0, inf]";
pub const UNIT: &str = "[0, 1]";
pub const BELL: &str = "exp(-x^2 / 2)";

pub fn read(name: &str, text: &str) -> Case {
    let inputs = Inputs { files: [(format!("cases/{name}.toml"), text.into())].into() };
    Case::read(&inputs, name).unwrap_or_else(|error| panic!("{}\n{text}", error.summary()))
}

/// A case with one run, as its parts are written in TOML.
#[derive(Clone, Debug)]
pub struct Sketch {
    constants: String,
    target: String,
    proposal: String,
    rule: String,
    start: String,
    steps: usize,
}

/// A sampler for a density in `x`, from 0.5.
pub fn sampler(density: &str, support: &str, proposal: &str) -> Sketch {
    Sketch {
        constants: String::new(),
        target: format!("density = '{density}'\nsupport = {{ x = {support} }}\n"),
        proposal: format!("'{proposal}'"),
        rule: "hastings".into(),
        start: "0.5".into(),
        steps: 20_000,
    }
}

/// A sampler for a density in the whole number `x`, from 1.
pub fn on_integers(density: &str, support: &str, proposal: &str) -> Sketch {
    sampler(density, support, proposal).with("integer = ['x']").start("1")
}

/// A sampler for a density in `a` and `b`, from 0.3 in each.
pub fn in_plane(density: &str, supports: [&str; 2], proposals: [&str; 2]) -> Sketch {
    Sketch {
        target: format!("density = '{density}'\nsupport = {{ a = {}, b = {} }}\n", supports[0], supports[1]),
        proposal: format!("{{ a = '{}', b = '{}' }}", proposals[0], proposals[1]),
        ..sampler("", "", "").start("{ a = 0.3, b = 0.3 }")
    }
}

impl Sketch {
    /// With one more line under `[target]`.
    pub fn with(self, line: &str) -> Self {
        Self { target: format!("{}{line}\n", self.target), ..self }
    }

    pub fn array(self, name: &str, values: &[f64]) -> Self {
        Self { constants: format!("{}{name} = {values:?}\n", self.constants), ..self }
    }

    pub fn rule(self, rule: &str) -> Self {
        Self { rule: rule.into(), ..self }
    }

    pub fn start(self, start: &str) -> Self {
        Self { start: start.into(), ..self }
    }

    pub fn steps(self, steps: usize) -> Self {
        Self { steps, ..self }
    }

    pub fn case(&self) -> Case {
        let Self { constants, target, proposal, rule, start, steps } = self;
        let run =
            format!("name = 'only'\nproposal = {proposal}\nacceptance = '{rule}'\nstart = {start}\nsteps = {steps}");
        read("trial", &format!("[constants]\n{constants}[target]\n{target}[[run]]\n{run}\n"))
    }

    pub fn target(&self) -> Result<TargetLaw> {
        TargetLaw::new(&[&self.case().runs[0].model])
    }

    pub fn kernel(&self) -> Kernel {
        Kernel::new(&self.case().runs[0].model, &self.target().unwrap(), Precision::Checked)
    }

    pub fn burn_in(&self) -> OrReason<BurnInCurve> {
        self.kernel().burn_in(&self.case().runs[0].model)
    }

    pub fn analysis(&self) -> Analysis {
        Analysis::new(self.case(), &|_| {}).unwrap()
    }
}

/// The estimate covers the truth, and its error is at most `widest`.
#[track_caller]
pub fn assert_covers(estimate: &OrReason<Estimate>, truth: f64, widest: f64) {
    assert_near(estimate, truth, 1e-14 * truth.abs(), widest);
}

/// The same, for a truth that is itself known only within `slack`.
#[track_caller]
pub fn assert_near(estimate: &OrReason<Estimate>, truth: f64, slack: f64, widest: f64) {
    let Estimate { value, error } = estimate.clone().unwrap();
    assert!((value - truth).abs() <= error + slack, "{value} ± {error:e} misses {truth}");
    assert!(error <= widest, "the error of {value} is {error:e}, over {widest:e}");
}

#[track_caller]
pub fn assert_withheld<T: std::fmt::Debug>(value: &OrReason<T>, words: &str) {
    let reason = value.as_ref().unwrap_err();
    assert!(reason.contains(words), "{reason}");
}

/// The acceptance rate of a normal walk on a normal target, with the step in the target's sds.
pub fn walk_acceptance(step: f64) -> f64 {
    std::f64::consts::FRAC_2_PI * mhreport::internals::math::atan(2.0 / step)
}
