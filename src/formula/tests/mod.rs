//! The language as a whole: text in, numbers out.

mod overflow;
mod random;

use super::*;
use crate::error::{Result, Source};
use crate::math::{Stream, exp, lgamma, ln};

fn pick<T: Copy>(stream: &mut Stream, choices: &[T]) -> T {
    choices[(stream.uniform() * choices.len() as f64) as usize]
}

fn parse(text: &str) -> Result<Formula> {
    Formula::parse(text, &Source::new("formula", text).place(0..text.len()))
}

/// A compiled formula of `x`.
pub struct Function {
    routine: Routine,
    registers: Vec<f64>,
    result: Slot,
}

impl Function {
    pub fn new(text: &str) -> Self {
        Self::of(text, Shape::Scalar, |_, value, _| value).unwrap()
    }

    /// The logarithm, as a density's is taken.
    fn log(text: &str) -> Self {
        Self::of(text, Shape::Scalar, |graph, value, _| graph.log(value)).unwrap()
    }

    fn gradient(text: &str, shape: Shape) -> Self {
        Self::of(text, shape, |graph, value, x| graph.gradient(value, x).unwrap()).unwrap()
    }

    /// `finish` gets the formula's node and that of `x`.
    fn of(text: &str, shape: Shape, finish: fn(&mut Graph, Node, Node) -> Node) -> Result<Self> {
        let definitions = Definitions::new();
        let mut compiler = Compiler::new(&definitions, Vec::new());
        let x = compiler.graph.input(shape, f64::NEG_INFINITY, f64::INFINITY);
        let mut scope = Scope::default();
        scope.bind("x", x);
        let value = compiler.value(&parse(text)?, &mut scope)?;
        let result = finish(&mut compiler.graph, value, x);
        let mut assembler = Assembler::new(&compiler.graph);
        let (routine, result) = (assembler.routine(&[result], &[]), assembler.slot(result));
        Ok(Self { routine, result, registers: assembler.finish().registers() })
    }

    fn values(&mut self, point: &[f64]) -> Vec<f64> {
        self.registers[..point.len()].copy_from_slice(point);
        self.routine.run(&mut self.registers);
        self.registers[self.result.range()].to_vec()
    }

    pub fn at(&mut self, x: f64) -> f64 {
        self.values(&[x])[0]
    }
}

fn is_close(found: f64, expected: f64, tolerance: f64) -> bool {
    found == expected
        || (found.is_nan() && expected.is_nan())
        || (expected.is_finite() && (found - expected).abs() <= tolerance * expected.abs())
}

#[test]
fn operators_and_functions_mean_what_they_do_in_r() {
    for (text, expected) in [
        ("-x^2", -9.0),
        ("2^x^2", 512.0),
        ("2**-x", 0.125),
        ("-2^-x * 8", -1.0),
        ("12 / x / 2", 2.0),
        ("1 - x - 1", -3.0),
        ("-7 % x", 2.0),
        ("7 % -x", -2.0),
        ("1 + x < 5", 1.0),
        ("x > 1 or x < 0 and x == 7", 1.0),
        ("(x <= 3) + (x >= 3) + (x != 3)", 2.0),
        ("if(x > 5, log(-1), 4)", 4.0),
        ("min(x, 5, 2) + max([1, x])", 5.0),
        ("floor(-x / 2)", -2.0),
        ("1_000 + .5e1 − x × 2", 999.0),
        ("sum([1, 2] * x) + prod([x, 2]) + mean([x, 5]) + length([x, x])", 21.0),
        ("cumsum([1, x, 5])[2]", 4.0),
        ("[4, 5, 6][x] + [[1, 2], [3, 4], [5, 6]][x, 1]", 11.0),
        ("sum([4, 5, x][[3, 3, 1]])", 10.0),
        ("logit(logistic(x)) + log1p(expm1(x)) + tan(atan(x))", 9.0),
        ("sin(x)^2 + cos(x)^2 + cos(pi) + exp(lgamma(x + 1))", 6.0),
        ("(x - 3) * log(x - 3) + log(x - 3) * 0", 0.0),
        ("sum([0.5, 1, 2]^x)", 9.125),
        ("2^x == 8 and x^5 <= 243", 1.0),
        ("pdf(choice([1, 3, 3], weights = [2, 1, 1]), x) + cdf(choice([1, 3, 4, 5]), x)", 1.0),
        ("pdf(truncated(choice([1, 3, 4]), low = 2), x)", 0.5),
        ("pdf(binomial(3, 1), x) + pdf(poisson(0), x - 3)", 2.0),
        ("logpdf(mvnormal([1, 2], cov = [[2, 1], [1, 2]]), [x, 2]) + log(2 * pi) + log(3) / 2", -4.0 / 3.0),
        ("log(-x)", f64::NAN),
        ("if(log(-x) > 0, 1, 2)", f64::NAN),
        ("logpdf(normal(0, sd = -x), 1)", f64::NAN),
        ("[1, 2][x]", f64::NAN),
    ] {
        // With a number for x, the same formula is folded instead of run.
        let folded = text.replace("max", "MAX").replace("exp", "EXP").replace('x', "(3)").to_lowercase();
        for text in [text].into_iter().chain(expected.is_finite().then_some(&*folded)) {
            let found = Function::new(text).at(3.0);
            assert!(is_close(found, expected, 1e-13), "{text} is {found}");
        }
    }
}

#[test]
fn densities_are_worked_in_logs() {
    let normal_tail = -5000.0 - ln(100.0) - crate::math::LOG_SQRT_TWO_PI + ln(1.0 - 1e-4 + 3e-8);
    for (text, x, expected) in [
        ("x^431 * (1 + x)^-437", 100.0, 431.0 * ln(100.0) - 437.0 * ln(101.0)),
        ("0.3 * exp(-x^2) + 0.7 * exp(-(x - 10)^2)", 1000.0, ln(0.7) - 990.0 * 990.0),
        ("pdf(binomial(5, logistic(x)), 4)", 800.0, ln(5.0) - 800.0),
        ("pdf(binomial(5, 1 / (1 + exp(-x))), 4)", 800.0, ln(5.0) - 800.0),
        ("pdf(binomial(5, exp(x) / (1 + exp(x))), 4)", 800.0, ln(5.0) - 800.0),
        ("logistic(x)", 40.0, -exp(-40.0)),
        ("1 - exp(-x)", 40.0, -exp(-40.0)),
        ("pdf(poisson(exp(x)), 2)", -800.0, -1600.0 - ln(2.0)),
        ("cdf(normal(0, sd = 1), x)", -100.0, normal_tail),
        ("1 - cdf(normal(0, sd = 1), x)", 100.0, normal_tail),
        ("prod(cdf(normal([1, 2], sd = [1, 2]), [x + 1, 2 * x + 2]))", -100.0, 2.0 * normal_tail),
        ("prod(1 - cdf(normal([1, 2], sd = [1, 2]), [x + 1, 2 * x + 2]))", 100.0, 2.0 * normal_tail),
        ("2^5000 * exp(-x)", 1.0, 5000.0 * ln(2.0) - 1.0),
        ("exp(-x) * log(x)", 1000.0, ln(ln(1000.0)) - 1000.0),
        ("exp(-x) * (2 + sin(x))", 1000.0, ln(2.0 + crate::math::sin(1000.0)) - 1000.0),
        ("exp(-x) - exp(-2 * x)", 1000.0, -1000.0),
        ("sqrt(exp(-x)) / exp(lgamma(x))", 2000.0, -1000.0 - lgamma(2000.0)),
        ("sum([1, 2] * exp(-x))", 1000.0, ln(3.0) - 1000.0),
        ("max(exp(-x), exp(-2 * x))", 1000.0, -1000.0),
        ("max(0, exp(-x) - exp(-2 * x))", 1000.0, -1000.0),
        ("min(1, x * exp(-x))", 1000.0, ln(1000.0) - 1000.0),
        ("exp(-x) > exp(-2 * x)", 1000.0, 0.0),
        ("x^400 / (1 + x)^400 < 1", 1000.0, 0.0),
        ("tanh(exp(-x) / exp(-x - 1))", 1000.0, ln(crate::math::tanh(exp(1.0)))),
        ("(x > 0) * x * exp(-x)", -1.0, f64::NEG_INFINITY),
        ("x^6 * exp(x)", -2.0, ln(64.0) - 2.0),
        ("x^5 * exp(x)", -2.0, f64::NAN),
        ("x^1.5 * exp(x)", -2.0, f64::NAN),
        ("exp(x) - 2", 0.0, f64::NAN),
    ] {
        let found = Function::log(text).at(x);
        assert!(is_close(found, expected, 1e-12), "{text} has the logarithm {found}, not {expected}");
    }
}

#[test]
fn long_arrays_give_what_their_elements_would() {
    let data: Vec<f64> = (0..10_000).map(|row| f64::from(row % 37) * 3.0 - 50.0).collect();
    let column = format!("{data:?}");
    for term in ["pdf(normal(x, sd = 2), Y)", "logistic(x * Y)", "exp(-(x - Y)^2) + exp(-Y^2)", "1 + abs(x * Y)"] {
        let one = |y: f64| Function::log(&term.replace('Y', &format!("({y})"))).at(20.0);
        let logs: Vec<f64> = data[..37].iter().map(|&y| one(y)).collect();
        let expected: f64 = logs.iter().cycle().take(data.len()).sum();
        let found = Function::log(&format!("prod({})", term.replace('Y', &column))).at(20.0);
        assert!(is_close(found, expected, 1e-12), "{term}: {found}, not {expected}");
    }
}

#[test]
fn arrays_that_several_results_share_survive_from_block_to_block() {
    let point: Vec<f64> = (0..1_025).map(f64::from).collect();
    let text = "cumsum((x + 1)^2 - (x + 1))[1025] + sum(x + 1) / sum((x + 1) * (x + 1) * 2) + (x * sum(x))[1025]";
    let (total, squares) = (1025.0 * 1026.0 / 2.0, 1025.0 * 1026.0 * 2051.0 / 6.0);
    let found = Function::of(text, Shape::Vector(1_025), |_, value, _| value).unwrap().values(&point)[0];
    assert_eq!(found, squares - total + total / (2.0 * squares) + 1024.0 * (total - 1025.0));
}

#[test]
fn derivatives_match_finite_differences() {
    let point = [0.3, 0.7, 1.9];
    for text in [
        "sum(exp(x) + log(x) + log1p(x) + expm1(x) + sqrt(x) + abs(-x) + floor(x))",
        "sum(sin(x) * cos(x) / tan(x) + tanh(x) + atan(x) + lgamma(x) + logistic(x) + logit(x / 2))",
        "x[1]^x[2] + 2^x[3] + x[3] % x[2] + min(x[1], x[2]) * max(x) + min(x)",
        "prod(x) + mean(x^3) + sum(cumsum(x)^2) + sum(x[[1, 1, 3]]^2) + sum([x[1], 2, x[3]]^2)",
        "sum(if(x > 1, x^2, sqrt(1 - x)))",
        "log(sum(exp(x))) + log(exp(x[1]) + exp(x[2])) + log(exp(x[3]) - exp(x[1]))",
        "log(1 + exp(x[1] - 0.3)) + log(logistic(x[2] - 0.7)) + 3 * log(1 - logistic(x[3] - 1.9))",
        "sum(logpdf(normal(x[1], sd = x[2]), [1, 2, 4])) + logpdf(gamma(x[1], rate = x[2]), x[3])",
        "sum(logpdf(binomial(5, logistic(x[1] + x[2] * [-1, 0, 1])), [0, 2, 5]))",
        "logpdf(student_t(x[3], x[1], x[2]), 1) + logpdf(beta(x[3], x[2]), x[1])",
        "logpdf(mvnormal([1, x[1]], cov = [[2, 1], [1, 3]]), [x[2], x[3]])",
        "logpdf(truncated(normal(x[1], sd = x[2]), 0, inf), x[3]) + log(cdf(normal(0, sd = 1), x[1]))",
        "sum([x, 2 * x][2]^2) + 7",
        "sum(sqrt(max(x - 1, 0)) + sqrt(if(x > 1, x, 0))) + min([x[1], x[1], x[2]])",
    ] {
        let mut function = Function::of(text, Shape::Vector(3), |_, value, _| value).unwrap();
        for (index, found) in Function::gradient(text, Shape::Vector(3)).values(&point).into_iter().enumerate() {
            let [above, below] = [1e-6, -1e-6].map(|step| {
                let mut moved = point;
                moved[index] += step;
                function.values(&moved)[0]
            });
            let expected = (above - below) / 2e-6;
            assert!((found - expected).abs() < 1e-6 * (1.0 + expected.abs()), "{text} by {index}: {found}, {expected}");
        }
    }
}

#[test]
fn a_distribution_is_known_by_its_defined_name() {
    let derived = |text| Definition::Derived(parse(text).unwrap());
    let definitions = Definitions::from([("q".into(), derived("normal(x, sd = 1)")), ("y".into(), derived("x + 1"))]);
    for (text, expected) in [("q", true), ("choice([1, 2])", true), ("y", false), ("z", false), ("pdf(q, 1)", false)] {
        assert_eq!(parse(text).unwrap().denotes_law(&definitions), expected, "{text}");
    }
}

#[test]
fn formulas_may_nest_100_deep_and_run_long() {
    for (open, close) in [("(", ")"), ("abs(", ")"), ("1 * (0 + ", ")"), ("sum([", "])"), ("if(1, ", ", 0)")] {
        let nested = |depth: usize| format!("{}x{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(Function::new(&nested(100)).at(2.0), 2.0, "{open}");
        assert!(parse(&nested(5_000)).unwrap_err().summary().contains("nests"));
    }
    assert_eq!(Function::log(&vec!["x^9"; 10_000].join(" * ")).at(1.0), 0.0);
}
