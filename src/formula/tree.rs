//! A formula as a tree that remembers where each part was written.

use super::operation::Binary;
use crate::error::{Error, Place, Span};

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

#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub kind: Kind,
    pub span: Span,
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
    pub span: Span,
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
    /// A formula that is one number.
    pub fn number(value: f64, place: &Place) -> Self {
        Self {
            text: value.to_string(),
            place: place.clone(),
            tree: Tree { kind: Kind::Number(value), span: Span::default() },
        }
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
        let tree = Tree { kind: Kind::Array(trees.collect()), span: Span::default() };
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

    /// The elements that the formula names by a number or a name, such as `y[2]` and `rate[group]`.
    pub fn elements(&self) -> Vec<String> {
        let mut elements = Vec::new();
        self.tree.walk(&mut |tree| {
            if let Kind::Index(array, indices) = &tree.kind
                && let (Kind::Name(array), [index]) = (&array.kind, &indices[..])
            {
                elements.extend(match &index.kind {
                    Kind::Name(name) => Some(format!("{array}[{name}]")),
                    Kind::Number(number) => Some(format!("{array}[{number}]")),
                    _ => None,
                });
            }
        });
        elements
    }

    /// An error that underlines `span`, or the whole formula if that is empty.
    pub(super) fn fault(&self, span: Span, message: impl Into<String>) -> Error {
        Error::new(message).at(&self.place_of(span))
    }

    pub(super) fn place_of(&self, span: Span) -> Place {
        if span.is_empty() { self.place.clone() } else { self.place.within(&self.text, span) }
    }
}

/// `tree` with its spans moved `offset` bytes on.
fn shifted(tree: Tree, offset: usize) -> Tree {
    let shift = |span: Span| Span { start: span.start + offset, end: span.end + offset };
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
