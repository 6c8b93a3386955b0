//! Long runs of the kinds of model that courses set, against closed forms and independent quadrature.

use crate::support::{assert_mean, case_text, read_case, steps_of};

fn steps(target: &str, run: &str) -> Vec<Vec<f64>> {
    steps_of(&read_case(&case_text(target, run), "").unwrap(), "walk").unwrap()
}

fn acceptance(row: &[f64]) -> f64 {
    row[row.len() - 1]
}

#[test]
fn samplers_of_one_variable_have_the_known_acceptance_rate_and_mean() {
    let (bell, line, half) = ("exp(-x^2 / 2)", "-inf, inf", "0, inf");
    let hoff =
        "pdf(normal(5, variance = 10), x) * prod(pdf(normal(x, variance = 1), [9.37, 10.18, 9.16, 11.6, 10.33]))";
    for (density, support, proposal, rule, rate, mean) in [
        ("pdf(beta(2.7, 6.3), x)", "0, 1", "uniform(0, 1)", "hastings", 0.455_265, 0.3),
        (bell, line, "uniform(x - 1, x + 1)", "hastings", 0.804_583, 0.0),
        ("x * exp(-x^2 / 32)", half, "chi_squared(x)", "hastings", 0.594_932, 5.013_257),
        ("pdf(student_t(4), x)", line, "normal(x, sd = 2)", "hastings", 0.538_319, 0.0),
        (hoff, line, "normal(x, variance = 2)", "hastings", 0.356_175, 10.027_45),
        ("x * exp(-x)", half, "truncated(normal(x, sd = 1), 0, inf)", "hastings", 0.805_968, 2.0),
        ("x * exp(-x)", half, "truncated(normal(x, sd = 1), low = 0)", "metropolis", 0.809_106, 2.138_178),
        ("x^2 * exp(-x)", half, "lognormal(log(x), 1)", "hastings", 0.556_742, 3.0),
        ("x^2 * exp(-x)", half, "lognormal(log(x), 1)", "metropolis", 0.623_082, 2.0),
        (bell, line, "normal(x + 1.125 * grad(x), sd = 1.5)", "hastings", 0.745_848, 0.0),
    ] {
        let steps = steps(
            &format!("density = '{density}'\nsupport = {{ x = [{support}] }}"),
            &format!("proposal = '{proposal}'\nacceptance = '{rule}'\nstart = 0.5"),
        );
        assert_mean(&steps, acceptance, rate, proposal);
        assert_mean(&steps, |row| row[0], mean, proposal);
    }
}

/// The Hastings correction holds only if a proposal's draws follow the density that is used as q.
#[test]
fn every_distribution_is_a_right_proposal() {
    for proposal in [
        "normal(x / 2, sd = x)",
        "uniform(x / 3, 2 * x)",
        "exponential(rate = 1 / x)",
        "gamma(1 + x, rate = 2 / x)",
        "beta(3 * x, 2)",
        "lognormal(log(x), 1 - x / 2)",
        "logitnormal(logit(x), 1 + x)",
        "chi_squared(1 + x)",
        "student_t(1 + 9 * x, x, x / 2)",
        "cauchy(x / 2, x)",
        "laplace(x / 2, x)",
        "truncated(gamma(2, scale = x), x / 4, 1)",
        "mvnormal([x / 2], cov = [[x]])",
    ] {
        let run = format!("proposal = '{proposal}'\nstart = 0.5\nsteps = 30_000");
        assert_mean(&steps("density = 'x^2 * (1 - x)'\nsupport = { x = [0, 1] }", &run), |row| row[0], 0.6, proposal);
    }
    for proposal in [
        "poisson(k)",
        "binomial(12, k / 11)",
        "truncated(poisson(k), 1, 10)",
        "choice([k - 1, k + 1, k + 1], weights = [k, 2, 3])",
        "choice([(k - 2) % 10 + 1, k % 10 + 1])",
    ] {
        let run = format!("proposal = '{proposal}'\nstart = 1\nsteps = 50_000");
        let steps = steps("density = 'k'\nsupport = { k = [1, 10] }\ninteger = ['k']", &run);
        assert_mean(&steps, |row| row[0], 7.0, proposal);
        if proposal.contains('%') {
            assert_mean(&steps, acceptance, 46.0 / 55.0, proposal);
        }
    }
}

#[test]
fn two_variables_keep_their_correlation_under_every_kind_of_update() {
    let target = "log_density = 'logpdf(mvnormal([0, 0], cov = [[1, 0.8], [0.8, 1]]), [a, b])'
        support = { a = [-inf, inf], b = [-inf, inf] }\n[define]\nproduct = 'a * b'";
    let gibbs = "{ a = 'normal(0.8 * b, sd = 0.6)', b = 'normal(0.8 * a, sd = 0.6)' }";
    for (proposal, update) in [
        ("{ a = 'normal(a, sd = 1)', b = 'normal(b, sd = 1)' }", "joint"),
        ("{ b = 'normal(b, sd = 1)', a = 'normal(a, sd = 1)' }", "each"),
        (gibbs, "each"),
        (gibbs, "joint"),
        ("'mvnormal([a, b], cov = [[2, 1.5], [1.5, 2]])'", "joint"),
        ("'mvnormal([a + grad(a) / 4, b + grad(b) / 4], cov = [[0.5, 0.1], [0.1, 0.5 + a^2 / 9]])'", "joint"),
    ] {
        let run =
            format!("proposal = {proposal}\nupdate = '{update}'\nstart = {{ a = 2, b = -2 }}\nreport = ['product']");
        let steps = steps(target, &run);
        assert_mean(&steps, |row| row[1] * row[1], 1.0, proposal);
        assert_mean(&steps, |row| row[2], 0.8, proposal);
        assert_eq!(steps.iter().all(|row| acceptance(row) == 1.0), (proposal, update) == (gibbs, "each"));
    }
}

#[test]
fn each_of_sixty_variables_finds_its_own_mean() {
    let means: Vec<f64> = (0..60).map(|index| f64::from(index) / 10.0).collect();
    let target = format!(
        "log_density = '-sum((x - m)^2) / 2'\nsupport = {{ x = [-inf, inf] }}\nsize = {{ x = 'length(m)' }}
        [constants]\nm = {means:?}"
    );
    for (proposal, update, length) in [
        ("normal(x, sd = 2.4)", "each", 5_000),
        ("normal(m, sd = 1)", "each", 1_000),
        ("normal(x + 0.3 * grad(x), variance = 0.6)", "joint", 10_000),
        ("normal(x + 0.5 * grad(x), sd = 1)", "each", 3_000),
    ] {
        let run =
            format!("proposal = '{proposal}'\nupdate = '{update}'\nstart = 'normal(m, sd = 1)'\nsteps = {length}");
        let steps = steps(&target, &run);
        assert_mean(&steps, |row| row[59], 5.9, proposal);
        let distance = |row: &[f64]| row.iter().zip(&means).map(|(x, mean)| (x - mean) * (x - mean)).sum();
        assert_mean(&steps, distance, 60.0, proposal);
    }
}

#[test]
fn integers_arrays_and_data_mix_in_one_model() {
    // Each group's rate is conjugate, and the spins are independent of the rates.
    let text = case_text(
        "log_density = 'sum(logpdf(poisson(rate[group]), count)) - sum(rate) + sum(spin) * log(3)'
        support = { spin = [0, 1], rate = [0, inf] }\ninteger = ['spin']\nsize = { rate = 2, spin = 3 }",
        "proposal = { rate = 'lognormal(log(rate), 0.7)', spin = 'choice([spin, 1 - spin], weights = [1, 4])' }
        update = 'each'\nstart = { rate = [1, 2], spin = 0 }\nsteps = 20_000",
    );
    let case = read_case(&format!("data = 'data.csv'\n{text}"), "group,count\n1,3\n2,10\n1,5\n2,7\n2,2\n").unwrap();
    let steps = steps_of(&case, "walk").unwrap();
    for (index, mean) in [0.75, 0.75, 0.75, 3.0, 5.0].into_iter().enumerate() {
        assert_mean(&steps, |row| row[index], mean, &case.runs[0].model.target.coordinates[index].name);
    }
}

#[test]
fn a_swept_constant_is_set_everywhere() {
    let text = case_text(
        "density = '1'\nsupport = { x = [0, 'top'] }\n[constants]\ntop = '2 * half'",
        "proposal = 'normal(x, sd = half)'\nstart = 'half'\nsweep = { half = [1, 5] }\nsteps = 20_000",
    );
    let case = read_case(&text, "").unwrap();
    let [narrow, wide] = ["walk_1", "walk_2"].map(|run| steps_of(&case, run).unwrap());
    assert_mean(&wide, |row| row[0], 5.0, "x");
    // The runs share a stream, so one is the other on another scale.
    assert!(narrow.iter().zip(&wide).all(|(narrow, wide)| (5.0 * narrow[0] - wide[0]).abs() < 1e-9));
}
