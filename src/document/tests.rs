//! From a template's markdown to `report.md`.

use pulldown_cmark::{Event, Options, Parser, Tag};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::error::{Result, Source};
use crate::files::Inputs;

/// TeX as lecturers type it.
pub const EVERYDAY_TEX: &[&str] = &[
    r"\alpha(x, x^*) = \min\left\{1, \frac{p(x^*)\,q(x \mid x^*)}{p(x)\,q(x^* \mid x)}\right\}",
    r"\mathbb{E}_p[f](x) + \hat{R}_a \; \bar{x}_{n} \! \|y\|_2 \: |z|",
    r"a <b \text{ and } c> d, \quad x' \sim \mathcal{N}(\mu, \sigma^2),\ y'' ~ z",
    r"\operatorname{Var}(X) = \operatorname*{arg\,max}_{\theta \in \Theta} \log \Gamma(\theta)",
    r"p(x) \propto \begin{cases} x^2 e^{-x^2/2} & \text{if } x > 0, \\ 0 & \text{otherwise} \end{cases}",
    r"\begin{aligned} a &= b \\[2pt] &- c_{ij} \end{aligned}",
    r"\Sigma = \begin{pmatrix} 1 & -\rho \\ -\rho & 1 \end{pmatrix} \begin{bmatrix} a \\ b \end{bmatrix}",
    r"\sum_{i=1}^n \prod_{j<i} \int_0^\infty \sqrt[3]{x}\,\mathrm{d}x \lim_{n \to \infty} \lfloor n/2 \rfloor \bmod 3",
    r"\Bigl( \tfrac12 \bigr] \binom{n}{k} \frac{\partial f}{\partial \mathbf{x}} \boldsymbol{\theta} \left. x \right|_0^1",
    r"\underbrace{a + b}_{\text{sum}} \overline{XY} \widehat{\text{ESS}} \widetilde{x} \vec{v} \dot{x} \overset{d}{=} \underline{u}",
    r"95\% \text{ of burn\_in}, \#\{t : x_t \ne x_{t-1}\} \approx 10^{-3} \pm 1{,}000",
    r"\boxed{x = 1} \textcolor{red}{y} \sum_{\substack{i < n \\ j < m}} \mathbbm{1} \mbox{ so } \xrightarrow{n} \not\in \dots",
    r"\left[ \begin{array}{c|r} a & b \\ \hline c & d \end{array} \right] \left\langle a \middle| \frac{b}{c} \right\rangle",
    r"\phantom{-}1 \displaystyle\sum_i \textstyle\sum_i \textbf{bold} \mathrm{Beta}(a, b) \Pr(X \le -1) {}^{2}x \sqrt{8/\pi}",
    r"\text{if $x > 0$} \cancel{a} \bm{x} \argmax_x \nabla \ell \pmod{3} \mathsf{T} \varepsilon \cdots n!",
];

/// A document with one chapter, `walk`, for each text. Each has drawn the figures `bars` and `secret`.
pub fn document(front: &str, chapters: &[&str]) -> Result<Document> {
    let figures = ["bars", "secret"].map(|name| DrawnFigure {
        path: format!("walk/{name}.png"),
        provenance: Provenance::Built { svg_path: format!("walk/{name}.svg") },
        alt: format!("All *{name}*"),
        caption: "Costs  $1 or $2.".into(),
    });
    let body = |text: &str| {
        let mut rendered = Rendered::new(&Source::new("templates/walk.md", text));
        rendered.push(text);
        Body::read(&rendered, figures.to_vec())
    };
    let chapters = chapters
        .iter()
        .zip(1..)
        .map(|(text, number)| Ok(Chapter { name: "walk".into(), number, title: "A walk".into(), body: body(text)? }));
    Ok(Document { settings: Settings::default(), front: body(front)?, chapters: chapters.collect::<Result<_>>()? })
}

fn written(text: &str) -> String {
    let markdown = document("", &[text]).unwrap().markdown();
    markdown.split_once("## 1 A walk\n").unwrap().1.trim().to_owned()
}

fn refusal(text: &str) -> String {
    document("", &[text]).unwrap_err().to_string()
}

/// The text that a reader without a maths extension finds, and any markup that it finds in it.
fn as_commonmark(markdown: &str) -> String {
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let pieces = events.map(|event| match event {
        Event::Text(text) => text.to_string(),
        Event::Code(code) => format!("`{code}`"),
        Event::Start(Tag::Paragraph | Tag::Table(_) | Tag::TableHead | Tag::TableCell) | Event::End(_) => String::new(),
        other => format!("{other:?}"),
    });
    pieces.collect()
}

#[test]
fn formulas_come_through_commonmark_unchanged() {
    for tex in EVERYDAY_TEX {
        let twice = written(&format!("So ${tex}$ and ${tex}$ hold."));
        assert_eq!(as_commonmark(&twice), twice);
        assert!(!twice.contains(r"\operatorname"));
        let displayed = written(&format!("$$\n{tex}\n$$"));
        assert!(displayed.starts_with("```math\n") || as_commonmark(&displayed) == displayed, "{displayed}");
        if !tex.contains("{array}") {
            let cell = written(&format!("| ${tex}$ |\n| - |"));
            assert_eq!(format!("| {} |\n| --- |", as_commonmark(&cell)), cell);
        }
    }
}

#[test]
fn rewritten_formulas_keep_their_symbols() {
    let symbols = |text: &str| {
        let blocks = document("", &[text]).unwrap().chapters.remove(0).body.blocks;
        let [tree::Block::Math(formula)] = &blocks[..] else { panic!("{text} is not one formula") };
        formula.plain().replace(char::is_whitespace, "").replace('*', "∗")
    };
    for tex in EVERYDAY_TEX.iter().filter(|tex| !tex.contains(r"\operatorname") && !tex.contains(r"\argmax")) {
        let source = format!("$${tex}$$");
        assert_eq!(symbols(&written(&source)), symbols(&source));
    }
}

#[test]
fn formulas_take_a_form_that_github_sees() {
    assert_eq!(written(r"$\{x^*\}_n < |y|$"), r"$\lbrace x^\ast\rbrace_n \lt \vert y\vert$");
    assert_eq!(written("so\n$$\na\n- b\n$$\nholds"), "so\n\n$$a - b$$\n\nholds");
    assert_eq!(written("1. so $$a$$"), "1. so\n\n   ```math\n   a\n   ```");
    assert_eq!(written("the $n$th step ($x$ is big), mean-$m$"), "the $`n`$th step $(x$ is big), mean-$`m`$");
    assert_eq!(written(r"$\operatorname{E} X$"), r"$\mathop{\mathrm{E}}\nolimits X$");
    assert_eq!(written("$5 or $6, `a$b` and `c$d`"), r"\$5 or \$6, `a$b` and `c$d`");
}

#[test]
fn escaped_text_stays_text() {
    const PIECES: [&str; 32] = [
        "a", "1", " ", ".", ")", "(", "[", "]", "*", "_", "`", "$", "\\", "<", ">", "b>", "&", "amp;", "|", "#", "-",
        "+", "=", "~", "!", ":", ":::", "^", "{{", "é", "\n", "\\alpha",
    ];
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..3000 {
        let text: String =
            (0..random.random_range(1..8)).map(|_| PIECES[random.random_range(0..PIECES.len())]).collect();
        let expected = text.split_whitespace().collect::<Vec<_>>().join(" ");
        for source in [escape(&text), format!("| {} |\n| - |", escape(&text))] {
            assert_eq!(as_commonmark(&source), expected, "{source}");
            assert_eq!(as_commonmark(&written(&source)), expected, "{source}");
        }
    }
    let prose = "-0.29 ± 0.01, 95% in [0, 1] (step_size).";
    assert_eq!(escape(prose), prose);
}

#[test]
fn any_markup_is_read_or_refused() {
    const PIECES: [&str; 30] = [
        "a",
        " ",
        "\n",
        "\n\n",
        "$",
        "$$",
        "\\",
        "{",
        "}",
        "`",
        "```\n",
        "\n::: exercise\n",
        "\n::: figure\n",
        "\n:::\n",
        "> ",
        "- ",
        "    ",
        "|",
        "\n|-|\n",
        "# ",
        "![é](a.png)",
        "[^n]",
        "[^n]: ",
        "<!--",
        "-->",
        "<sub>",
        "*",
        "%",
        "é",
        "&#xfdd0;",
    ];
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut read = 0;
    for _ in 0..20_000 {
        let text: String =
            (0..random.random_range(1..12)).map(|_| PIECES[random.random_range(0..PIECES.len())]).collect();
        match document("", &[&text]) {
            Ok(document) => read += usize::from(document.markdown().contains("A walk")),
            Err(error) => assert!(error.to_string().contains("templates/walk.md"), "{text:?}: {error}"),
        }
    }
    assert!(read > 5000, "{read}");
}

#[test]
fn things_are_numbered_by_chapter() {
    let figure = "::: figure\n![Bars](walk/bars.png)\n\nThe *draws*.\n:::\n";
    let chapter = format!(
        "## Mixing\n{figure}::: exercise\nWhy?[^a]\n:::\n::: solution\n- So.\n{figure}:::\n{figure}\
         See [above](#mixing).\n\n[^a]: Think."
    );
    let markdown = document("::: contents\n:::\n", &["", &chapter]).unwrap().markdown();
    let expected = "# Metropolis-Hastings sampling\n\n**Contents**\n\n- [1 A walk](#1-a-walk)\n- [2 A walk](#2-a-walk)\n  \
        - [2.1 Mixing](#21-mixing)\n\n## 1 A walk\n\n## 2 A walk\n\n### 2.1 Mixing\n\n![Bars](walk/bars.png)\n\n\
        **Figure 2.1.** The *draws*.\n\n**Exercise 2.1.** Why?[^1]\n\n**Solution 2.1.**\n\n- So.\n\n\
        ![Bars](walk/bars.png)\n\n**Figure S2.1.** The *draws*.\n\n![Bars](walk/bars.png)\n\n\
        **Figure 2.2.** The *draws*.\n\nSee [above](#21-mixing).\n\n[^1]: Think.\n";
    assert_eq!(markdown, expected);
    assert_eq!(anchor(2, "Step size: σ² & co."), "2-step-size-σ--co");
}

#[test]
fn a_drawn_figure_keeps_its_words_as_text_and_its_note_as_markdown() {
    let block = format!("::: figure\n{} A *note*.\n:::", DrawnFigure::mark(0));
    assert_eq!(written(&block), "![All \\*bars\\*](walk/bars.png)\n\n**Figure 1.1.** Costs \\$1 or \\$2. A *note*.");
    assert!(refusal(&format!("```\n{block}\n```")).contains("a figure cannot stand in code"));
}

#[test]
fn faults_are_placed_in_the_template() {
    for (text, message, place) in [
        ("a\n\n::: soluton\nb\n:::", "did you mean `solution`?", ":3:1"),
        ("::: exercise\n:::\n::: exercise\nb", "never closed", ":3:1"),
        ("::: solution\na\n::: exercise\nb\n:::", "never closed", ":1:1"),
        ("::: exercise\n:::\n:::", "closes no block", ":3:1"),
        ("a\n> ::: solution", "line of its own", ":2:3"),
        ("a\n```\n::: solution\nb\n:::", "code block is never closed", ":2:1"),
        ("a\nso $1 + \\fraq{a}{b}$", r"cannot typeset `1 + \fraq{a}{b}`", ":2:9"),
        ("$\\frac{a}{b$", "cannot typeset", ":1:"),
        ("so \\alpha is", "outside a formula", ":1:4"),
        ("so $\\alpha is", "has no pair", ":1:4"),
        ("a\n\n$$ b", "never closed", ":3:1"),
        ("$50% x$", "starts a comment", ":1:2"),
        (r"$\operatorname{<b>}$", "operator's name", ":1:2"),
        ("a <span>b</span>", "raw HTML", ":1:3"),
        ("[a](javascript:b)", "cannot link", ":1:5"),
    ] {
        let error = refusal(text);
        assert!(error.contains(message) && error.contains(&format!("templates/walk.md{place}")), "{error}");
    }
}

#[test]
fn depth_is_limited() {
    let fractions = |depth| format!("${}x{}$", r"\frac{1}{\left(".repeat(depth), r"\right)}".repeat(depth));
    assert!(written(&fractions(110)).starts_with(r"$\frac"));
    for text in [fractions(5000), format!("${}x$", r"\sqrt".repeat(5000)), format!("{} a", ">".repeat(5000))] {
        assert!(refusal(&text).contains("nested more than"));
    }
}

#[test]
fn an_authors_files_are_copied_from_inside_the_project_only() {
    let files = [("templates/my pics/a.png".into(), b"\x89PNG".into()), ("cases/doses.csv".into(), vec![2])];
    let inputs = Inputs { files: files.into() };
    let text = "![A](<my pics/a.png>) [data](../cases/doses.csv) [numbers](walk/results.json) [top](walk.md)";
    assert_eq!(
        written(text),
        "![A](_files/templates/my%20pics/a.png) [data](_files/cases/doses.csv) [numbers](walk/results.json) [top](#1-a-walk)"
    );
    let copied = document("", &[text]).unwrap().own_files(&inputs).unwrap();
    assert_eq!(Vec::from_iter(copied.keys()), ["_files/cases/doses.csv", "_files/templates/my pics/a.png"]);
    for path in ["b.png", "../../cases/doses.csv", "/cases/doses.csv"] {
        let error = document("", &[&format!("![B]({path})")]).unwrap().own_files(&inputs).unwrap_err().to_string();
        assert!(error.contains("there is no file") && error.contains("templates/walk.md:1:6"), "{error}");
    }
}
