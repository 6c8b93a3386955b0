//! Each family's draws, tails, quantiles and density, against each other and against statrs.

use std::f64::consts::LN_2;

use statrs::distribution::{self as reference, Continuous, ContinuousCDF, Discrete, DiscreteCDF};

use super::*;
use crate::formula::tests::Function;
use crate::math::{self, LogTails, Stream, exp, ln};

/// A log density and a CDF.
type Reference = Box<dyn Fn(f64) -> (f64, f64)>;

fn continuous<D: Continuous<f64, f64> + ContinuousCDF<f64, f64> + 'static, E: std::fmt::Debug>(
    law: Result<D, E>,
) -> Reference {
    let law = law.unwrap();
    Box::new(move |x| (law.ln_pdf(x), law.cdf(x)))
}

fn discrete<D: Discrete<u64, f64> + DiscreteCDF<u64, f64> + 'static, E: std::fmt::Debug>(
    law: Result<D, E>,
) -> Reference {
    let law = law.unwrap();
    Box::new(move |x| (law.ln_pmf(x as u64), law.cdf(x as u64)))
}

/// Members of every family: as a formula, as numbers, and as statrs has them.
fn members() -> Vec<(&'static str, Distribution, Reference)> {
    use Family::*;
    let normal = continuous(reference::Normal::new(0.5, 1.5));
    let logitnormal = Box::new(move |x| {
        let (log_density, cdf) = normal(math::logit(x));
        (log_density - ln(x * (1.0 - x)), cdf)
    });
    let members: Vec<(_, _, _, Reference)> = vec![
        ("normal(1, variance = 4)", Normal, [1.0, 2.0, 0.0], continuous(reference::Normal::new(1.0, 2.0))),
        ("uniform(-1, 3)", Uniform, [-1.0, 3.0, 0.0], continuous(reference::Uniform::new(-1.0, 3.0))),
        ("exponential(rate = 4)", Exponential, [0.25, 0.0, 0.0], continuous(reference::Exp::new(4.0))),
        ("gamma(2.5, rate = 2)", Gamma, [2.5, 0.5, 0.0], continuous(reference::Gamma::new(2.5, 2.0))),
        ("gamma(0.3, scale = 2)", Gamma, [0.3, 2.0, 0.0], continuous(reference::Gamma::new(0.3, 0.5))),
        ("beta(2.7, 6.3)", Beta, [2.7, 6.3, 0.0], continuous(reference::Beta::new(2.7, 6.3))),
        ("beta(0.5, 0.7)", Beta, [0.5, 0.7, 0.0], continuous(reference::Beta::new(0.5, 0.7))),
        ("lognormal(1, 0.5)", Lognormal, [1.0, 0.5, 0.0], continuous(reference::LogNormal::new(1.0, 0.5))),
        ("logitnormal(0.5, 1.5)", Logitnormal, [0.5, 1.5, 0.0], logitnormal),
        ("chi_squared(3)", ChiSquared, [3.0, 0.0, 0.0], continuous(reference::ChiSquared::new(3.0))),
        ("student_t(4, 1, 2)", StudentT, [4.0, 1.0, 2.0], continuous(reference::StudentsT::new(1.0, 2.0, 4.0))),
        ("student_t(0.5)", StudentT, [0.5, 0.0, 1.0], continuous(reference::StudentsT::new(0.0, 1.0, 0.5))),
        ("cauchy(1, 2)", Cauchy, [1.0, 2.0, 0.0], continuous(reference::Cauchy::new(1.0, 2.0))),
        ("laplace(1, 2)", Laplace, [1.0, 2.0, 0.0], continuous(reference::Laplace::new(1.0, 2.0))),
        ("binomial(10, 0.3)", Binomial, [10.0, 0.3, 0.0], discrete(reference::Binomial::new(0.3, 10))),
        ("binomial(900, 0.8)", Binomial, [900.0, 0.8, 0.0], discrete(reference::Binomial::new(0.8, 900))),
        ("poisson(3.5)", Poisson, [3.5, 0.0, 0.0], discrete(reference::Poisson::new(3.5))),
        ("poisson(20)", Poisson, [20.0, 0.0, 0.0], discrete(reference::Poisson::new(20.0))),
        ("poisson(700)", Poisson, [700.0, 0.0, 0.0], discrete(reference::Poisson::new(700.0))),
    ];
    assert!(FAMILIES.iter().all(|entry| members.iter().any(|member| member.1 == entry.family)));
    let member = |(text, family, parameters, reference)| (text, Distribution { family, parameters }, reference);
    members.into_iter().map(member).collect()
}

const LEVELS: [f64; 9] = [0.001, 0.02, 0.1, 0.3, 0.45, 0.7, 0.9, 0.98, 0.999];

fn draw(distribution: &Distribution, stream: &mut Stream) -> f64 {
    distribution.family.draw(|which| distribution.parameters[which], stream)
}

fn quantile(distribution: &Distribution, level: f64) -> f64 {
    distribution.quantile(LogTails::from_lower(ln(level)))
}

#[test]
fn the_table_is_in_the_order_of_the_families() {
    assert!(FAMILIES.iter().all(|entry| entry.family.entry().name == entry.name));
}

#[test]
fn densities_cdfs_and_quantiles_agree_with_statrs() {
    for (text, distribution, reference) in members() {
        let mut log_density = Function::new(&format!("logpdf({text}, x)"));
        let mut cdf = Function::new(&format!("cdf({text}, x)"));
        for level in LEVELS {
            let x = quantile(&distribution, level);
            let expected = reference(x);
            assert!((log_density.at(x) - expected.0).abs() < 1e-9, "density of {text} at {x}");
            assert!((cdf.at(x) - expected.1).abs() < 1e-9, "CDF of {text} at {x}");
            if distribution.family.is_integer() {
                assert!(expected.1 >= level && (x == 0.0 || reference(x - 1.0).1 < level), "{text} at {level}");
            } else {
                assert!((expected.1 - level).abs() < 1e-9, "{text} at {level}");
            }
        }
        let (low, high) = distribution.support();
        for outside in [low - 1.0, high + 1.0].into_iter().filter(|x| x.is_finite()) {
            assert_eq!(log_density.at(outside), f64::NEG_INFINITY, "{text} at {outside}");
        }
    }
}

#[test]
fn draws_follow_the_cdf_of_statrs() {
    const COUNT: usize = 100_000;
    for (text, distribution, reference) in members() {
        let mut stream = Stream::new(1, text, "", 0);
        let draws: Vec<f64> = (0..COUNT).map(|_| draw(&distribution, &mut stream)).collect();
        for x in LEVELS.map(|level| quantile(&distribution, level)) {
            let (share, expected) = (draws.iter().filter(|&&draw| draw <= x).count() as f64, reference(x).1);
            let error = (COUNT as f64 * expected * (1.0 - expected)).sqrt();
            assert!((share - COUNT as f64 * expected).abs() < 4.0 * error, "{text}: {share} draws up to {x}");
        }
    }
}

#[test]
fn truncated_draws_follow_the_truncated_density() {
    for (text, distribution, _) in members() {
        let (low, high) = (quantile(&distribution, 0.3), quantile(&distribution, 0.9));
        let mut density = Function::new(&format!("pdf(truncated({text}, {low}, {high}), x)"));
        let truncated = distribution.between(low, high);
        for level in LEVELS {
            let x = truncated.quantile(LogTails::from_lower(ln(level)));
            if distribution.family.is_integer() {
                let before: f64 = (0..x as usize).map(|k| density.at(k as f64)).sum();
                assert!(before < level && level <= before + density.at(x), "{text} at {level}");
            } else {
                let width = (x - low) / 2_000.0;
                let mass: f64 = (0..2_000).map(|cell| width * density.at(low + (f64::from(cell) + 0.5) * width)).sum();
                assert!((mass - level).abs() < 1e-4, "{text}: {mass} at {level}");
            }
        }
    }
}

#[test]
fn a_truncation_with_one_open_end_has_the_mass_of_that_tail() {
    for (text, distribution, reference) in members() {
        let x = quantile(&distribution, 0.3);
        let next = if distribution.family.is_integer() { x + 1.0 } else { x };
        let [below, above] = [(f64::NEG_INFINITY, x), (next, f64::INFINITY)]
            .map(|(low, high)| exp(distribution.between(low, high).log_mass));
        assert!((below - reference(x).1).abs() < 1e-9 && (below + above - 1.0).abs() < 1e-12, "{text}");
    }
}

#[test]
fn a_far_tail_can_be_truncated_to() {
    let normal = Distribution { family: Family::Normal, parameters: [0.0, 1.0, 0.0] };
    // Beyond z, the excess is nearly exponential with rate z.
    let median = normal.between(100.0, f64::INFINITY).quantile(LogTails::from_lower(-LN_2));
    assert!(((median - 100.0) * 100.0 / LN_2 - 1.0).abs() < 1e-3, "{median}");
}

#[test]
fn huge_and_degenerate_counts_are_drawn_at_once() {
    let mut stream = Stream::new(1, "", "", 0);
    for (family, parameters, mean, variance) in [
        (Family::Poisson, [1e14, 0.0, 0.0], 1e14, 1e14),
        (Family::Binomial, [1e14, 0.25, 0.0], 2.5e13, 1.875e13),
        (Family::Poisson, [0.0; 3], 0.0, 0.0),
        (Family::Binomial, [100.0, 0.0, 0.0], 0.0, 0.0),
        (Family::Binomial, [100.0, 1.0, 0.0], 100.0, 0.0),
    ] {
        let squares = (0..2_000).map(|_| math::square(family.draw(|which| parameters[which], &mut stream) - mean));
        let found = squares.sum::<f64>() / 2_000.0;
        assert!((found - variance).abs() <= 4.0 * variance * 0.001_f64.sqrt(), "{parameters:?}: {found}");
    }
}

/// A change here changes every report, and belongs in the changelog.
#[test]
fn first_draws_are_pinned() {
    let pinned = [
        [-1.188451143047629, 3.872204433912755],
        [1.4222268022171094, 2.9310851384772767],
        [0.33405066280340395, 0.377427772723476],
        [0.4610772601319798, 1.0068911366420015],
        [0.3422488527558911, 0.14962536717434166],
        [0.15542393645755606, 0.21255996650856562],
        [0.317929614128257, 0.5703291775345251],
        [1.5728467817873524, 5.573655422729435],
        [0.24207472173737615, 0.9342665175021927],
        [0.6779066345697008, 2.110931649306605],
        [-0.49371016278447755, 2.91356930298174],
        [-1.0292140234673706, -0.2836958592040437],
        [1.6886632737882665, 37.91499687745049],
        [1.474265392213648, 7.736061215580179],
        [5.0, 1.0],
        [719.0, 697.0],
        [3.0, 8.0],
        [29.0, 16.0],
        [734.0, 691.0],
    ];
    let first_draws = |(_, distribution, _)| {
        let mut stream = Stream::new(1, "case", "run", 0);
        [(); 2].map(|()| draw(&distribution, &mut stream))
    };
    assert_eq!(members().into_iter().map(first_draws).collect::<Vec<_>>(), pinned);
}
