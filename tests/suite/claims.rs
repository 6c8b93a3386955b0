//! What the built-in chapter says is true, and what it says to students is no answer.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::{assert_has, built, case_text, editions, report};

const MAXWELL: &str = r#"# The second rule is the faulty one.
[target]
density = "x^2 * exp(-x^2 / 2)"
support = { x = [0, inf] }
[[run]]
name = "first"
proposal = "exponential(mean = x)"
acceptance = "metropolis" # leaves out q
start = 3
steps = 5_000
expect = "wrong_law"
[[run]]
name = "second"
proposal = "normal(x, sd = h)"
start = 3
steps = 300
sweep = { h = [0.01, 1.5, 9] }
"#;

/// The text of a page's body, alt text included, and its drawings.
fn text_and_figures(page: &str) -> (String, Vec<String>) {
    let mut parts = page.split_once("<body>").unwrap().1.split("data:image/svg+xml;base64,");
    let (mut text, mut figures) = (parts.next().unwrap().to_owned(), Vec::new());
    for (data, after) in parts.map(|part| part.split_once('"').unwrap()) {
        figures.push(String::from_utf8(BASE64_STANDARD.decode(data).unwrap()).unwrap());
        text += after;
    }
    (text.replace('\u{a0}', " "), figures)
}

#[test]
fn the_student_edition_of_the_built_in_chapter_has_no_answers() {
    let pages = editions(&[("cases/speed.toml", MAXWELL)]);
    let [(student, student_figures), (solutions, solution_figures)] = pages.map(|page| text_and_figures(&page));
    let chapter = |text: &str| text.split_once("We want draws").unwrap().1.to_owned();
    // The target's mean and sd, and the wrong law's mean and acceptance rate.
    let answers = [
        "1.5958",
        "0.6734",
        "1.036",
        "0.497",
        "wrong law",
        "wrong_law",
        "not converged",
        "predicted",
        "exact",
        "the target has",
        "s mean is",
        "most efficient",
        "faulty one",
        "leaves out q",
        "expect ",
        "KS distance",
    ];
    for answer in answers {
        assert!(chapter(&solutions).contains(answer) && !chapter(&student).contains(answer), "{answer}");
    }
    // This colour is kept for what is predicted.
    let has_prediction = |figures: &[String]| figures.iter().any(|svg| svg.contains("#d55e00"));
    assert!(has_prediction(&solution_figures) && !has_prediction(&student_figures));
    assert_has(&student, &["Histogram of the draws", "acceptance = &quot;metropolis&quot;\n", "Figure 1.8."]);
    assert!(solutions.contains("Figure 1.8.") && solutions.contains("Figure S1.1."));
}

#[test]
fn the_built_in_chapter_may_stand_in_a_solution() {
    let template = "::: solutions-only\n{% include '_chapter.md' %}\n:::\n[Bars](speed/histogram.png)";
    let [student, solutions] = editions(&[("cases/speed.toml", MAXWELL), ("templates/speed.md", template)]);
    assert!(
        solutions.contains("We want draws") && !student.contains("We want draws") && !student.contains("download=")
    );
}

#[test]
fn thinning_changes_the_built_in_figures_and_no_statistic() {
    let build = |thin: usize| {
        let run = format!("proposal = 'normal(x, sd = 1)'\nstart = 0\nsteps = 5_000\nthin = {thin}");
        built(&[("cases/bell.toml", &case_text("density = 'exp(-x^2)'\nsupport.x = [-inf, inf]", &run))]).unwrap()
    };
    let (whole, thinned) = (build(1), build(100));
    for name in ["histogram", "trace", "autocorrelation"] {
        assert!(whole[&format!("bell/{name}.png")] != thinned[&format!("bell/{name}.png")], "{name}");
    }
    let results = |files: &mhreport::files::Files| String::from_utf8(files["bell/results.json"].clone()).unwrap();
    assert_eq!(results(&whole), results(&thinned).replace("\"thin\": 100", "\"thin\": 1"));
    assert!(build(5_000).contains_key("bell/trace.png"));
}

#[test]
fn each_end_of_an_interval_has_its_own_digits() {
    let case = case_text(
        "density = 'pdf(lognormal(2.3, 3.5), x)'\nsupport.x = [0, inf]",
        "proposal = 'lognormal(2.3, 3.5)'\nstart = 1",
    );
    let template = "{{ table(kind='variables') }} From {{ target(of='2.5') }}.";
    // exp(2.3 - 1.96 × 3.5) is 0.01046, which these draws put at 0.0097.
    assert_has(
        &report(&[("cases/wide.toml", &case), ("templates/wide.md", template)]),
        &["| 0.0097 to 9,460 |", "From 0.010."],
    );
}

#[test]
fn names_that_differ_look_different() {
    let case = r#"
        constants = { mu0 = 0, s1 = 1, s_1 = 2 }
        run = [{ name = "walk", proposal = { lambda = "normal(lambda, sd = s1)", lambda2 = "normal(lambda2, sd = s_1)" }, start = { lambda = 0, lambda2 = 0 }, steps = 20 }]
        [target]
        log_density = "-sum((lambda - mu0)^2) - lambda2^2"
        support = { lambda = [-inf, inf], lambda2 = [-inf, inf] }
        size = { lambda = 2 }"#;
    let parts = [
        r"| $\lambda_{2}$ |",
        r"| $\mathrm{lambda2}$ |",
        r"\mathrm{s1} = 1",
        r"\mathrm{s\_1} = 2",
        r"\mu_{0}",
        "λ[2] and lambda2",
    ];
    assert_has(&report(&[("cases/names.toml", case)]), &parts);
}

#[test]
fn a_figures_words_claim_only_what_it_shows() {
    let words = |target: &str, run: &str, figure: &str| {
        let case = case_text(target, &format!("{run}\nsteps = 2_000"));
        report(&[("cases/a.toml", &case), ("templates/a.md", &format!("{{{{ figure({figure}) }}}}"))])
    };
    let (gap, walk) = ("density = 'abs(x) > 1'\nsupport.x = [-2, 3]", "proposal = 'normal(x, sd = 2)'\nstart = 2");
    assert_has(&words(gap, walk, "kind='target'"), &["it is 0 from −1 to 1, and level elsewhere"]);
    assert_has(&words(gap, walk, "kind='trace', range=[1, 2]"), &["Some states lie outside"]);
    let (coin, flip) =
        ("density = '1'\nsupport.k = [0, 1]\ninteger = ['k']", "proposal = 'choice([1 - k])'\nstart = 0\nthin = 2");
    assert!(!words(coin, flip, "kind='trace', thinned=true").contains("stays at"));
    assert_has(&words(coin, flip, "kind='histogram'"), &["at least 90% between 0 and 1"]);
    // No contour of a flat density encloses a quarter of it.
    let slices = "proposal = { u = 'uniform(0, exp(-sqrt(x)))', x = 'uniform(0, log(u)^2)' }\nupdate = 'each'\nstart = { u = 0.1, x = 1 }";
    assert!(
        !words("density = 'u < exp(-sqrt(x))'\nsupport = { u = [0, 1], x = [0, inf] }", slices, "kind='target'")
            .contains("contours")
    );
    let walk = "proposal = { a = 'normal(a, sd = 1)', b = 'normal(b, sd = 1)' }\nstart = { a = 1, b = 1 }";
    assert_has(
        &words("density = 'exp(-a - b^2)'\nsupport = { a = [0, inf], b = [-inf, inf] }", walk, "kind='target'"),
        &["as contours"],
    );
}

#[test]
fn an_arrays_name_stands_for_its_elements_in_tables_and_figures_alike() {
    let case = case_text(
        "log_density = '-sum(x^2) - y^2'\nsupport = { x = [-inf, inf], y = [-inf, inf] }\nsize.x = 2",
        "proposal = { x = 'normal(x, sd = 1)', y = 'normal(y, sd = 1)' }\nstart = { x = 0, y = 0 }\nsteps = 200",
    );
    let page = |choice: &str| {
        let kinds = ["results", "comparison", "variables", "diagnostics", "efficiency", "correlations"];
        let tables = kinds.map(|kind| format!("{{{{ table(kind='{kind}', {choice}) }}}}")).concat();
        let template = format!("{tables}{{{{ figure(kind='trace', name='trace', {choice}) }}}}");
        report(&[("cases/a.toml", &case), ("templates/a.md", &template)])
    };
    let by_array = page("variable='x'");
    assert_eq!(by_array, page("variables=['x[1]', 'x[2]']"));
    assert!(by_array.contains("| $x_{2}$ |") && !by_array.contains("$y$"), "{by_array}");
}
