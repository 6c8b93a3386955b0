//! Mistakes in a case file: what is underlined, and what the author is told.

use crate::support::{SMALL_CASE, read_case, steps_of};

const DENSITY: &str = "exp(-x^2 / 2)";
const PROPOSAL: &str = "normal(x, sd = 2.5)";
const STEPS: &str = "steps = 20_000";

/// The printed errors from reading a case and running its first chain.
fn refusal(text: &str) -> String {
    let case = read_case(text, "dose,y\n1,2\n2,NA\n");
    case.and_then(|case| steps_of(&case, "walk")).map(drop).expect_err(text).to_string()
}

/// The text above each row of carets.
fn underlined(printed: &str) -> Vec<String> {
    let lines: Vec<&str> = printed.lines().collect();
    let marked = lines.windows(2).filter(|pair| pair[1].trim_start().starts_with('|') && pair[1].contains('^'));
    marked
        .map(|pair| pair[0].chars().zip(pair[1].chars()).filter(|pair| pair.1 == '^').map(|pair| pair.0).collect())
        .collect()
}

/// Each mistake, put in the place of `right`, gives one error, with this text underlined and this advice.
#[track_caller]
fn assert_refusals(right: &str, mistakes: &[(&str, &str, &str)]) {
    for (wrong, culprit, advice) in mistakes {
        let printed = refusal(&SMALL_CASE.replace(right, &wrong.replace("…", right)));
        assert_eq!(underlined(&printed), [*culprit], "{printed}");
        assert!(printed.contains(advice), "{printed}");
    }
}

#[test]
fn other_languages_and_slips_in_a_formula_get_what_to_write() {
    assert_refusals(
        DENSITY,
        &[
            ("dnorm(x, 0, 1)", "dnorm", "pdf(normal(mean, sd = s), x)"),
            ("np.log(x)", "np.log", "write `log`"),
            ("exp(-x.^2)", ".^", "write `^`"),
            ("exp(-2x)", "x", "`2 * x`"),
            ("e^(-x^2)", "e", "`exp(x)`"),
            ("exp(-x^2", "(", "never closed"),
            ("exp(-x^2))", ")", "closes nothing"),
            ("exp(-0,5 * x^2)", "exp(-0,5 * x^2)", "decimals take a point"),
            ("x(1 - x)", "x(1 - x)", "`x * (…)`"),
            ("sin x", "x", "`sin(x)`"),
            ("cosh(x)", "cosh", "(exp(x) + exp(-x)) / 2"),
            ("0 < x < 1", "<", "a < x and x < b"),
            ("Exp(x)", "Exp", "did you mean `exp`"),
            ("exp(-x^2 / s) / s", "s", "under [constants]"),
            ("pdf(x, cauchy(0, 1))", "pdf(x, cauchy(0, 1))", "distribution first"),
            ("pdf(nomal(0, sd = 1), x)", "nomal", "did you mean `normal`"),
            ("exp(-x^2 * [1, 2])", "\"exp(-x^2 * [1, 2])\"", "prod("),
            ("[1, 2][0]", "0", "count from 1 to 2"),
            ("exp(grad(x))", "grad(x)", "only in a proposal"),
        ],
    );
}

#[test]
fn a_faulty_proposal_is_refused_by_name() {
    assert_refusals(
        PROPOSAL,
        &[
            ("normal(x, 10)", "10", "`sd = 10` or `variance = 10`"),
            ("normal(x, sd = -1)", "sd = -1", "must be positive"),
            ("normal(x, sigma = 1)", "sigma = 1", "`mean`, `sd`, `variance`"),
            ("x + …", "x + normal(x, sd = 2.5)", "arithmetic in its arguments"),
            ("normal(x_old, sd = 1)", "x_old", "only `acceptance`"),
            ("choice([x - 1, x + 1])", "\"choice([x - 1, x + 1])\"", "`integer`"),
            ("truncated(…, 1, 0)", "truncated(normal(x, sd = 2.5), 1, 0)", "above `high`"),
            ("mvnormal([x], cov = [[-1]])", "cov = [[-1]]", "positive definite"),
            ("normal(x, variance = x - 1)", "\"normal(x, variance = x - 1)\"", "fails at x = 0: the sd or variance"),
        ],
    );
}

#[test]
fn faulty_settings_are_refused_by_name() {
    assert_refusals(
        STEPS,
        &[
            ("iterations = 100", "iterations", "did you mean `steps`"),
            ("steps = \"100\"", "\"100\"", "remove the quotes"),
            ("steps\u{a0}= 100", "\u{a0}", "special space"),
            ("steps = 10^5", "10^5", "`1e5`"),
            ("…\nburnin = 10", "burnin", "did you mean `burn_in`"),
            ("…\nburn_in = 20_000", "20_000", "leaves no move"),
            ("…\nseed = 2", "seed", "at the top of the file"),
            ("…\nsigma = 2", "sigma", "under [constants]"),
            ("…\nacceptance = 'Metropolis'", "'Metropolis'", "did you mean `metropolis`"),
            ("…\nacceptance = 'x / 2'", "x", "`x_new` or `x_old`"),
            ("…\nacceptance = 'p(x_new) / p(x_old)'", "p(x_new)", "`p_new` and `p_old`"),
            ("…\nacceptance = 'p_new / p_old * q_backward'", "q_backward", "did you mean `q_back`"),
            ("…\nacceptance = 'p_new - p_old'", "'p_new - p_old'", "negative"),
            ("…\nsweep = { s = [1, 2] }", "s", "does not use it"),
            ("…\n[constants]\nx = 1", "x", "both a variable and a constant"),
            ("…\n[constants]\na = 'b'\nb = 'a'", "'b'", "a → b → a"),
            ("…\n[constants]\ntheta = 1\na = '2 * θ'", "θ", "did you mean `theta`"),
            ("…\n[[run]]\nname = 'Walk'\nproposal = 'cauchy(x, 1)'\nstart = 0\n…", "'Walk'", "letter case"),
        ],
    );
    assert_refusals("[-inf, inf]", &[("[0, Inf]", "Inf", "`inf`"), ("[1, 2]", "0", "outside the support")]);
    assert_refusals(DENSITY, &[("x^2", "0", "the start x = 0 has zero density")]);
}

#[test]
fn a_missing_value_matters_only_in_a_column_that_is_used() {
    let with = |column: &str| format!("data = 'data.csv'\n{}", SMALL_CASE.replace("x^2", &format!("sum({column})^2")));
    assert!(read_case(&with("dose"), "dose,y\n1,2\n2,NA\n").is_ok());
    let printed = refusal(&with("y"));
    assert!(printed.contains("no value in row 2") && printed.contains("cases/data.csv:3"), "{printed}");
}

#[test]
fn all_faults_are_reported_in_one_go() {
    let text = SMALL_CASE
        .replace(DENSITY, "exp(-(x - mu)^2 / sigma) * bump(x)")
        .replace(PROPOSAL, "nomal(x, sd = step)")
        .replace("start = 0", "start = 'a'")
        .replace(STEPS, "steps = 0\nthinn = 2\nacceptance = 'p_new / p_olde'\n[define]\nunused = '1 +* 2'");
    let mut found = underlined(&refusal(&text));
    found.sort();
    assert_eq!(found, ["*", "0", "a", "bump", "mu", "nomal", "p_olde", "sigma", "step", "thinn"]);
}

#[test]
fn limits_are_refused_before_any_work() {
    let chain_of = |first: &str, next: &str, length: usize| {
        let links = (1..=length).map(|link| format!("d{link} = '{}'\n", next.replace('@', &format!("d{}", link - 1))));
        format!("{SMALL_CASE}[define]\nd0 = '{first}'\n{}", links.collect::<String>())
    };
    for (text, cause) in [
        (SMALL_CASE.replace(STEPS, "steps = 1e9"), "100,000,000"),
        (SMALL_CASE.replace(STEPS, "steps = 1e8\nchains = 2"), "200,000,000 numbers"),
        (SMALL_CASE.replace("[[run]]", "size = { x = 1e12 }\n[[run]]"), "at most 1000 variables"),
        (SMALL_CASE.replace(DENSITY, &"(".repeat(100_000 / 2)), "nests more than"),
        (SMALL_CASE.replace(DENSITY, &"x + ".repeat(100_000)), "more than 100000 parts"),
        (chain_of("x", "@ + 1", 1_500).replace(DENSITY, "d1500"), "nest too deeply"),
        (chain_of("cauchy(0, 1)", "cauchy(pdf(@, x), 1)", 1_000).replace(DENSITY, "pdf(d1000, x)"), "nest too deeply"),
    ] {
        assert!(refusal(&text).contains(cause), "{cause}");
    }
    assert!(read_case(&SMALL_CASE.replace(STEPS, "steps = 5e7"), "").is_ok());
}
