//! Seeded random formulas, held to a direct evaluation that shares nothing with the compiler.

use super::{Function, parse, pick};
use crate::formula::Shape;
use crate::math::{self, Stream};

/// A formula with no needless brackets, how strongly it binds, and its value and slope at `x`.
struct Term {
    text: String,
    strength: u8,
    value: f64,
    slope: f64,
}

impl Term {
    fn at_least(&self, strength: u8) -> String {
        if self.strength < strength { format!("({})", self.text) } else { self.text.clone() }
    }

    fn random(stream: &mut Stream, depth: usize, x: f64) -> Self {
        if depth == 0 {
            let number = pick(stream, &[0.5, 1.0, 2.0, 3.0, 4.0, 0.7, 5.0]);
            let (text, value, slope) =
                if stream.uniform() < 0.6 { ("x".into(), x, 1.0) } else { (number.to_string(), number, 0.0) };
            return Self { text, strength: 5, value, slope };
        }
        loop {
            let [left, right] = [depth - 1, pick(stream, &[0, depth - 1])].map(|depth| Self::random(stream, depth, x));
            let ((a, da), (b, db)) = ((left.value, left.slope), (right.value, right.slope));
            let operator = pick(stream, &["+", "-", "*", "/", "^", "neg", "exp", "log", "sqrt", "logistic", "min"]);
            let infix = |before, after| format!("{} {operator} {}", left.at_least(before), right.at_least(after));
            let call = format!("{operator}({})", left.text);
            let power = math::pow(a, b);
            let (text, strength, value, slope) = match operator {
                "+" => (infix(1, 2), 1, a + b, da + db),
                "-" => (infix(1, 2), 1, a - b, da - db),
                "*" => (infix(2, 3), 2, a * b, da * b + a * db),
                "/" => (infix(2, 3), 2, a / b, (da - a * db / b) / b),
                "^" if right.text.len() == 1 && db == 0.0 => (infix(5, 3), 4, power, power * b * da / a),
                "^" => (infix(5, 3), 4, power, power * (b * da / a + db * math::ln(a))),
                "neg" => (format!("-{}", left.at_least(3)), 3, -a, -da),
                "exp" => (call, 5, math::exp(a), math::exp(a) * da),
                "log" => (call, 5, math::ln(a), da / a),
                "sqrt" => (call, 5, a.sqrt(), da / (2.0 * a.sqrt())),
                "logistic" => (call, 5, math::logistic(a), da * math::logistic(a) * math::logistic(-a)),
                _ => (format!("min({}, {})", left.text, right.text), 5, a.min(b), if a < b { da } else { db }),
            };
            // Plain floats are a sound reference only at moderate values. The module `overflow` tries the others.
            if (1e-2..1e2).contains(&value.abs()) && slope.abs() < 1e4 {
                return Self { text, strength, value, slope };
            }
        }
    }
}

#[test]
fn random_formulas_have_the_right_value_logarithm_and_slope() {
    let mut stream = Stream::new(1, "formulas", "", 0);
    for trial in 0..3_000 {
        let x = pick(&mut stream, &[-1.37, 0.41, 2.23]);
        let Term { text, value, slope, .. } = Term::random(&mut stream, 1 + trial % 4, x);
        let agree = |found: f64, expected: f64| (found - expected).abs() < 1e-8 * (1.0 + expected.abs());
        assert!(agree(Function::new(&text).at(x), value), "{text} at {x}");
        assert!(agree(Function::gradient(&text, Shape::Scalar).at(x), slope), "slope of {text} at {x}");
        let mut array = Function::of(&text, Shape::Vector(2), |_, value, _| value).unwrap();
        assert!(array.values(&[x, x]).iter().all(|&element| agree(element, value)), "array of {text} at {x}");
        let log = Function::log(&text).at(x);
        if value < 0.0 {
            assert!(log.is_nan(), "log of {text} at {x}");
        } else {
            assert!(agree(log, math::ln(value)), "log of {text} at {x}");
            let log_slope = Function::gradient(&format!("log({text})"), Shape::Scalar).at(x);
            assert!(agree(log_slope, slope / value), "slope of log({text}) at {x}");
        }
    }
}

#[test]
fn no_string_of_tokens_panics() {
    let pieces: Vec<&str> =
        "x x x 1 0 2.5 1e400 inf θ ( ( ) ) [ ] , , + - * / ^ % < == = and . ² \u{301} sum( log( if( \
        pdf( cdf( grad( min( choice( truncated( mvnormal( normal( sd= [x,1] [[1,0],[0,1]]"
            .split(' ')
            .collect();
    let mut stream = Stream::new(1, "tokens", "", 0);
    let mut compiled = 0;
    for trial in 0..30_000 {
        let text: String = (0..trial % 9).map(|_| pick(&mut stream, &pieces)).collect();
        match Function::of(&text, Shape::Scalar, |graph, value, _| graph.log(value)) {
            Ok(mut function) => {
                function.at(1.0);
                compiled += usize::from(!parse(&text).unwrap().tex(&|_| None).is_empty());
            }
            Err(error) => assert!(error.summary().len() > 10, "{text}"),
        }
    }
    assert!(compiled > 500, "{compiled}");
}
