//! The name of one element of an array, such as `x[2]`.

use std::fmt;

/// An array's name and an index: a position counted from 1, or a name as in `rate[group]`.
/// It prints with any index that prints, and parses with the index as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ElementName<'a, Index = &'a str> {
    pub array: &'a str,
    pub index: Index,
}

impl<'a> ElementName<'a> {
    /// `None` unless `name` has the form `array[index]`.
    pub fn parse(name: &'a str) -> Option<Self> {
        let (array, index) = name.strip_suffix(']')?.split_once('[')?;
        Some(Self { array, index })
    }

    /// The position counted from 1, if the index is a whole number.
    pub fn position(self) -> Option<usize> {
        self.index.parse().ok()
    }
}

impl<Index: fmt::Display> fmt::Display for ElementName<'_, Index> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}[{}]", self.array, self.index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_printed_name_parses_back() {
        let printed = ElementName { array: "θ", index: 12 }.to_string();
        assert_eq!(printed, "θ[12]");
        assert_eq!(ElementName::parse(&printed).map(|name| (name.array, name.position())), Some(("θ", Some(12))));
        assert_eq!(ElementName::parse("y[group]").map(|name| (name.index, name.position())), Some(("group", None)));
        assert_eq!(["x", "x[2", "x2]"].map(ElementName::parse), [None; 3]);
    }
}
