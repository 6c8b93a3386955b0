//! Takes a formula's logarithm by rewriting it, so that it survives where the formula itself would
//! overflow or underflow. Each part becomes the logarithm of its size and a sign.

use super::nodes::{Graph, Node};
use super::operation::{Binary, Operation, Unary};
use crate::distribution::Domain;

impl Graph {
    /// The natural logarithm of `x`: NaN where `x` is negative.
    pub fn log(&mut self, x: Node) -> Node {
        if !self.entry(x).wide {
            return self.unary(Unary::Log, x);
        }
        let (size, sign) = self.size_and_sign(x);
        if sign == self.number(1.0) {
            return size;
        }
        let guard = self.unary(Unary::Guard(Domain::Positive), sign);
        let checked = self.binary(Binary::Add, size, guard);
        // Zero has no sign: `(x > 0) * x * exp(-x)` is a density on the whole line.
        let is_zero = self.with_number(Binary::Equal, size, f64::NEG_INFINITY);
        self.select(is_zero, size, checked)
    }

    /// Compares the numbers themselves, which is exact, or their logarithms where they are lost.
    pub(in crate::formula) fn compare(&mut self, relation: Binary, a: Node, b: Node) -> Node {
        let direct = self.binary(relation, a, b);
        let wide: Vec<Node> = [a, b].into_iter().filter(|&side| self.entry(side).wide).collect();
        if wide.is_empty() {
            return direct;
        }
        let (zero, difference) = (self.number(0.0), self.binary(Binary::Subtract, a, b));
        let (size, sign) = self.size_and_sign(difference);
        let is_zero = self.with_number(Binary::Equal, size, f64::NEG_INFINITY);
        let lead = self.select(is_zero, zero, sign);
        let in_logs = self.binary(relation, lead, zero);
        wide.into_iter().fold(direct, |result, side| {
            let is_kept = self.unary(Unary::IsNormal, side);
            self.select(is_kept, result, in_logs)
        })
    }

    fn size_and_sign(&mut self, x: Node) -> (Node, Node) {
        // Deep parts go first, from the leaves up, so that a long product needs no deep recursion.
        const SAFE_RECURSION: usize = 64;
        for node in self.needed_by(&[x], |node| !self.entry(node).wide || self.entry(node).signed_log.is_some()) {
            if self.entry(node).wide && self.entry(node).depth + SAFE_RECURSION < self.entry(x).depth {
                self.signed_log(node);
            }
        }
        self.signed_log(x)
    }

    fn signed_log(&mut self, x: Node) -> (Node, Node) {
        if let Some(known) = self.entry(x).signed_log {
            return known;
        }
        let (size, sign) = self.rewrite(x).unwrap_or_else(|| {
            let size = self.unary(Unary::Abs, x);
            (self.unary(Unary::Log, size), self.unary(Unary::Sign, x))
        });
        // A wide node's range is no proof: its sign may carry the NaN of a negative number's root.
        let is_positive = (self.range(x).low >= 0.0 && !self.entry(x).wide)
            || (self.value(sign).is_some() && self.range(sign).low > 0.0);
        let sign = if is_positive { self.number(1.0) } else { sign };
        self.entries[x.0].signed_log = Some((size, sign));
        (size, sign)
    }

    fn rewrite(&mut self, x: Node) -> Option<(Node, Node)> {
        use {Binary::*, Operation as O, Unary::*};
        let (operation, arguments) = self.parts(x);
        let arguments = arguments.to_vec();
        if !self.entry(x).wide && (operation != O::Unary(Square) || self.value(x).is_some()) {
            return None;
        }
        let (zero, one) = (self.number(0.0), self.number(1.0));
        Some(match (operation, &arguments[..]) {
            (O::Unary(Exp), &[z]) => (z, one),
            (O::Unary(Expm1), &[z]) => (self.binary(LogDiffExp, z, zero), self.unary(Sign, z)),
            // The costly part is even in z, so log p and log(1 - p) share it. Each form takes z = 0 as
            // positive, or their slopes there would disagree.
            (O::Unary(Logistic), &[z]) => {
                let (linear, bonus) = match self.parts(z) {
                    (O::Unary(Negate), &[opposite]) => {
                        let linear = self.binary(Max, opposite, zero);
                        (self.unary(Negate, linear), self.unary(LogBonus, opposite))
                    }
                    _ => (self.binary(Min, zero, z), self.unary(LogBonus, z)),
                };
                (self.binary(Subtract, linear, bonus), one)
            }
            (O::Unary(unary), &[a]) => {
                let (size, sign) = self.signed_log(a);
                match unary {
                    Square => (self.with_number(Multiply, size, 2.0), self.unary(Abs, sign)),
                    Sqrt => (self.with_number(Multiply, size, 0.5), self.unary(Sqrt, sign)),
                    _ => (size, self.unary(unary, sign)),
                }
            }
            (O::Binary(Power), &[base, exponent]) => {
                let (size, sign) = self.signed_log(base);
                let sign = if sign == one { one } else { self.binary(Power, sign, exponent) };
                (self.binary(Weigh, exponent, size), sign)
            }
            // The far side of a CDF has digits that its logarithm has lost.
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
                let (size, sign) = self.signed_log(a);
                let sign = if sign == one { one } else { self.spread(sign, self.shape(a)) };
                (self.reduce(O::Sum, size), self.reduce(O::Product, sign))
            }
            (O::Sum, &[a]) => match self.signed_log(a) {
                (size, sign) if sign == one => (self.reduce(O::LogSumExp, size), one),
                (size, sign) => {
                    let (nothing, is_positive) = (self.number(f64::NEG_INFINITY), self.binary(Greater, sign, zero));
                    let [gains, losses] = [(size, nothing), (nothing, size)].map(|(yes, no)| {
                        let terms = self.select(is_positive, yes, no);
                        self.reduce(O::LogSumExp, terms)
                    });
                    let (ahead, minus_one) = (self.binary(AtLeast, gains, losses), self.number(-1.0));
                    (self.binary(LogDiffExp, gains, losses), self.select(ahead, one, minus_one))
                }
            },
            (O::Gather, &[values, positions]) => {
                let (size, sign) = self.signed_log(values);
                let shape = self.shape(x);
                let gathered = self.node(O::Gather, &[size, positions], shape);
                if sign == one {
                    return Some((gathered, one));
                }
                let signs = self.spread(sign, self.shape(values));
                (gathered, self.node(O::Gather, &[signs, positions], shape))
            }
            (O::Concatenate, parts) => {
                let (sizes, signs): (Vec<Node>, Vec<Node>) = parts.iter().map(|&part| self.signed_log(part)).unzip();
                let sizes = self.concatenate(&sizes, self.shape(x));
                if signs.iter().all(|&sign| sign == one) {
                    return Some((sizes, one));
                }
                let signs: Vec<Node> =
                    signs.iter().zip(parts).map(|(&sign, &part)| self.spread(sign, self.shape(part))).collect();
                (sizes, self.concatenate(&signs, self.shape(x)))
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
        let ((size_a, sign_a), (size_b, mut sign_b)) = (self.signed_log(a), self.signed_log(b));
        let one = self.number(1.0);
        if binary == Subtract {
            sign_b = self.unary(Unary::Negate, sign_b);
        }
        let signs = self.binary(Multiply, sign_a, sign_b);
        let both_positive = sign_a == one && sign_b == one;
        Some(match binary {
            Multiply => (self.binary(Add, size_a, size_b), signs),
            Weigh => {
                let (is_zero, size) =
                    (self.with_number(Equal, size_a, f64::NEG_INFINITY), self.binary(Add, size_a, size_b));
                (self.select(is_zero, size_a, size), self.select(is_zero, one, signs))
            }
            Divide => (self.binary(Subtract, size_a, size_b), signs),
            Min | Max if both_positive => (self.binary(binary, size_a, size_b), one),
            Min | Max => {
                let is_first = self.compare(if binary == Min { Less } else { Greater }, a, b);
                (self.select(is_first, size_a, size_b), self.select(is_first, sign_a, sign_b))
            }
            Add if both_positive => (self.binary(LogAddExp, size_a, size_b), one),
            Add | Subtract => {
                let agree = self.with_number(Greater, signs, 0.0);
                let (together, apart) =
                    (self.binary(LogAddExp, size_a, size_b), self.binary(LogDiffExp, size_a, size_b));
                let first_is_larger = self.binary(AtLeast, size_a, size_b);
                (self.select(agree, together, apart), self.select(first_is_larger, sign_a, sign_b))
            }
            _ => return None,
        })
    }
}
