//! What a template can say, and what it is told when it is wrong.

use mhreport::build::{Cache, Options, rebuild};

use crate::support::{assert_has, built, editions, inputs, report, repository};

const CASE: &str = r#"
[constants]
width = 2
[target]
density = "exp(-x^2 / 2)"
support = { x = [-inf, inf] }
[[run]]
name = "walk"
proposal = "normal(x, sd = width)"
start = 0
steps = 2_000
[[run]]
name = "twin"
proposal = "normal(x, sd = width)"
acceptance = "metropolis"
start = 0
steps = 2_000
stream = "walk"
"#;

/// The chapter that a template makes of `CASE`.
fn chapter(template: &str) -> String {
    let report = report(&[("cases/bell.toml", CASE), ("templates/bell.md", template)]);
    report.split_once("## 1 Bell\n").unwrap().1.trim().into()
}

fn error(template: &str) -> String {
    built(&[("cases/bell.toml", CASE), ("templates/bell.md", template)]).unwrap_err()
}

#[test]
fn functions_and_filters_give_known_values() {
    let rows = [
        (r#"{{ exact(of="acceptance_rate") }}"#, "0.5000"),
        (r#"{{ target(of="sd") }} {{ target(of="97.5") }} {{ target(of="mean") }}"#, "1.000 1.960 0"),
        (
            "{{ pdf(x=1) | fixed(digits=5) }} {{ cdf(x=-1) | percent }} {{ quantile(x=0.75) | number }}",
            "0.24197 15.9% 0.674",
        ),
        (
            r#"{{ value(formula="width / sqrt(16)") }} {{ constants.width }} {{ runs.walk.steps | count }}"#,
            "0.5 2 2,000",
        ),
        ("{{ ratio(from=0, to=2) | number }} {{ state(iteration=1) }} {{ ecdf(x=100) }}", "0.135 0 1"),
        (r#"{{ same_draws(runs=["walk", "twin"]) }}"#, "true"),
        (
            r#"${{ formula(of="width") }}$, ${{ "theta" | symbol }}$, ${{ -12345.5 | tex }}$"#,
            r"$\mathrm{width} = 2$, $\theta$, $-12{,}345.5$",
        ),
        (r#"{{ data }}; {{- runs["walk"].steps -}} ; {{ not data }}"#, "not available;2000; true"),
        ("{{ none | fixed }} {{ 0.5 | fixed(digits=3) }}", "not available 0.500"),
    ];
    let template = rows.map(|row| row.0).join("\n\n");
    assert_eq!(chapter(&template), rows.map(|row| row.1).join("\n\n"));
}

#[test]
fn a_misspelling_is_an_error_with_its_line_and_the_nearest_name() {
    for (tag, meant) in [
        ("{{ rnus.walk.steps }}", "runs"),
        ("{{ runs.wlak.steps }}", "walk"),
        ("{% if runs.walk.verdcit == 'on_target' %}x{% endif %}", "verdict"),
        ("{% if sede %}x{% endif %}", "seed"),
        ("{% if false %}{{ runs['walk'].stpes }}{% endif %}", "steps"),
        ("{% for name, run in runs %}{% if run.chians %}x{% endif %}{% endfor %}", "chains"),
        (r#"{{ figure(kind="histogarm") }}"#, "histogram"),
        (r#"{{ figure(kind="trace", run="wlak") }}"#, "walk"),
        (r#"{{ figure(kind="trace", frist=10) }}"#, "first"),
        (r#"{{ figure(kind="trace", captoin="x") }}"#, "caption"),
        (r#"{{ figrue(kind="trace") }}"#, "figure"),
        (r#"{{ table(kind="reslts") }}"#, "results"),
        (r#"{{ exact(of="maen") }}"#, "mean"),
        (r#"{{ value(formula="widht") }}"#, "width"),
        ("{{ 1 | fixed(digit=2) }}", "digits"),
        ("{{ 1 | precent }}", "percent"),
        (r#"{% include "_modle.md" %}"#, "_model.md"),
    ] {
        let message = error(&format!("Text.\n\n{tag}\n"));
        assert!(message.contains("templates/bell.md:3:"), "{message}");
        assert!(message.contains(&format!("did you mean `{meant}`?")), "{message}");
    }
}

#[test]
fn names_that_a_template_makes_or_tests_are_not_misspellings() {
    let template = r#"{% set own = {"colour": "red"} %}{{ own.colour }} {{ missing | default(value="none") }}
{%- if runs.other is defined %}{{ runs.other.steps }}{% endif %} {{ [n * 2 for n in range(end=3) if n] | join(sep="+") }}
{%- raw %} {{ kept }}{% endraw %}"#;
    assert_eq!(chapter(template), "red none 2+4 {{ kept }}");
}

#[test]
fn the_faults_of_all_cases_and_templates_come_together() {
    let message = built(&[
        ("cases/bell.toml", CASE),
        ("templates/bell.md", "{{ sede }} {{ titel }}"),
        ("cases/broken.toml", &CASE.replace("steps", "stpes")),
    ])
    .unwrap_err();
    assert!(["sede", "titel", "stpes"].iter().all(|name| message.contains(name)), "{message}");
}

#[test]
fn a_template_that_just_misses_its_case_is_refused() {
    for name in ["bel.md", "Bell.md", "bell.md.txt", "bell.Rmd"] {
        let message = built(&[("cases/bell.toml", CASE), (&format!("templates/{name}"), "Text.")]).unwrap_err();
        assert!(message.contains("rename it `bell.md`"), "{message}");
    }
}

#[test]
fn a_case_or_template_that_would_be_left_out_is_refused() {
    for path in ["cases/week2/c.toml", "cases/c.toml.txt", "cases/c.TOML", "cases/c.txt", "cases/c"] {
        let message = built(&[("cases/bell.toml", CASE), (path, CASE)]).unwrap_err();
        assert!(message.contains(path) && message.contains("`cases/c.toml`"), "{message}");
    }
    for path in ["templates/week2/bell.md", "cases/bell.md"] {
        let message = built(&[("cases/bell.toml", CASE), (path, "Text.")]).unwrap_err();
        assert!(message.contains(path) && message.contains("`templates/bell.md`"), "{message}");
    }
    let others = [("cases/_old/c.toml", CASE), ("cases/README.md", CASE), ("cases/bell.txt", "y\n1\n")];
    assert!(built(&[&others[..], &[("cases/bell.toml", CASE)]].concat()).is_ok());
}

#[test]
fn a_case_may_be_named_in_any_script() {
    for name in ["प्रयोग", "การสุ่ม", "مثال\u{200c}ها"] {
        let files = built(&[(&format!("cases/{name}.toml"), CASE), (&format!("templates/{name}.md"), "")]).unwrap();
        assert!(files.contains_key(&format!("{name}/results.json")));
    }
}

#[test]
fn a_project_overrides_built_in_templates() {
    let report = report(&[
        ("cases/bell.toml", CASE),
        ("templates/_front.md", "{{ cases.bell.runs | length }} runs."),
        ("templates/_results.md", "No results today."),
    ]);
    assert!(
        report.contains("\n2 runs.\n") && report.contains("No results today.") && report.contains("1.1 The target")
    );
}

#[test]
fn figures_have_names_of_their_own_and_cannot_leave_their_folder() {
    let template = r#"{{ figure(kind="trace") }} {{ figure(kind="trace") }} {{ figure(kind="trace", range=[0, 1]) }}"#;
    let files = built(&[("cases/bell.toml", CASE), ("templates/bell.md", template)]).unwrap();
    assert_eq!(
        Vec::from_iter(files.keys().filter(|path| path.ends_with(".png"))),
        ["bell/trace.png", "bell/trace_2.png"]
    );
    assert!(error(r#"{{ figure(kind="trace", name="../up") }}"#).contains("cannot be the name"));
    assert!(error(r#"{{ figure(kind="trace", name="a") }} {{ figure(kind="qq", name="A") }}"#).contains("two figures"));
}

#[test]
fn an_image_in_a_folder_named_as_the_case_is_the_authors_own() {
    let photo = r#"<svg xmlns="http://www.w3.org/2000/svg" width="8" height="5"/>"#;
    let template = "{{ figure(kind='trace') }}\n::: figure\n![A board](c/photo.png)\n\nGalton's.\n:::\n";
    let project = [("cases/c.toml", CASE), ("templates/c.md", template), ("templates/c/photo.png", photo)];
    let files = built(&project).unwrap();
    assert_eq!(files["_files/templates/c/photo.png"], photo.as_bytes());
    let report = String::from_utf8_lossy(&files["report.md"]);
    assert_has(&report, &["](c/trace.png)", "![A board](_files/templates/c/photo.png)"]);
    for page in editions(&project) {
        assert_has(&page, &[r#"<img class="drawn" alt="#, r#"<img alt="A board""#]);
    }
    assert_has(&built(&project[..2]).unwrap_err().to_string(), &["there is no file `templates/c/photo.png`"]);
}

#[test]
fn titles_labels_and_run_names_stay_text() {
    let odd = "é <b> & | *x* {{ seed }} $a$ `c`";
    let case = format!("title = '{odd}'\nfigures.x.label = '{odd}'\n{}", CASE.replace("\"twin\"", &format!("'{odd}'")));
    let report = report(&[("cases/bell.toml", &case)]);
    let mut html = String::new();
    pulldown_cmark::html::push_html(
        &mut html,
        pulldown_cmark::Parser::new_ext(&report, pulldown_cmark::Options::all()),
    );
    let as_html = "é &lt;b&gt; &amp; | *x* {{ seed }} $a$ `c`";
    assert!(html.contains(&format!("<td>{as_html}</td>")) && html.contains(&format!("1 {as_html}</a>")), "{html}");
    assert!(!html.contains("<b>") && !html.contains("<em>x</em>"));
}

#[test]
fn the_built_in_chapter_defines_each_name_where_it_is_used() {
    let case = CASE.replace("width = 2", "width = 2\nm = 1").replace("-x^2", "-(x - m)^2");
    let report = report(&[("cases/bell.toml", &case)]);
    assert!(report.contains("where\n$m = 1$.") && report.contains(r"also sets $\mathrm{width} = 2$."), "{report}");
}

#[test]
fn odd_cases_get_whole_chapters() {
    let case = |top: &str, target: &str, run: &str| {
        format!(
            "{top}\n[target]\nlog_density = '-sum(x^2) / 2'\n{target}\n[[run]]\nname = 'a'\nstart = 0\n{}",
            run.replace("; ", "\n")
        )
    };
    let (line, walk) = ("support.x = [-inf, inf]", "proposal = 'normal(x, sd = 1)'; steps = 50");
    let array = "support.x = [-inf, inf]\nsize.x = 'd'";
    let two_blocks = format!("{walk}; sweep.d = [5, 1]; [[run]]; name = 'b'; start = 0; chains = 2; {walk}");
    for (case, expected) in [
        (case("", line, "proposal = 'normal(x, sd = 1)'; steps = 2"), "too few draws"),
        (case("", line, "proposal = 'normal(x, sd = 1e9)'; steps = 50"), "the chain never moved"),
        (case("", line, &format!("{walk}; acceptance = 1")), "No standard error can be given: no long-run law"),
        (case("define.l = 'log(x - 9)'", line, &format!("{walk}; report = ['l']")), "not finite"),
        (case("constants.d = 3", array, &two_blocks), "The sweep changes the target."),
        (
            case("", "support.x = [-1, 1]\ninteger = ['x']", "proposal = 'choice([-1, 0, 1])'; steps = 500"),
            "| −1 to 1 |",
        ),
    ] {
        let report = report(&[("cases/odd.toml", &case)]);
        assert!(report.contains(expected) && report.contains("The first steps"), "{report}");
    }
}

#[test]
fn a_rebuild_equals_a_fresh_build_after_any_edit() {
    let (mut cache, longer) = (Cache::default(), CASE.replace("2_000", "3_000"));
    let trace = r#"{{ figure(kind="trace") }}"#;
    for (case, template) in
        [(CASE, trace), (CASE, r#"{{ figure(kind="qq") }}"#), (CASE, "{{ typo }}"), (CASE, trace), (&longer, trace)]
    {
        let files = [("cases/bell.toml", case), ("templates/bell.md", template)];
        let rebuilt = rebuild(&inputs(&files), &Options::default(), &mut cache);
        assert!(rebuilt.ok().map(|report| report.files) == built(&files).ok(), "{template}");
    }
}

#[test]
fn the_manuals_templates_render() {
    let manual = std::fs::read_to_string(repository().join("docs/templates.md")).unwrap().replace("\r\n", "\n");
    let case = std::fs::read_to_string(repository().join("cases/asymmetric.toml")).unwrap();
    let examples: Vec<&str> =
        manual.split("```jinja\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
    let report = report(&[("cases/asymmetric.toml", &case), ("templates/asymmetric.md", &examples.join("\n"))]);
    assert!(report.contains("tends to 1.036") && report.contains("**Solution 1.1.**"), "{report}");
}
