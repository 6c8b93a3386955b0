//! A template gives the page that its author meant, or an error at the line.

use crate::support::{assert_has, built, editions, report};

/// Its steps are few, and its two variables spare it the exact kernel.
const CASE: &str = r#"
title = "Bell"
constants = { n = 12, low = -3 }
target = { log_density = "-sum(x^2) / 2", support = { x = [-inf, inf] }, size = { x = 3 } }
run = [{ name = "walk", proposal = "normal(x, sd = 1)", start = 0, steps = 20 }]
"#;

const NO_FRONT: (&str, &str) = ("templates/_front.md", "");

fn chapter(template: &str) -> String {
    let report = report(&[("cases/bell.toml", CASE), NO_FRONT, ("templates/bell.md", template)]);
    report.split_once("## 1 Bell\n").unwrap().1.trim().into()
}

#[track_caller]
fn assert_pages(rows: &[(&str, &str)]) {
    for (template, expected) in rows {
        assert_eq!(chapter(template), *expected, "{template}");
    }
}

/// Each template gets one error, with this in it, on this line of its own.
#[track_caller]
fn assert_refusals(rows: &[(&str, &str, usize)]) {
    for (template, cause, line) in rows {
        let template = format!("{{% set n = 12 %}}Text.\n\n{template}\n");
        let error = built(&[("cases/bell.toml", CASE), ("templates/bell.md", &template)]).expect_err(&template);
        assert_has(&error, &[cause, &format!("templates/bell.md:{}:", line + 2)]);
        assert_eq!(error.matches("error: ").count(), 1, "{error}");
    }
}

#[test]
fn doubled_braces_are_tex_unless_they_use_a_known_name() {
    assert_pages(&[
        (
            r"$2^{{10}} e^{{-1}} \frac{{a}}{b} \frac{{12}}{{33}}$",
            r"$2^{{10}} e^{{-1}} \frac{{a}}{b} \frac{{12}}{{33}}$",
        ),
        (
            r"$${{\bf x}'} + \frac{{p(x)}}{{a + b}} + y^{{{2}}}$$",
            r"$${{\bf x}'} + \frac{{p(x)}}{{a + b}} + y^{{{2}}}$$",
        ),
        (r"{% set x = 5 %}\(\frac{{x}^2}{2} + {{x}} + {{seed}}\)", r"$\frac{{x}^2}{2} + 5 + 1$"),
        ("{{10}} and {{- 1 + 1 }}", "10 and2"),
        ("`f({{col}})`, `{{seed}}`, `{#1}`, `{{ \"a*b\" }}`", "`f({{col}})`, `1`, `{#1}`, `a*b`"),
    ]);
    assert_refusals(&[
        ("$e^{{-n}}$", "minus would be lost", 1),
        (r"$\frac{{ a }}{b}$", "put a space after the first brace", 1),
        ("```r\nf({{ column }})\n```", "{% raw %}", 2),
        ("## Burn-in {#burn}\n\nLost. {# A note. #}", "ids are not supported", 1),
        (r"$p(\theta \mid \text{{data}})$", "use one pair", 1),
        (r#"{{ figure(kind="trace", caption="Of $\theta$") }}"#, r"`\\theta`", 1),
        (r#"{% set s = "a\nb \sigma" %}"#, r"`\\sigma`", 1),
        ("{{ 1e-3 }}", "write `0.001`", 1),
        ("{% if n > 2.5E3 %}{% endif %}", "write `2500`", 1),
    ]);
}

#[test]
fn a_value_stays_one_unit_in_maths() {
    let rows = [
        ("10^{{ n }}", "10^{12}"),
        ("10^{{n}} + 10^{{{ n }}} + 10^{ {{ n }} }", "10^{12} + 10^{12} + 10^{ 12 }"),
        ("2{{ constants.low }} + e^{{- 1}}", "2(-3) + e^{{- 1}}"),
        (r#"{{ value(formula="2e-7") }} = {{ data }}"#, r"2 \times 10^{-7} = \text{not available}"),
        ("x_{{ n - 1 }} + e^{{ constants.low }}", "x_{11} + e^{-3}"),
        (r"\frac{{ n }}{{ n + 1 }} \frac{1} {{ n }} \sqrt[3]{{ n }}", r"\frac{12}{13} \frac{1} {12} \sqrt[3]{12}"),
        (r"{{ constants.low }}^2 = {{ n }} \le {{ n }}^2", r"(-3)^2 = 12 \le 12^2"),
        (r#"{{ "theta" | symbol }}x \mu{{ "y" }} {{ "\\alpha^*" }}"#, r"\theta x \mu y \alpha^\ast"),
    ];
    for (tex, expected) in rows {
        assert_eq!(chapter(&format!("{{% set n = 12 %}}${tex}$")), format!("${expected}$"));
    }
    assert_pages(&[
        ("$${{ 0.5 | percent }} = p$$", "```math\n50.0\\% = p\n```"),
        ("{% component power(k) %}$2^{{k}}${% endcomponent %}{{ <power k={10} /> }}", "$2^{10}$"),
        ("{% set k %}{{ 1 + 2 }}{% endset %}{{ k | int + 1 }} {{ k | length }}", "4 1"),
    ]);
}

#[test]
fn a_line_break_in_a_formula_is_kept_or_refused() {
    assert_pages(&[
        ("$$\nx = 2 \\\\\n3 y = 6\n$$", r"$$\begin{gathered} x = 2 \cr 3 y = 6 \end{gathered}$$"),
        (r"$$a &= b \\[2pt] &= c \\$$", r"$$\begin{aligned} a & = b \cr & = c \end{aligned}$$"),
        (r"$$\begin{equation} a \newline [b, c] \end{equation}$$", r"$$\begin{gathered} a \cr [b, c] \end{gathered}$$"),
        (r"$$a \\[b, c]$$", r"$$\begin{gathered} a \cr [b, c] \end{gathered}$$"),
        (r"$$a = b \\$$", "$$a = b$$"),
    ]);
    let [page, _] = editions(&[("cases/bell.toml", CASE), NO_FRONT, ("templates/bell.md", r"$$x = 2 \\ 3y = 6$$")]);
    assert_eq!(page.matches("<mtr>").count(), 2);
    assert_refusals(&[
        ("$$\na\n\\boxed{x = 2 \\\\ 3y = 6}\n$$", "cannot be broken inside", 3),
        (r"$\\alpha$", "one backslash too many", 1),
        ("$$\np = 95% of it\n$$", "starts a comment", 2),
        (r"$\renewcommand{\P}{\mathbb{P}}$ and $\P$", "not supported", 1),
    ]);
}

#[test]
fn backslash_delimiters_are_maths_and_escaped_brackets_are_not() {
    assert_pages(&[
        ("The state \\(x_t\\) moves by\n\\[\nx_{t+1} = x_t\n\\]", "The state $x_t$ moves by\n\n$$x_{t+1} = x_t$$"),
        (r"So \[a^2\] and \(x\).", "So\n\n$$a^2$$\n\nand $x$."),
        (r"See \[1\], x\[i + 1\] and \[the notes\] \(later).", "See [1], x[i + 1] and [the notes] (later)."),
        (r#"{{ "[x_1 = 2](a) \\(b\\)" }}"#, r"\[x_1 = 2\](a) \\(b\\)"),
    ]);
    assert_refusals(&[
        (r"The state \(x_t moves to \(y\).", "never closed", 1),
        ("a\n\\[\nx = 1\n\nThen the rest.", "never closed", 2),
        (r"The state \\(x_t\\) moves.", "one backslash, not two", 1),
    ]);
}

#[test]
fn a_lost_dollar_is_an_error_and_a_dollar_sign_is_not() {
    assert_refusals(&[
        ("Fine $a$.\nThe error is $s \\sqrt{\\tau / N}, where $s$ is the sd and $\\tau$ the time.", "no pair", 2),
        ("Given p(x)$ and ($y$).", "no pair", 1),
        ("状态$x_t 移动。", "no pair", 1),
        ("The state $x moves.", "no pair", 1),
        ("The state x_t$ moves.", "no pair", 1),
        ("Take $2^n steps, where $n$ is small.", "no pair", 1),
        ("For $0 < x, and $y$.", "no pair", 1),
        ("$$a = b\n\nThen $x$ and\n\n$$c = d$$\n\nand $y$, and\n\n$$e = f$$", "never closed", 1),
        ("$$a = b\n\nand then\n\n$$c = d$$", "never closed", 1),
    ]);
    assert_pages(&[
        ("Pay (in $) 7, or $5, US$6 or $1,200.50.", r"Pay (in \$) 7, or \$5, US\$6 or \$1,200.50."),
        ("Use d$x and d$y, or $HOME; $3 for $n$.", r"Use d\$x and d\$y, or \$HOME; \$3 for $n$."),
        ("Take out$draws[,1]/out$n, f(a)$b.", r"Take out\$draws[,1]/out\$n, f(a)\$b."),
        ("设$x$为", "设$`x`$为"),
        ("With $ x $ and $ 2 \\pi $.", r"With $x$ and $2 \pi$."),
    ]);
}

#[test]
fn a_mistyped_block_or_comment_does_not_reach_the_students() {
    for opening in [
        ":: solution",
        "::solution",
        ": solution",
        ";;; solution",
        "：：： solution",
        "!!! solution",
        "> :: Solutions",
        "    :: solution",
        "Why? :: solution",
        ":: {.solution}",
    ] {
        assert_refusals(&[(&format!("{opening}\nIt is 0.44."), "students would see", 1)]);
    }
    assert_refusals(&[
        ("```{solution}\n0.44\n```", "students would see", 1),
        ("Why?[^a]\n\n::: solution\n[^a]: 0.44\n:::", "students would see", 4),
        ("<!- 0.44 -->", "students would see", 1),
        ("```r\nx\n\n::: solution\n0.44\n:::\n\n```r\ny\n```", "never closed", 1),
    ]);
    assert_pages(&[("Use `a::b` or stats::sd.\n\nSolution: none.", "Use `a::b` or stats:\\:sd.\n\nSolution: none.")]);
}

#[test]
fn a_hidden_chunk_is_left_out() {
    for hidden in [
        "```{r, include=FALSE}\nsecret\n```",
        "```{r answer, fig.cap = \"a, echo=TRUE\", echo = F}\nsecret\n```",
        "```{python}\n#| label: a\n#| echo: false\nsecret\n```",
        "- ```{r}\n  #| include: no\n  secret\n  ```",
        "```{r}\nknitr::opts_chunk$set(\n  fig.width = c(1), echo = FALSE)\n```\n```{r}\nsecret\n```",
        "---\ntitle: secret\nexecute:\n  echo: false\n---\n```{r}\nsecret\n```",
    ] {
        let page = chapter(&format!("{hidden}\n\n```{{r, echo=TRUE}}\nshown\n```\n\n```r\nplain # echo=FALSE\n```"));
        assert!(!page.contains("secret") && page.contains("shown") && page.contains("plain"), "{page}");
    }
    assert_refusals(&[
        ("```{r, echo=solutions}\nsecret\n```", "`echo` cannot be `solutions`", 1),
        ("    ```{r, echo=FALSE}\n    secret\n    ```", "indented too far", 1),
        ("You get `r round(best, 2)`.", "value(formula=", 1),
        ("You get `{python} best`.", "never run", 1),
    ]);
    assert_pages(&[("Set `r <- 5` or ``r x``.", "Set `r <- 5` or `r x`.")]);
}

#[test]
fn a_template_that_would_run_for_ever_is_refused() {
    let many = "range(end=100000)";
    assert_refusals(&[
        (
            &format!(
                "{{% set a = range(end=2000) %}}{{% for i in {many} %}}{{{{ a | unique | length }}}}{{% endfor %}}"
            ),
            "too often",
            1,
        ),
        (&format!("{{% for i in {many} %}}\n{{% for j in {many} %}}{{% endfor %}}{{% endfor %}}"), "too often", 2),
        (&format!("{{% set a = {many} %}}\n{{{{ [[1 for j in a if false] for i in a] }}}}"), "too often", 2),
        (&format!("{{% for i in {many} %}}{{{{ {many} | length }}}}{{% endfor %}}"), "too often", 1),
        ("{% set_global s = 'a' %}{% for i in range(end=99) %}{% set_global s = s ~ s %}{% endfor %}", "too often", 1),
        (
            "{% component f(d) %}{% if d < 18 %}{% for i in [1, 2, 3, 4] %}{{ <f d={d + 1} /> }}{% endfor %}{% endif %}{% endcomponent %}{{ <f d={0} /> }}",
            "too often",
            1,
        ),
    ]);
    assert_pages(&[(&format!("{{% for i in {many} %}}{{% set_global s = i %}}{{% endfor %}}{{{{ s }}}}"), "99999")]);
}

#[test]
fn an_error_in_an_included_template_is_placed_there() {
    let files = [
        ("cases/bell.toml", CASE),
        ("templates/bell.md", "{% include '_part.md' %}"),
        ("templates/_part.md", "a\n\n$x"),
    ];
    assert_has(&built(&files).unwrap_err(), &["templates/_part.md:3:1"]);
}

#[test]
fn templates_that_include_each_other_are_refused_where_the_ring_closes() {
    let files = [
        ("cases/bell.toml", CASE),
        ("templates/bell.md", "{% include '_part.md' %}"),
        ("templates/_part.md", "a\n\n{% include 'bell.md' %}"),
    ];
    assert_has(&built(&files).unwrap_err(), &["templates/_part.md:3:", "bell.md → _part.md → bell.md"]);
}

#[test]
fn what_git_leaves_in_a_files_place_is_not_published() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
    let conflict = "a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> main\n";
    for (template, path, contents, cause) in [
        (conflict, "templates/a.R", "", "templates/bell.md:2:1"),
        ("[a](a.R)", "templates/a.R", conflict, "unfinished merge"),
        ("![a](a.png)", "templates/a.png", pointer, "git lfs pull"),
        ("[a](a.zip)", "templates/a.zip", pointer, "git lfs pull"),
        ("![a](a.png)", "templates/a.png", "<html><svg/></html>", "is not a PNG"),
    ] {
        assert_has(
            &built(&[("cases/bell.toml", CASE), ("templates/bell.md", template), (path, contents)]).unwrap_err(),
            &[cause],
        );
    }
}

#[test]
fn no_argument_is_dropped() {
    assert_refusals(&[
        ("{{ table(kind='results', runs=[]) }}", "`runs` is empty", 1),
        ("{{ verdicts(runs=[]) }}", "`runs` is empty", 1),
        ("{{ 'See ' ~ figure(kind='trace') }}", "joined to text", 1),
        ("{{ figure(kind='trace', variables=[]) }}", "`variables` is empty", 1),
        ("{{ simulated(of='mean', run=none) }}", "`run` is none", 1),
        ("{{ table(kind='steps', variable='x[2]') }}", "no use for `variable`", 1),
        ("{{ table(kind='data', run='walk') }}", "no use for `run`", 1),
    ]);
    for kind in ["comparison", "results", "efficiency", "variables", "diagnostics"] {
        let table = chapter(&format!("{{{{ table(kind='{kind}', variables=['x[3]', 'x[2]']) }}}}"));
        assert!(table.contains("$x_{3}$") && table.contains("$x_{2}$") && !table.contains("$x_{1}$"), "{table}");
    }
}
