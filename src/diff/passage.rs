//! One statement about a change.

/// A statement about a change, and the lines that bear it out, the most telling first.
#[derive(Debug)]
pub struct Passage {
    pub heading: String,
    pub lines: Vec<String>,
    /// For a run, what its differences amount to.
    pub conclusion: Option<String>,
}

impl Passage {
    pub(super) fn remark(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), lines: Vec::new(), conclusion: None }
    }
}
