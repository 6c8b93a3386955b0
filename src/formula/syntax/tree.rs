//! A formula as a tree that remembers where each part was written.

use super::element_name::ElementName;
use crate::error::{Error, Place, Span};

/// An operator that stands between its operands. A power is apart, since it groups from the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// How strongly an operator binds, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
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
    pub kind: TreeKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TreeKind {
    Number(f64),
    Name(String),
    Negate(Box<Tree>),
    Power(Box<Tree>, Box<Tree>),
    /// Operators of one precedence, applied from the left. A list, so that a long sum is not a deep tree.
    Chain(Precedence, Box<Tree>, Vec<(Operator, Tree)>),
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
            TreeKind::Number(_) | TreeKind::Name(_) => Vec::new(),
            TreeKind::Negate(inner) => vec![inner],
            TreeKind::Power(base, exponent) => vec![base, exponent],
            TreeKind::Chain(_, first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|(_, tree)| tree)).collect()
            }
            TreeKind::Call(_, arguments) => arguments.iter().map(|argument| &argument.value).collect(),
            TreeKind::Array(items) => items.iter().collect(),
            TreeKind::Index(array, indices) => [&**array].into_iter().chain(indices).collect(),
        };
        parts.into_iter().for_each(|part| part.walk(visit));
    }
}

/// A parsed formula and where it was written.
#[derive(Clone, Debug)]
pub struct Formula {
    pub text: String,
    pub place: Place,
    pub(in crate::formula) tree: Tree,
}

impl Formula {
    /// A formula that is one number.
    pub fn number(value: f64, place: &Place) -> Self {
        Self {
            text: value.to_string(),
            place: place.clone(),
            tree: Tree { kind: TreeKind::Number(value), span: Span::default() },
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
        let tree = Tree { kind: TreeKind::Array(trees.collect()), span: Span::default() };
        Self { text, place: place.clone(), tree }
    }

    /// The names that the formula mentions, other than functions'.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        self.tree.walk(&mut |tree| {
            if let TreeKind::Name(name) = &tree.kind {
                names.push(name.as_str());
            }
        });
        names
    }

    /// The elements that the formula names by a number or a name, such as `y[2]` and `rate[group]`.
    pub fn elements(&self) -> Vec<String> {
        let mut elements = Vec::new();
        self.tree.walk(&mut |tree| {
            if let TreeKind::Index(array, indices) = &tree.kind
                && let (TreeKind::Name(array), [index]) = (&array.kind, &indices[..])
            {
                elements.extend(match &index.kind {
                    TreeKind::Name(name) => Some(ElementName { array, index: name }.to_string()),
                    TreeKind::Number(number) => Some(ElementName { array, index: number }.to_string()),
                    _ => None,
                });
            }
        });
        elements
    }

    /// An error that underlines `span`, or the whole formula if that is empty.
    pub(in crate::formula) fn fault(&self, span: Span, message: impl Into<String>) -> Error {
        Error::new(message).at(&self.place_of(span))
    }

    pub(in crate::formula) fn place_of(&self, span: Span) -> Place {
        if span.is_empty() { self.place.clone() } else { self.place.within(&self.text, span) }
    }
}

/// `tree` with its spans moved `offset` bytes on.
fn shifted(tree: Tree, offset: usize) -> Tree {
    let shift = |span: Span| Span { start: span.start + offset, end: span.end + offset };
    let boxed = |tree: Box<Tree>| Box::new(shifted(*tree, offset));
    let all = |trees: Vec<Tree>| trees.into_iter().map(|tree| shifted(tree, offset)).collect();
    let kind = match tree.kind {
        leaf @ (TreeKind::Number(_) | TreeKind::Name(_)) => leaf,
        TreeKind::Negate(inner) => TreeKind::Negate(boxed(inner)),
        TreeKind::Power(base, exponent) => TreeKind::Power(boxed(base), boxed(exponent)),
        TreeKind::Chain(precedence, first, rest) => {
            let rest = rest.into_iter().map(|(operator, tree)| (operator, shifted(tree, offset)));
            TreeKind::Chain(precedence, boxed(first), rest.collect())
        }
        TreeKind::Call(name, arguments) => {
            let moved =
                |Argument { name, value, span }| Argument { name, value: shifted(value, offset), span: shift(span) };
            TreeKind::Call(name, arguments.into_iter().map(moved).collect())
        }
        TreeKind::Array(items) => TreeKind::Array(all(items)),
        TreeKind::Index(array, indices) => TreeKind::Index(boxed(array), all(indices)),
    };
    Tree { kind, span: shift(tree.span) }
}
