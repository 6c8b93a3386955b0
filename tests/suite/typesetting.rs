//! Formulas as TeX: how they read, and that every output can set them.

use mhreport::error::Source;
use mhreport::internals::document::Body;
use mhreport::internals::formula::Formula;

/// The TeX for a formula, once the document's parser has accepted it.
fn tex(text: &str) -> String {
    let source = Source::new("formula", text);
    let tex = Formula::parse(text, &source.place(0..text.len())).unwrap().tex(&|_| None);
    Body::parse(&format!("$${tex}$$\n\nand ${tex}$\n"), &source).unwrap();
    tex
}

#[test]
fn formulas_read_as_in_a_textbook() {
    for (text, expected) in [
        ("theta^-5 * exp(-1 / theta^2)", r"\theta^{-5} \exp\left(-\frac{1}{\theta^{2}}\right)"),
        ("-(x - mu)^2 / (2 * σ^2)", r"-\frac{(x - \mu)^{2}}{2 \sigma^{2}}"),
        ("(a / b) / (c / d)", r"\frac{a/b}{c/d}"),
        ("a / b / c * d / 2", r"\frac{a}{b c} \, \frac{d}{2}"),
        ("x^(a / b * c) + x^(a / (b * c))", r"x^{(a/b) \, c} + x^{a/(b c)}"),
        ("2 * 3^x * -y - (a - b)", r"2 \cdot 3^{x} (-y) - (a - b)"),
        ("2 * sum(y^2) - sum(y) * a", r"2 \sum y^{2} - \left(\sum y\right) \, a"),
        ("(x > 0) * exp(lgamma(x))", r"\mathbf{1}(x > 0) \, \Gamma(x)"),
        (
            "pdf(normal(mu, sd = 1e-7), beta0)",
            r"\mathrm{Normal}\left(\beta_{0} \mid \mu,\, \mathrm{sd} = 10^{-7}\right)",
        ),
        ("choice([k - 1, k % n])", r"\mathrm{Uniform}\lbrace k - 1,\, k \bmod n \rbrace"),
    ] {
        assert_eq!(tex(text), expected);
    }
}

#[test]
fn every_construct_can_be_set_inside_every_other() {
    let constructs: Vec<&str> =
        "@^@;-@;@ / @ * @;@ % @;@[@];[@, @];[[@, 1], [2, @]];@ <= 1 or @ != 2;2.5e-9 * @;sqrt(@);abs(@);\
        floor(@);log1p(@);expm1(@);lgamma(@);atan(@);logit(@);prod(@);grad(@);if(@, @, inf);cdf(student_t(@), @);\
        choice([@], weights = [@]);logpdf(truncated(prior, low = @), @)"
            .split(';')
            .collect();
    let names = ["x", "θ", "sigma_y", "x1", "body_mass", "a_b_c", "_", "größe", "x₁", "名", "x̄", "x_"];
    for (index, outer) in constructs.iter().enumerate() {
        for (inner, name) in constructs.iter().zip(names.iter().cycle().skip(index)) {
            assert!(!tex(&outer.replace('@', &format!("({})", inner.replace('@', name)))).is_empty());
        }
    }
}

#[test]
fn a_formula_100_deep_can_be_set() {
    for (open, close) in
        [("exp(-", ")"), ("1 / (1 + ", ")"), ("if(x, ", ", 0)"), ("pdf(cauchy(0, 1), ", ")"), ("(", ")^2")]
    {
        assert!(tex(&format!("{}x{}", open.repeat(100), close.repeat(100))).len() > 100);
    }
}

#[test]
fn a_distribution_is_one_under_any_chain_of_names() {
    let case = r#"
        define = { wide = "normal(0, sd = 3)", guess = "wide" }
        target = { density = "exp(-x^2 / 2)", support = { x = [-inf, inf] } }
        run = [{ name = "walk", proposal = "wide", start = "guess", steps = 100 }]
    "#;
    let template = "${{ formula(of='proposal') }}$ and ${{ formula(of='start') }}$";
    let report = crate::support::report(&[("cases/bell.toml", case), ("templates/bell.md", template)]);
    crate::support::assert_has(&report, &[r"x' \sim", r"x \sim"]);
}
