//! The one error type: a list of faults, each with a message, a place and a hint.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use toml::de::DeTable;

/// A value, or every fault found on the way to it.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A stretch of a text, in bytes.
pub type Span = std::range::Range<usize>;

/// An input file's text, under the path by which its author knows it.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    pub path: String,
    pub text: String,
}

impl Source {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into() })
    }

    /// The place of a range of bytes, clipped to the text.
    pub fn place(self: &Arc<Self>, span: impl Into<Span>) -> Place {
        let span: Span = span.into();
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.ceil_char_boundary(span.end.clamp(start, self.text.len()));
        Place { source: Arc::clone(self), span: Span { start, end } }
    }

    /// The text as a TOML table. For a fault of syntax, `hint` is given TOML's message, the text that it refuses and
    /// the line of that.
    pub(crate) fn toml(self: &Arc<Self>, hint: fn(&str, &str, &str) -> Option<&'static str>) -> Result<DeTable<'_>> {
        DeTable::parse(&self.text).map(toml::Spanned::into_inner).map_err(|refusal| {
            let place = self.place(refusal.span().unwrap_or(0..0));
            let line = self.text.lines().nth(self.text[..place.span.start].matches('\n').count()).unwrap_or_default();
            let error = Error::new(refusal.message()).at(&place);
            match hint(refusal.message(), place.text(), line) {
                Some(hint) => error.hint(hint),
                None => error,
            }
        })
    }
}

/// A stretch of an input file.
#[derive(Clone, Debug)]
pub struct Place {
    source: Arc<Source>,
    span: Span,
}

impl Place {
    /// The text as it stands in the file.
    pub fn text(&self) -> &str {
        &self.source.text[self.span]
    }

    /// Narrows a quoted string's place to `part` of its `content`. Escapes shift the offsets, so a
    /// string that has them keeps its whole place.
    pub fn within(&self, content: &str, part: impl Into<Span>) -> Self {
        let part: Span = part.into();
        match self.text().find(content) {
            Some(offset) if !content.is_empty() => {
                let start = self.span.start + offset;
                self.source.place(start + part.start..start + part.end)
            }
            _ => self.clone(),
        }
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.span == other.span && self.source.path == other.source.path
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Fault {
    message: String,
    place: Option<Place>,
    hint: Option<String>,
}

/// One or more faults in the inputs, or an I/O failure. It prints as a compiler's errors do.
#[derive(Clone, PartialEq)]
pub struct Error(Vec<Fault>);

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self(vec![Fault { message: message.into(), place: None, hint: None }])
    }

    /// Gives a place to the faults that have none.
    #[must_use]
    pub fn at(mut self, place: &Place) -> Self {
        for fault in &mut self.0 {
            fault.place.get_or_insert_with(|| place.clone());
        }
        self
    }

    /// Gives a hint to the faults that have none.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        let hint = hint.into();
        for fault in &mut self.0 {
            fault.hint.get_or_insert_with(|| hint.clone());
        }
        self
    }

    /// Hints at the choice nearest to a misspelt `name`, or lists the choices if none is near.
    #[must_use]
    pub fn suggest<S: AsRef<str>>(self, name: &str, choices: impl IntoIterator<Item = S>) -> Self {
        const MOST_LISTED: usize = 30;
        let choices: Vec<S> = choices.into_iter().collect();
        match nearest(name, choices.iter().map(S::as_ref)) {
            Some(choice) => self.hint(format!("did you mean `{choice}`?")),
            None if choices.is_empty() || choices.len() > MOST_LISTED => self,
            None => {
                let quoted: Vec<String> = choices.iter().map(|choice| format!("`{}`", choice.as_ref())).collect();
                self.hint(format!("the choices are {}", quoted.join(", ")))
            }
        }
    }

    /// Puts `context` before each message.
    #[must_use]
    pub fn context(mut self, context: &str) -> Self {
        for fault in &mut self.0 {
            fault.message = format!("{context}: {}", fault.message);
        }
        self
    }

    /// Each fault's message and hint.
    pub(crate) fn messages(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.iter().map(|fault| (fault.message.as_str(), fault.hint.as_deref()))
    }

    /// The messages and hints without their places, for a caller that knows a better place.
    pub fn summary(&self) -> String {
        let lines = self.0.iter().map(|fault| match &fault.hint {
            Some(hint) => format!("{}; {hint}", fault.message),
            None => fault.message.clone(),
        });
        lines.collect::<Vec<_>>().join("\n")
    }
}

/// The choice that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_COMPARED: usize = 200;
    if name.len() > LONGEST_COMPARED {
        return None;
    }
    let lower = name.to_lowercase();
    // One letter is no misspelling of another.
    let allowed = name.chars().count().div_ceil(3).min(name.chars().count().saturating_sub(1));
    choices
        .into_iter()
        .map(|choice| (strsim::damerau_levenshtein(&lower, &choice.to_lowercase()), choice))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, choice)| choice)
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, fault) in self.0.iter().enumerate() {
            let mut group = Group::with_title(Level::ERROR.primary_title(&fault.message));
            if let Some(Place { source, span }) = &fault.place {
                let underline = AnnotationKind::Primary.span((*span).into());
                group = group.element(Snippet::source(&source.text).path(&source.path).annotation(underline));
            }
            if let Some(hint) = &fault.hint {
                group = group.element(Level::HELP.message(hint));
            }
            let gap = if index == 0 { "" } else { "\n\n" };
            write!(formatter, "{gap}{}", Renderer::plain().render(&[group]))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

/// Gathers faults so that one attempt reports them all.
#[derive(Default)]
pub struct Faults(Vec<Fault>);

impl Faults {
    /// Adds an error's faults, leaving out those already known.
    pub fn push(&mut self, error: Error) {
        // Nobody reads more, and each costs a pass over its file.
        const MOST_KEPT: usize = 500;
        for fault in error.0 {
            if self.0.len() < MOST_KEPT && !self.0.contains(&fault) {
                self.0.push(fault);
            }
        }
    }

    /// Keeps a result's faults, or passes its value on.
    pub fn keep<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails if any fault was gathered.
    pub fn finish(self) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { Err(Error(self.0)) }
    }
}

/// All the values, or all the faults.
pub fn all<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut faults = Faults::default();
    let values = results.into_iter().filter_map(|result| faults.keep(result)).collect();
    faults.finish().map(|()| values)
}

/// A number that may not exist or cannot be had; the error is the reason, as a clause in lower case.
pub type OrReason<T> = std::result::Result<T, String>;
