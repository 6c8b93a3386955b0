//! The grammar: tokens → a tree, by recursive descent, with precedence climbing for the infix operators.

use super::advice::DECIMAL_POINT_HINT;
use super::callable::Function;
use super::lexer::{Token, tokenise};
use super::tree::{Argument, Formula, Operator, Precedence, Tree, TreeKind};
use crate::error::{Error, Place, Result, Span};

/// How deep brackets, calls, signs and powers may nest. It bounds the stack.
pub const MOST_NESTING: usize = 256;
/// Bounds the time and memory that one formula can take. Longer lists of numbers belong in a data file.
const MOST_TOKENS: usize = 100_000;

const OPERATORS: [(&str, Operator, Precedence); 13] = [
    ("or", Operator::Or, Precedence::Or),
    ("and", Operator::And, Precedence::And),
    ("<", Operator::Less, Precedence::Comparison),
    ("<=", Operator::AtMost, Precedence::Comparison),
    (">", Operator::Greater, Precedence::Comparison),
    (">=", Operator::AtLeast, Precedence::Comparison),
    ("==", Operator::Equal, Precedence::Comparison),
    ("!=", Operator::Unequal, Precedence::Comparison),
    ("+", Operator::Add, Precedence::Sum),
    ("-", Operator::Subtract, Precedence::Sum),
    ("*", Operator::Multiply, Precedence::Product),
    ("/", Operator::Divide, Precedence::Product),
    ("%", Operator::Remainder, Precedence::Product),
];

impl Formula {
    pub fn parse(text: &str, place: &Place) -> Result<Self> {
        let tokens = tokenise(text, place)?;
        if tokens.len() > MOST_TOKENS {
            let error = Error::new(format!("this formula has more than {MOST_TOKENS} parts"));
            return Err(error.at(place).hint("put long lists of numbers in a data file"));
        }
        let mut parser = Parser { text, place, tokens, position: 0, nesting: 0 };
        let tree = parser.expression(Precedence::Or)?;
        if *parser.peek() != Token::End {
            return Err(parser.unexpected("an operator"));
        }
        Ok(Self { text: text.into(), place: place.clone(), tree })
    }
}

struct Parser<'a> {
    text: &'a str,
    place: &'a Place,
    tokens: Vec<(Token, Span)>,
    position: usize,
    nesting: usize,
}

impl Parser<'_> {
    fn peek(&self) -> &Token {
        &self.tokens[self.position].0
    }

    /// From `start` to the end of the last token taken.
    fn span_from(&self, start: usize) -> Span {
        Span { start, end: self.tokens[self.position - 1].1.end }
    }

    fn span(&self) -> Span {
        self.tokens[self.position].1
    }

    fn tree_from(&self, start: usize, kind: TreeKind) -> Tree {
        Tree { kind, span: self.span_from(start) }
    }

    fn take(&mut self, symbol: &'static str) -> bool {
        let found = *self.peek() == Token::Symbol(symbol);
        self.position += usize::from(found);
        found
    }

    fn fault(&self, span: Span, message: impl Into<String>) -> Error {
        Error::new(message).at(&self.place.within(self.text, span))
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let (found, error) = (&self.text[self.span()], |message: String| self.fault(self.span(), message));
        let (before, before_text) = match self.position.checked_sub(1).map(|index| &self.tokens[index]) {
            Some((token, span)) => (token, &self.text[*span]),
            None => (&Token::End, ""),
        };
        let after_value = matches!(before, Token::Number(_) | Token::Name(_) | Token::Symbol(")" | "]"));
        let expected = error(format!("expected {wanted}, found `{found}`"));
        match self.peek() {
            Token::End if self.position == 0 => error("this formula is empty".into()),
            Token::End => error(format!("the formula ends where {wanted} should follow")),
            Token::Number(_) | Token::Name(_) | Token::Symbol("(") if after_value => {
                error(format!("an operator is missing before `{found}`")).hint(match (before_text, found) {
                    (_, "if") => "write `if(test, a, b)`".into(),
                    ("not", _) => "write `test == 0`".into(),
                    _ if self.text.starts_with("function") => "write only the function's body".into(),
                    _ if Function::parse(before_text).is_some() => {
                        format!("a function needs brackets: `{before_text}({found})`")
                    }
                    (")" | "]", _) | (_, "(") => "multiplication needs a star: `(a + b) * c`".into(),
                    _ => format!("multiplication needs a star: `{before_text} * {found}`"),
                })
            }
            Token::Symbol(")" | "]") if self.nesting == 0 => error("this bracket closes nothing".into()),
            Token::Symbol("=") => expected.hint("write only the right-hand side of an equation, and `==` to compare"),
            Token::Symbol(",") if matches!(before, Token::Number(_)) => expected.hint(DECIMAL_POINT_HINT),
            Token::Symbol(",") => expected.hint("an array takes square brackets: `[a, b]`"),
            _ => expected,
        }
    }

    fn operator(&self) -> Option<(Operator, Precedence)> {
        let spelling = match self.peek() {
            Token::Symbol(symbol) => symbol,
            Token::Name(name) => name.as_str(),
            Token::Number(_) | Token::End => return None,
        };
        OPERATORS.iter().find(|entry| entry.0 == spelling).map(|&(_, operator, precedence)| (operator, precedence))
    }

    /// An expression whose operators bind at least as strongly as `weakest`.
    fn expression(&mut self, weakest: Precedence) -> Result<Tree> {
        let start = self.span().start;
        let mut tree = self.signed()?;
        while let Some((_, precedence)) = self.operator().filter(|&(_, precedence)| precedence >= weakest) {
            let stronger =
                OPERATORS.iter().map(|entry| entry.2).find(|&other| other > precedence).unwrap_or(Precedence::Sign);
            let mut rest = Vec::new();
            while let Some((operator, _)) = self.operator().filter(|&(_, next)| next == precedence) {
                if precedence == Precedence::Comparison && !rest.is_empty() {
                    return Err(self
                        .fault(self.span(), "comparisons cannot be chained")
                        .hint("write `a < x and x < b`"));
                }
                self.position += 1;
                rest.push((operator, self.expression(stronger)?));
            }
            tree = self.tree_from(start, TreeKind::Chain(precedence, Box::new(tree), rest));
        }
        Ok(tree)
    }

    fn signed(&mut self) -> Result<Tree> {
        let start = self.span().start;
        self.nesting += 1;
        if self.nesting > MOST_NESTING {
            return Err(self.fault(self.span(), format!("this formula nests more than {MOST_NESTING} deep")));
        }
        let tree = if self.take("-") {
            let inner = self.signed()?;
            self.tree_from(start, TreeKind::Negate(Box::new(inner)))
        } else if self.take("+") {
            self.signed()?
        } else {
            let base = self.indexed()?;
            if self.take("^") {
                let exponent = self.signed()?;
                self.tree_from(start, TreeKind::Power(Box::new(base), Box::new(exponent)))
            } else {
                base
            }
        };
        self.nesting -= 1;
        Ok(tree)
    }

    fn indexed(&mut self) -> Result<Tree> {
        let start = self.span().start;
        let atom = self.atom()?;
        let mut indices = Vec::new();
        while self.take("[") {
            if *self.peek() == Token::Symbol("]") {
                return Err(self.unexpected("an index"));
            }
            indices.extend(self.list("]", |parser| parser.expression(Precedence::Or))?);
        }
        Ok(if indices.is_empty() { atom } else { self.tree_from(start, TreeKind::Index(Box::new(atom), indices)) })
    }

    fn atom(&mut self) -> Result<Tree> {
        let start = self.span().start;
        let token = self.peek().clone();
        if self.operator().is_some() || !matches!(token, Token::Number(_) | Token::Name(_) | Token::Symbol("(" | "[")) {
            return Err(self.unexpected("a value"));
        }
        self.position += 1;
        let kind = match token {
            Token::Number(value) => TreeKind::Number(value),
            Token::Name(name) if self.take("(") => TreeKind::Call(name, self.list(")", Self::argument)?),
            Token::Name(name) => TreeKind::Name(name),
            Token::Symbol("[") => TreeKind::Array(self.list("]", |parser| parser.expression(Precedence::Or))?),
            _ => {
                let inner = self.expression(Precedence::Or)?;
                self.close(")", Span { start, end: start + 1 })?;
                return Ok(inner);
            }
        };
        Ok(self.tree_from(start, kind))
    }

    fn argument(&mut self) -> Result<Argument> {
        let start = self.span().start;
        let mut name = None;
        if let [(Token::Name(given), _), (Token::Symbol("="), _), ..] = &self.tokens[self.position..] {
            name = Some(given.clone());
            self.position += 2;
        }
        let value = self.expression(Precedence::Or)?;
        Ok(Argument { name, value, span: self.span_from(start) })
    }

    /// Items between commas, up to `closer`. The opening bracket has just been read.
    fn list<T>(&mut self, closer: &'static str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let opener = self.tokens[self.position - 1].1;
        let mut items = Vec::new();
        while *self.peek() != Token::Symbol(closer) {
            items.push(item(self)?);
            if !self.take(",") {
                break;
            }
        }
        self.close(closer, opener)?;
        Ok(items)
    }

    fn close(&mut self, closer: &'static str, opener: Span) -> Result<()> {
        if self.take(closer) {
            Ok(())
        } else if *self.peek() == Token::End {
            Err(self.fault(opener, "this bracket is never closed").hint(format!("add `{closer}`")))
        } else {
            Err(self.unexpected(&format!("`{closer}`")))
        }
    }
}
