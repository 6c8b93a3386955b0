//! Takes a formula's logarithm by rewriting it, so that it survives where the formula itself would overflow or
//! underflow.
//!
//! Each part x that may overflow becomes a pair of nodes, log |x| and sign x, made from its arguments' pairs:
//!
//! | x | log \|x\| |
//! | --- | --- |
//! | exp z | z |
//! | a b, a / b | log \|a\| ± log \|b\| |
//! | aᵇ | b log \|a\| |
//! | a + b | log(\|a\| + \|b\|) if the signs agree and log \|\|a\| - \|b\|\| if not, each from the two logarithms |
//!
//! Any other part is computed as it stands, and its logarithm taken.

use super::nodes::{Graph, Node};
use super::operation::{Binary, Operation, Unary};
use crate::distribution::Domain;

impl Graph {
    /// The natural logarithm of `x`: NaN where `x` is negative.
    pub fn log(&mut self, x: Node) -> Node {
        if !self.record(x).may_overflow {
            return self.unary(Unary::Log, x);
        }
        let (log_abs, sign) = self.signed_log_from_leaves(x);
        if sign == self.number(1.0) {
            return log_abs;
        }
        let guard = self.unary(Unary::Guard(Domain::Positive), sign);
        let checked = self.binary(Binary::Add, log_abs, guard);
        // Zero has no sign: `(x > 0) * x * exp(-x)` is a density on the whole line.
        let is_zero = self.is_log_of_zero(log_abs);
        self.select(is_zero, log_abs, checked)
    }

    /// Compares the numbers themselves, which is exact, or their logarithms if either has overflowed or underflowed.
    pub(in crate::formula) fn compare(&mut self, relation: Binary, a: Node, b: Node) -> Node {
        let direct = self.binary(relation, a, b);
        let at_risk: Vec<Node> = [a, b].into_iter().filter(|&side| self.record(side).may_overflow).collect();
        if at_risk.is_empty() {
            return direct;
        }
        let (zero, difference) = (self.number(0.0), self.binary(Binary::Subtract, a, b));
        let (log_abs, sign) = self.signed_log_from_leaves(difference);
        let is_zero = self.is_log_of_zero(log_abs);
        let sign_or_zero = self.select(is_zero, zero, sign);
        let in_logs = self.binary(relation, sign_or_zero, zero);
        at_risk.into_iter().fold(direct, |result, side| {
            let is_in_range = self.unary(Unary::IsNormal, side);
            self.select(is_in_range, result, in_logs)
        })
    }

    fn is_log_of_zero(&mut self, log_abs: Node) -> Node {
        self.with_number(Binary::Equal, log_abs, f64::NEG_INFINITY)
    }

    /// [`Self::signed_log`] for a node of any depth.
    fn signed_log_from_leaves(&mut self, x: Node) -> (Node, Node) {
        // Deep parts go first, from the leaves up, so that a long product needs no deep recursion.
        const SAFE_RECURSION: usize = 64;
        for node in
            self.needed_by(&[x], |node| !self.record(node).may_overflow || self.record(node).signed_log.is_some())
        {
            if self.record(node).may_overflow && self.record(node).depth + SAFE_RECURSION < self.record(x).depth {
                self.signed_log(node);
            }
        }
        self.signed_log(x)
    }

    /// log |x| and the sign of x. It recurses into the arguments whose pairs are not yet known.
    fn signed_log(&mut self, x: Node) -> (Node, Node) {
        if let Some(known) = self.record(x).signed_log {
            return known;
        }
        let (log_abs, sign) = self.rewrite(x).unwrap_or_else(|| {
            let magnitude = self.unary(Unary::Abs, x);
            (self.unary(Unary::Log, magnitude), self.unary(Unary::Sign, x))
        });
        // The range leaves out NaN, which a rewritten node keeps in its sign, as for the root of a negative number.
        let is_positive = (self.range(x).low >= 0.0 && !self.record(x).may_overflow)
            || (self.value(sign).is_some() && self.range(sign).low > 0.0);
        let sign = if is_positive { self.number(1.0) } else { sign };
        self.records[x.0].signed_log = Some((log_abs, sign));
        (log_abs, sign)
    }

    /// The pair for `x` from those of its arguments, or `None` if no rule applies.
    fn rewrite(&mut self, x: Node) -> Option<(Node, Node)> {
        use {Binary::*, Operation as O, Unary::*};
        let (operation, arguments) = self.parts(x);
        let arguments = arguments.to_vec();
        if !self.record(x).may_overflow && (operation != O::Unary(Square) || self.value(x).is_some()) {
            return None;
        }
        let (zero, one) = (self.number(0.0), self.number(1.0));
        Some(match (operation, &arguments[..]) {
            (O::Unary(Exp), &[z]) => (z, one),
            (O::Unary(Expm1), &[z]) => (self.binary(LogDiffExp, z, zero), self.unary(Sign, z)),
            // log logistic(z) = min(0, z) - log(1 + exp(-|z|)). The costly second term is even in z, so log p and
            // log(1 - p) share it. Both terms take z = 0 as positive, or their derivatives there would disagree.
            (O::Unary(Logistic), &[z]) => {
                let (linear, correction) = match self.parts(z) {
                    (O::Unary(Negate), &[opposite]) => {
                        let linear = self.binary(Max, opposite, zero);
                        (self.unary(Negate, linear), self.unary(Log1pExpNegAbs, opposite))
                    }
                    _ => (self.binary(Min, zero, z), self.unary(Log1pExpNegAbs, z)),
                };
                (self.binary(Subtract, linear, correction), one)
            }
            (O::Unary(unary), &[a]) => {
                let (log_abs, sign) = self.signed_log(a);
                match unary {
                    Square => (self.with_number(Multiply, log_abs, 2.0), self.unary(Abs, sign)),
                    Sqrt => (self.with_number(Multiply, log_abs, 0.5), self.unary(Sqrt, sign)),
                    _ => (log_abs, self.unary(unary, sign)),
                }
            }
            (O::Binary(Power), &[base, exponent]) => {
                let (log_abs, sign) = self.signed_log(base);
                let sign = if sign == one { one } else { self.binary(Power, sign, exponent) };
                (self.binary(MultiplyOrZero, exponent, log_abs), sign)
            }
            // 1 - F(x) is taken from the upper tail itself, since far out F(x) rounds to 1.
            (O::Binary(Subtract), &[a, b])
                if a == one
                    && let Some(tail) = self.upper_tail(b) =>
            {
                (tail, one)
            }
            (O::Binary(binary), &[a, b]) => self.rewrite_binary(binary, a, b)?,
            (O::If, &[test, yes, no]) => {
                let (yes, no) = (self.signed_log(yes), self.signed_log(no));
                (self.select(test, yes.0, no.0), if yes.1 == no.1 { no.1 } else { self.select(test, yes.1, no.1) })
            }
            (O::Product, &[a]) => {
                let (log_abs, sign) = self.signed_log(a);
                let sign = if sign == one { one } else { self.repeat_to(sign, self.shape(a)) };
                (self.reduce(O::Sum, log_abs), self.reduce(O::Product, sign))
            }
            (O::Sum, &[a]) => match self.signed_log(a) {
                (log_abs, sign) if sign == one => (self.reduce(O::LogSumExp, log_abs), one),
                (log_abs, sign) => {
                    let (log_zero, is_positive) = (self.number(f64::NEG_INFINITY), self.binary(Greater, sign, zero));
                    let [log_positive, log_negative] = [(log_abs, log_zero), (log_zero, log_abs)].map(|(yes, no)| {
                        let terms = self.select(is_positive, yes, no);
                        self.reduce(O::LogSumExp, terms)
                    });
                    let (is_net_positive, minus_one) =
                        (self.binary(AtLeast, log_positive, log_negative), self.number(-1.0));
                    (self.binary(LogDiffExp, log_positive, log_negative), self.select(is_net_positive, one, minus_one))
                }
            },
            (O::Gather, &[values, positions]) => {
                let (log_abs, sign) = self.signed_log(values);
                let shape = self.shape(x);
                let gathered = self.node(O::Gather, &[log_abs, positions], shape);
                if sign == one {
                    return Some((gathered, one));
                }
                let signs = self.repeat_to(sign, self.shape(values));
                (gathered, self.node(O::Gather, &[signs, positions], shape))
            }
            (O::Concatenate, parts) => {
                let (logs, signs): (Vec<Node>, Vec<Node>) = parts.iter().map(|&part| self.signed_log(part)).unzip();
                let logs = self.concatenate(&logs, self.shape(x));
                if signs.iter().all(|&sign| sign == one) {
                    return Some((logs, one));
                }
                let signs: Vec<Node> =
                    signs.iter().zip(parts).map(|(&sign, &part)| self.repeat_to(sign, self.shape(part))).collect();
                (logs, self.concatenate(&signs, self.shape(x)))
            }
            _ => return None,
        })
    }

    /// log(1 - `cdf`), if the node is a CDF.
    fn upper_tail(&mut self, cdf: Node) -> Option<Node> {
        let (Operation::Unary(Unary::Exp), &[log]) = self.parts(cdf) else { return None };
        let (operation @ Operation::LogMass(family), &[a, b, c, low, x]) = self.parts(log) else { return None };
        if self.scalar(low) != Some(f64::NEG_INFINITY) {
            return None;
        }
        let mut beyond = x;
        if family.is_integer() {
            let whole = self.unary(Unary::Floor, x);
            beyond = self.with_number(Binary::Add, whole, 1.0);
        }
        let end = self.number(f64::INFINITY);
        Some(self.elementwise(operation, &[a, b, c, beyond, end]))
    }

    fn rewrite_binary(&mut self, binary: Binary, a: Node, b: Node) -> Option<(Node, Node)> {
        use Binary::*;
        let ((log_abs_a, sign_a), (log_abs_b, mut sign_b)) = (self.signed_log(a), self.signed_log(b));
        let one = self.number(1.0);
        if binary == Subtract {
            sign_b = self.unary(Unary::Negate, sign_b);
        }
        let signs = self.binary(Multiply, sign_a, sign_b);
        let both_positive = sign_a == one && sign_b == one;
        Some(match binary {
            Multiply => (self.binary(Add, log_abs_a, log_abs_b), signs),
            MultiplyOrZero => {
                let (is_zero, log_abs) = (self.is_log_of_zero(log_abs_a), self.binary(Add, log_abs_a, log_abs_b));
                (self.select(is_zero, log_abs_a, log_abs), self.select(is_zero, one, signs))
            }
            Divide => (self.binary(Subtract, log_abs_a, log_abs_b), signs),
            Min | Max if both_positive => (self.binary(binary, log_abs_a, log_abs_b), one),
            Min | Max => {
                let is_first = self.compare(if binary == Min { Less } else { Greater }, a, b);
                (self.select(is_first, log_abs_a, log_abs_b), self.select(is_first, sign_a, sign_b))
            }
            Add if both_positive => (self.binary(LogAddExp, log_abs_a, log_abs_b), one),
            Add | Subtract => {
                let signs_agree = self.with_number(Greater, signs, 0.0);
                let (log_sum, log_difference) =
                    (self.binary(LogAddExp, log_abs_a, log_abs_b), self.binary(LogDiffExp, log_abs_a, log_abs_b));
                let first_is_larger = self.binary(AtLeast, log_abs_a, log_abs_b);
                (self.select(signs_agree, log_sum, log_difference), self.select(first_is_larger, sign_a, sign_b))
            }
            _ => return None,
        })
    }
}
