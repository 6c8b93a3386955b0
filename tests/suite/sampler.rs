//! The Metropolis-Hastings step: scripted single steps, edges, streams, and the chapters' long runs.

use mhreport::internals::case::Case;
use mhreport::internals::math::{exp, ln};
use mhreport::internals::model::{Decision, Model, PerVariable, StepSize};
use mhreport::internals::sampler::Chain;

use crate::support::{assert_mean, case_text, read_case, repository, steps_of};

const MAXWELL: &str = "density = 'x^2 * exp(-x^2 / 2)'\nsupport = { x = [0, inf] }";

fn case(target: &str, run: &str) -> Case {
    read_case(&case_text(target, run), "").unwrap()
}

/// The decision from the case's start, with the candidate and the uniform number given.
fn scripted(case: &Case, candidate: &[f64], uniform: f64) -> mhreport::error::Result<Decision> {
    let (run, model) = (&case.runs[0], &case.runs[0].model);
    let mut position = Chain::new(model, 0, case.stream(run, 0))?.position;
    model.only_update().unwrap().decide_on(&model.target, &mut position, candidate, uniform)
}

#[test]
fn each_rule_accepts_exactly_below_its_probability() {
    // From 1 to 3: p goes from e^-0.5 to 9 e^-4.5, and q is e^-3 forward and e^(-1/3) / 3 back.
    let (gain, correction) = (9.0 * exp(-4.0), exp(3.0 - 1.0 / 3.0) / 3.0);
    for (rule, probability) in [
        ("metropolis", gain),
        ("hastings", gain * correction),
        ("min(1, p_new * q_back / (p_old * q_forward))", gain * correction),
        ("p_new / (p_new + p_old)", gain / (1.0 + gain)),
        ("p_new / p_old * x_new / x_old", 3.0 * gain),
        ("if(p_new > p_old, 1, 0.25)", 0.25),
    ] {
        let case = case(MAXWELL, &format!("proposal = 'exponential(mean = x)'\nstart = 1\nacceptance = '{rule}'"));
        for (factor, accepted) in [(1.0 - 1e-12, true), (1.0 + 1e-12, false)] {
            let decision = scripted(&case, &[3.0], probability * factor).unwrap();
            assert_eq!(decision.accepted, accepted, "{rule}");
            assert!((decision.log_ratio - ln(probability)).abs() < 1e-13, "{rule}");
        }
    }
}

#[test]
fn printed_ratios_are_met() {
    let one_step = case(
        "density = 'pdf(normal(0, sd = 1), x) * pdf(normal(x, sd = 0.75), 6.25)'\nsupport = { x = [-inf, inf] }",
        "proposal = 'uniform(x - 1, x + 1)'\nstart = 3",
    );
    assert!((exp(scripted(&one_step, &[2.932_590_5], 0.5).unwrap().log_ratio) - 0.824_02).abs() < 1e-5);
    let bioassay = case_text(
        "density = '''prod(pdf(binomial(5, logistic(a + b * dose)), deaths))
            * pdf(mvnormal([0, 10], cov = [[4, 12], [12, 100]]), [a, b])'''
        support = { a = [-inf, inf], b = [-inf, inf] }",
        "proposal = { a = 'normal(a, sd = 1)', b = 'normal(b, sd = 5)' }\nstart = { a = 0.374, b = 20.04 }",
    );
    let data = "dose,deaths\n-0.86,0\n-0.30,1\n-0.05,3\n0.73,5\n";
    let bioassay = read_case(&format!("data = 'data.csv'\n{bioassay}"), data).unwrap();
    assert!((exp(scripted(&bioassay, &[1.89, 24.76], 0.5).unwrap().log_ratio) - 1.305_179).abs() < 1e-6);
    let steps = steps_of(&bioassay, "walk").unwrap();
    assert_mean(&steps, |row| row[0], 0.969_00, "a");
    assert_mean(&steps, |row| row[1], 10.590_79, "b");
}

#[test]
fn ends_are_outside_for_candidates_but_not_for_starts_or_integers() {
    let run = "proposal = 'normal(x, sd = 1)'\nstart = 0";
    // The formula would fail beyond 1, and the rule would accept anything.
    let bounded = case("density = 'sqrt(1 - x)'\nsupport = { x = [0, 1] }", &format!("{run}\nacceptance = 1"));
    for candidate in [0.0, 1.0, 2.0, -1.0, f64::INFINITY] {
        assert!(!scripted(&bounded, &[candidate], 1e-300).unwrap().accepted, "{candidate}");
    }
    let integer =
        case("density = '1'\nsupport = { k = [1, 3] }\ninteger = ['k']", "proposal = 'poisson(k)'\nstart = 2");
    for candidate in 0..=4 {
        let accepted = scripted(&integer, &[f64::from(candidate)], 1e-300).unwrap().accepted;
        assert_eq!(accepted, (1..=3).contains(&candidate));
    }
}

#[test]
fn an_impossible_density_inside_the_support_is_an_error_with_the_point() {
    for (density, cause) in [("2 - x", "negative"), ("sqrt(2 - x)", "not a number"), ("1 / (x - 3)^2", "infinite")] {
        let target = format!("density = '{density}'\nsupport = {{ x = [0, 5] }}");
        let error = scripted(&case(&target, "proposal = 'normal(x, sd = 1)'\nstart = 1"), &[3.0], 0.5).unwrap_err();
        assert!(error.summary().contains(cause) && error.summary().contains("at x = 3"), "{error}");
    }
}

#[test]
fn a_start_far_out_in_the_tail_comes_home_under_any_rule() {
    for rule in ["hastings", "p_new / (p_new + p_old)", "p_new > p_old", "min(1, (p_new / p_old)^2)"] {
        let run = format!("proposal = 'normal(x, sd = 2)'\nstart = 1000\nsteps = 3000\nacceptance = '{rule}'");
        assert!(steps_of(&case(MAXWELL, &run), "walk").unwrap()[2998][0] < 5.0, "{rule}");
    }
}

fn chapter(name: &str) -> Case {
    let text = std::fs::read_to_string(repository().join(format!("cases/{name}.toml"))).unwrap();
    let mut case = read_case(&text, "").unwrap();
    case.runs.iter_mut().for_each(|run| run.steps = 200_000);
    case
}

#[test]
fn the_chapters_long_runs_meet_independent_values() {
    for (name, run, acceptance, mean, sd) in [
        ("bimodal", "general", 0.291_256, 7.0, 4.847_680),
        ("bimodal", "independent_formula", 0.291_256, 7.0, 4.847_680),
        ("bimodal", "independent_sampler", 0.250_232, 7.0, 4.847_680),
        ("asymmetric", "correct", 0.408_715, 1.595_769, 0.673_440),
        ("asymmetric", "wrong", 0.496_855, 1.036_165, 0.644_226),
    ] {
        let steps = steps_of(&chapter(name), run).unwrap();
        assert_mean(&steps, |row| row[1], acceptance, run);
        assert_mean(&steps, |row| row[0], mean, run);
        assert_mean(&steps, |row| (row[0] - mean) * (row[0] - mean), sd * sd, run);
    }
    // θ's sample mean has no standard error under a walk, but the share below a point has.
    let step_size = chapter("step_size");
    for (run, acceptance) in [("main", 0.662_841), ("sweep_5", 0.324_541), ("sweep_7", 0.037_964)] {
        let steps = steps_of(&step_size, run).unwrap();
        assert_mean(&steps, |row| row[1], acceptance, run);
        assert_mean(&steps, |row| f64::from(row[0] < 1.0), 2.0 * exp(-1.0), run);
    }
}

#[test]
fn a_chain_depends_on_its_seed_and_stream_alone() {
    let run = |name: &str, steps: usize, more: &str| {
        format!(
            "[[run]]\nname = '{name}'\nproposal = 'normal(x, sd = 1)'\nstart = 'uniform(1, 2)'\nsteps = {steps}\n{more}\n"
        )
    };
    let first_steps = |top: &str, runs: &[String], name: &str| {
        let case = read_case(&format!("{top}\n[target]\n{MAXWELL}\n{}", runs.concat()), "").unwrap();
        steps_of(&case, name).unwrap()[..49].to_vec()
    };
    let alone = first_steps("", &[run("a", 50, "")], "a");
    let crowd =
        [run("b", 50, ""), run("a", 500, "chains = 3"), run("c", 50, "stream = 'a'\nacceptance = 'metropolis'")];
    assert_eq!(first_steps("seed = 1", &crowd, "a"), alone);
    assert_eq!(first_steps("", &crowd, "c"), alone);
    assert_ne!(first_steps("", &crowd, "b"), alone);
    assert_ne!(first_steps("seed = 2", &crowd, "a"), alone);
}

const THREE: &str = "log_density = '-a^2 / 2 - 3 * (b - a)^2 + sum(-abs(c)) + 4'
    support = { a = [-inf, inf], b = [-inf, inf], c = [-inf, inf] }";
const THREE_WALKS: &str = "proposal = { a = 'normal(a, sd = 1)', b = 'normal(b, sd = 1)', c = 'normal(c, sd = 1)' }\nstart = { a = 0, b = 1, c = 2 }";

#[test]
fn the_target_is_a_sum_of_terms_that_know_their_coordinates() {
    let model = &case(THREE, THREE_WALKS).runs[0].model;
    let mut position = model.position();
    let whole = model.target.log_density_at(&mut position, &[1.0, 3.0, -5.0]);
    let terms = model.target.terms.iter().map(|term| (term.coordinates.clone(), term.at_candidate(&mut position)));
    let mut terms = Vec::from_iter(terms);
    terms.sort_by(|one, other| one.0.cmp(&other.0));
    assert_eq!(terms, [(vec![], 4.0), (vec![0], -0.5), (vec![0, 1], -12.0), (vec![2], -5.0)]);
    assert_eq!(whole, -13.5);
}

#[test]
fn a_move_may_update_coordinates_that_are_not_neighbours() {
    let case = case(THREE, THREE_WALKS);
    let mut sampler = (*case.runs[0].sampler).clone();
    let PerVariable::Each(formulas, _) = &mut sampler.proposal else { panic!("the proposal is a table") };
    formulas.shift_remove("b");
    let model = Model::compile(&case.definitions, &case.target, &sampler).unwrap();
    assert_eq!(model.moves[0].coordinates(), [0, 2]);
    let mut chain = Chain::new(&model, 0, case.stream(&case.runs[0], 0)).unwrap();
    let mut draws = Vec::new();
    for _ in 0..20_000 {
        chain.step().unwrap();
        assert_eq!(chain.position.state()[1], 1.0);
        draws.push(chain.position.state().to_vec());
    }
    // Given b = 1, a is normal with precision 1 + 6 and mean 6 / 7.
    assert_mean(&draws, |state| state[0], 6.0 / 7.0, "a given b");
}

#[test]
fn a_scaled_step_makes_the_chain_that_was_written_with_that_step() {
    for proposal in [
        "normal(x, sd = STEP)",
        "lognormal(log(x), STEP)",
        "student_t(4, x, STEP)",
        "uniform(x - STEP, x + STEP)",
        "mvnormal([x], cov = [[STEP^2]])",
    ] {
        let [narrow, wide] = ["0.5", "2"]
            .map(|step| case(MAXWELL, &format!("proposal = '{}'\nstart = 1", proposal.replace("STEP", step))));
        let run = &narrow.runs[0];
        let tunable =
            Model::compile_with(&narrow.definitions, &narrow.target, &run.sampler, StepSize::Tunable).unwrap();
        let [mut scaled, mut written] =
            [&tunable, &wide.runs[0].model].map(|model| Chain::new(model, 0, narrow.stream(run, 0)).unwrap());
        tunable.moves[0].scale_step(&mut scaled.position, 4.0);
        for _ in 0..200 {
            assert_eq!(scaled.step(), written.step(), "{proposal}");
            assert!((scaled.position.state()[0] - written.position.state()[0]).abs() < 1e-12, "{proposal}");
        }
    }
}
