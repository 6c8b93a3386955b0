//! A value's place among the registers.

use std::ops::Range;

/// Where a value lives among the registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub start: usize,
    pub count: usize,
}

impl Slot {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.count
    }
}
