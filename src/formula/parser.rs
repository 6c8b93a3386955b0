//! The grammar: tokens → a tree that remembers where each part was written.

use std::ops::Range;

use super::lexer::{Token, tokenise};
use super::operation::Binary;
use crate::error::{Error, Place, Result};

/// How deep brackets, calls, signs and powers may nest. It bounds the stack.
pub const MOST_NESTING: usize = 256;
const MOST_TOKENS: usize = 100_000;

/// Binding strengths, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

const OPERATORS: [(&str, Binary, Level); 13] = [
    ("or", Binary::Or, Level::Or),
    ("and", Binary::And, Level::And),
    ("<", Binary::Less, Level::Comparison),
    ("<=", Binary::AtMost, Level::Comparison),
    (">", Binary::Greater, Level::Comparison),
    (">=", Binary::AtLeast, Level::Comparison),
    ("==", Binary::Equal, Level::Comparison),
    ("!=", Binary::Unequal, Level::Comparison),
    ("+", Binary::Add, Level::Sum),
    ("-", Binary::Subtract, Level::Sum),
    ("*", Binary::Multiply, Level::Product),
    ("/", Binary::Divide, Level::Product),
    ("%", Binary::Remainder, Level::Product),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub kind: Kind,
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number(f64),
    Name(String),
    Negate(Box<Tree>),
    Power(Box<Tree>, Box<Tree>),
    /// Operators of one level, applied from the left. A list, so that a long sum is not a deep tree.
    Chain(Level, Box<Tree>, Vec<(Binary, Tree)>),
    Call(String, Vec<Argument>),
    Array(Vec<Tree>),
    Index(Box<Tree>, Vec<Tree>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Option<String>,
    pub value: Tree,
    pub span: Range<usize>,
}

impl Tree {
    /// Visits this tree and all its parts.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        let parts: Vec<&Self> = match &self.kind {
            Kind::Number(_) | Kind::Name(_) => Vec::new(),
            Kind::Negate(inner) => vec![inner],
            Kind::Power(base, exponent) => vec![base, exponent],
            Kind::Chain(_, first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, tree)| tree)).collect(),
            Kind::Call(_, arguments) => arguments.iter().map(|argument| &argument.value).collect(),
            Kind::Array(items) => items.iter().collect(),
            Kind::Index(array, indices) => [&**array].into_iter().chain(indices).collect(),
        };
        parts.into_iter().for_each(|part| part.walk(visit));
    }
}

/// A parsed formula and where it was written.
#[derive(Clone, Debug)]
pub struct Formula {
    pub text: String,
    pub place: Place,
    pub(super) tree: Tree,
}

impl Formula {
    pub fn parse(text: &str, place: &Place) -> Result<Self> {
        let tokens = tokenise(text, place)?;
        if tokens.len() > MOST_TOKENS {
            let error = Error::new(format!("this formula has more than {MOST_TOKENS} parts"));
            return Err(error.at(place).hint("put long lists of numbers in a data file"));
        }
        let mut parser = Parser { text, place, tokens, position: 0, nesting: 0 };
        let tree = parser.expression(Level::Or)?;
        if *parser.peek() != Token::End {
            return Err(parser.unexpected("an operator"));
        }
        Ok(Self { text: text.into(), place: place.clone(), tree })
    }

    /// A formula that is one number.
    pub fn number(value: f64, place: &Place) -> Self {
        Self { text: value.to_string(), place: place.clone(), tree: Tree { kind: Kind::Number(value), span: 0..0 } }
    }

    /// The array of `items`. Errors inside it point at the whole.
    pub fn array(items: Vec<Self>, place: &Place) -> Self {
        let texts: Vec<&str> = items.iter().map(|item| item.text.as_str()).collect();
        let text = format!("[{}]", texts.join(", "));
        let mut offset = 1;
        let trees = items.into_iter().map(|item| {
            let tree = shifted(item.tree, offset);
            offset += item.text.len() + 2;
            tree
        });
        let tree = Tree { kind: Kind::Array(trees.collect()), span: 0..0 };
        Self { text, place: place.clone(), tree }
    }

    /// The names that the formula mentions, other than functions'.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        self.tree.walk(&mut |tree| {
            if let Kind::Name(name) = &tree.kind {
                names.push(name.as_str());
            }
        });
        names
    }

    /// An error that underlines `span`, or the whole formula if that is empty.
    pub(super) fn fault(&self, span: &Range<usize>, message: impl Into<String>) -> Error {
        Error::new(message).at(&self.place_of(span))
    }

    pub(super) fn place_of(&self, span: &Range<usize>) -> Place {
        if span.is_empty() { self.place.clone() } else { self.place.within(&self.text, span.clone()) }
    }
}

/// `tree` with its spans moved `offset` bytes on.
fn shifted(tree: Tree, offset: usize) -> Tree {
    let shift = |span: Range<usize>| span.start + offset..span.end + offset;
    let boxed = |tree: Box<Tree>| Box::new(shifted(*tree, offset));
    let all = |trees: Vec<Tree>| trees.into_iter().map(|tree| shifted(tree, offset)).collect();
    let kind = match tree.kind {
        leaf @ (Kind::Number(_) | Kind::Name(_)) => leaf,
        Kind::Negate(inner) => Kind::Negate(boxed(inner)),
        Kind::Power(base, exponent) => Kind::Power(boxed(base), boxed(exponent)),
        Kind::Chain(level, first, rest) => {
            let rest = rest.into_iter().map(|(operator, tree)| (operator, shifted(tree, offset)));
            Kind::Chain(level, boxed(first), rest.collect())
        }
        Kind::Call(name, arguments) => {
            let moved =
                |Argument { name, value, span }| Argument { name, value: shifted(value, offset), span: shift(span) };
            Kind::Call(name, arguments.into_iter().map(moved).collect())
        }
        Kind::Array(items) => Kind::Array(all(items)),
        Kind::Index(array, indices) => Kind::Index(boxed(array), all(indices)),
    };
    Tree { kind, span: shift(tree.span) }
}

struct Parser<'a> {
    text: &'a str,
    place: &'a Place,
    tokens: Vec<(Token, Range<usize>)>,
    position: usize,
    nesting: usize,
}

impl Parser<'_> {
    fn peek(&self) -> &Token {
        &self.tokens[self.position].0
    }

    fn span(&self) -> Range<usize> {
        self.tokens[self.position].1.clone()
    }

    fn tree_from(&self, start: usize, kind: Kind) -> Tree {
        Tree { kind, span: start..self.tokens[self.position - 1].1.end }
    }

    fn take(&mut self, symbol: &'static str) -> bool {
        let found = *self.peek() == Token::Symbol(symbol);
        self.position += usize::from(found);
        found
    }

    fn fault(&self, span: Range<usize>, message: impl Into<String>) -> Error {
        Error::new(message).at(&self.place.within(self.text, span))
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let found = &self.text[self.span()];
        let error = match self.peek() {
            Token::End => self.fault(self.span(), format!("the formula ends where {wanted} should follow")),
            _ => self.fault(self.span(), format!("expected {wanted}, found `{found}`")),
        };
        let Some((before, span)) = self.position.checked_sub(1).map(|index| &self.tokens[index]) else { return error };
        let after_value = matches!(before, Token::Number(_) | Token::Name(_) | Token::Symbol(")" | "]"));
        match self.peek() {
            Token::Name(name) if name == "if" && after_value => error.hint("write `if(test, a, b)`"),
            Token::Number(_) | Token::Name(_) | Token::Symbol("(") if after_value => {
                error.hint(format!("multiplication needs a star: `{} * {found}`", &self.text[span.clone()]))
            }
            Token::Symbol("=") => error.hint("write only the right-hand side of an equation, and `==` to compare"),
            Token::Symbol(",") if matches!(before, Token::Number(_)) => error.hint("decimals take a point: `0.5`"),
            _ => error,
        }
    }

    fn operator(&self) -> Option<(Binary, Level)> {
        let spelling = match self.peek() {
            Token::Symbol(symbol) => symbol,
            Token::Name(name) => name.as_str(),
            Token::Number(_) | Token::End => return None,
        };
        OPERATORS.iter().find(|entry| entry.0 == spelling).map(|&(_, operator, level)| (operator, level))
    }

    /// An expression whose operators bind at least as strongly as `weakest`.
    fn expression(&mut self, weakest: Level) -> Result<Tree> {
        let start = self.span().start;
        let mut tree = self.signed()?;
        while let Some((_, level)) = self.operator().filter(|&(_, level)| level >= weakest) {
            let stronger = OPERATORS.iter().map(|entry| entry.2).find(|&other| other > level).unwrap_or(Level::Sign);
            let mut rest = Vec::new();
            while let Some((operator, _)) = self.operator().filter(|&(_, next)| next == level) {
                if level == Level::Comparison && !rest.is_empty() {
                    return Err(self
                        .fault(self.span(), "comparisons cannot be chained")
                        .hint("write `a < x and x < b`"));
                }
                self.position += 1;
                rest.push((operator, self.expression(stronger)?));
            }
            tree = self.tree_from(start, Kind::Chain(level, Box::new(tree), rest));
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
            self.tree_from(start, Kind::Negate(Box::new(inner)))
        } else if self.take("+") {
            self.signed()?
        } else {
            let base = self.indexed()?;
            if self.take("^") {
                let exponent = self.signed()?;
                self.tree_from(start, Kind::Power(Box::new(base), Box::new(exponent)))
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
            indices.extend(self.list("]", |parser| parser.expression(Level::Or))?);
        }
        Ok(if indices.is_empty() { atom } else { self.tree_from(start, Kind::Index(Box::new(atom), indices)) })
    }

    fn atom(&mut self) -> Result<Tree> {
        let start = self.span().start;
        let token = self.peek().clone();
        if self.operator().is_some() || !matches!(token, Token::Number(_) | Token::Name(_) | Token::Symbol("(" | "[")) {
            return Err(self.unexpected("a value"));
        }
        self.position += 1;
        let kind = match token {
            Token::Number(value) => Kind::Number(value),
            Token::Name(name) if self.take("(") => Kind::Call(name, self.list(")", Self::argument)?),
            Token::Name(name) => Kind::Name(name),
            Token::Symbol("[") => Kind::Array(self.list("]", |parser| parser.expression(Level::Or))?),
            _ => {
                let inner = self.expression(Level::Or)?;
                self.close(")", start..start + 1)?;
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
        let value = self.expression(Level::Or)?;
        Ok(Argument { name, value, span: start..self.tokens[self.position - 1].1.end })
    }

    /// Items between commas, up to `closer`. The opening bracket has just been read.
    fn list<T>(&mut self, closer: &'static str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let opener = self.tokens[self.position - 1].1.clone();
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

    fn close(&mut self, closer: &'static str, opener: Range<usize>) -> Result<()> {
        if self.take(closer) {
            Ok(())
        } else if *self.peek() == Token::End {
            Err(self.fault(opener, "this bracket is never closed").hint(format!("add `{closer}`")))
        } else {
            Err(self.unexpected(&format!("`{closer}`")))
        }
    }
}
