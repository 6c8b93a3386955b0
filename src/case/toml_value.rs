//! TOML values that know their place, read as the types that a case needs.

use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::keys;
use crate::error::{self, Error, Place, Result, Source};
use crate::formula::{Compiler, Definitions, Formula, Shape};
use crate::numerals::count;

/// Mends minus signs pasted from typeset text, where TOML would refuse them. Those in strings stay.
pub fn with_plain_minus_signs(source: Arc<Source>) -> Arc<Source> {
    const TYPESET: [char; 2] = ['−', '–'];
    if !source.text.contains(TYPESET) {
        return source;
    }
    let refused: Vec<_> = DeTable::parse_recoverable(&source.text).1.iter().filter_map(toml::de::Error::span).collect();
    let mended = source.text.char_indices().map(|(index, character)| {
        let is_refused = || refused.iter().any(|span| (span.start..=span.end).contains(&index));
        if TYPESET.contains(&character) && is_refused() { '-' } else { character }
    });
    Source::new(&source.path, mended.collect::<String>())
}

/// The whole file as one table.
pub fn parse(source: &Arc<Source>) -> Result<Spanned<DeValue<'_>>> {
    Ok(Spanned::new(0..0, DeValue::Table(source.toml(syntax_hint)?)))
}

/// What to write in place of `found` in `line`, which TOML refuses with `message`.
fn syntax_hint(message: &str, found: &str, line: &str) -> Option<&'static str> {
    Some(match found.trim_start_matches(['-', '+']) {
        "" if line.trim_end().ends_with('=') => "give the key a value",
        _ if found.contains(['“', '”', '‘', '’']) => "TOML needs straight quotes: \"",
        "Inf" | "INF" | "Infinity" | "infinity" | "∞" | "np.inf" => "infinity is `inf`",
        _ if line.contains(|character: char| character.is_whitespace() && !character.is_ascii()) => {
            "this line has a special space, as pasted text may; type a plain one"
        }
        _ if line.starts_with("```") => "remove the Markdown fence around the file's text",
        _ if message.contains("unquoted key") => "put this name in quotes, as in `\"θ\" = 1`",
        _ if message.contains("escape") => {
            "formulas are not TeX, and paths take `/`; in 'single quotes' a backslash is plain"
        }
        _ if message.contains("duplicate") => "give each key once; every run starts with its own `[[run]]`",
        _ if message.contains("mantissa") || message.contains("fraction") => {
            "a point needs a digit on each side: `0.5`"
        }
        _ if message.contains("expected newline") => {
            "a line holds one key and value, and numbers have no commas: write `10_000`, or `0.5`"
        }
        text if text.starts_with('(') || text.starts_with("c(") => "a list takes square brackets, and a formula quotes",
        text if text.starts_with("10^") => "write `1e5` for 10⁵",
        _ if message.contains("must be quoted") => "put text and formulas in double quotes",
        _ => return None,
    })
}

#[derive(Clone)]
pub struct Value<'a> {
    source: &'a Arc<Source>,
    inner: &'a DeValue<'a>,
    pub key: &'a str,
    pub key_place: Place,
    pub place: Place,
}

impl<'a> Value<'a> {
    pub fn root(source: &'a Arc<Source>, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self {
            source,
            inner: value.get_ref(),
            key: "the case",
            key_place: source.place(0..0),
            place: source.place(0..0),
        }
    }

    pub fn fault(&self, message: impl Into<String>) -> Error {
        Error::new(message).at(&self.place)
    }

    fn mistyped(&self, wanted: &str) -> Error {
        let found = match self.inner {
            DeValue::String(_) => "text",
            DeValue::Integer(_) | DeValue::Float(_) => "a number",
            DeValue::Boolean(_) => "true or false",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        let error = self.fault(format!("`{}` must be {wanted}, not {found}", self.key));
        match (self.key, self.inner.as_str().map(str::parse::<f64>)) {
            (_, Some(Ok(_))) => error.hint("remove the quotes"),
            ("data", _) => error.hint("it names a CSV file; short arrays can go under [constants]"),
            ("integer", _) => error.hint("list the variables: `integer = [\"k\"]`"),
            ("size", _) => error.hint("name the variable: `size = { x = 10 }`"),
            _ => error,
        }
    }

    pub fn is_table(&self) -> bool {
        self.inner.is_table()
    }

    pub fn text(&self) -> Result<&'a str> {
        self.inner.as_str().ok_or_else(|| self.mistyped("text in quotes"))
    }

    /// One line of text that is not blank.
    pub fn line(&self) -> Result<String> {
        let line = self.text()?.split_whitespace().collect::<Vec<_>>().join(" ");
        if line.is_empty() || line.contains(char::is_control) {
            return Err(self.fault(format!("`{}` must be printable text, and not empty", self.key)));
        }
        Ok(line)
    }

    /// The meaning of one of a few words.
    pub fn word<T: Copy>(&self, words: &[(&str, T)]) -> Result<T> {
        let text = self.text()?;
        let unknown = || {
            self.fault(format!("`{}` cannot be \"{text}\"", self.key)).suggest(text, words.iter().map(|word| word.0))
        };
        words.iter().find(|word| word.0 == text).map(|word| word.1).ok_or_else(unknown)
    }

    fn integer(&self) -> Option<i128> {
        self.inner.as_integer().and_then(|integer| i128::from_str_radix(integer.as_str(), integer.radix()).ok())
    }

    pub fn number(&self) -> Result<f64> {
        let number = match self.inner {
            DeValue::Integer(_) => self.integer().map(|integer| integer as f64),
            DeValue::Float(float) => {
                float.as_str().parse().ok().filter(|number: &f64| number.is_finite() || float.as_str().ends_with("inf"))
            }
            _ => return Err(self.mistyped("a number")),
        };
        number.ok_or_else(|| self.fault(format!("`{}` must be a number between -1e308 and 1e308, or `inf`", self.key)))
    }

    /// A whole number from `least` to `most`, however it is written.
    pub fn whole(&self, least: u64, most: u64) -> Result<u64> {
        let number = self.number()?;
        let whole = self.integer().or((number.fract() == 0.0).then_some(number as i128));
        whole.and_then(|whole| u64::try_from(whole).ok()).filter(|whole| (least..=most).contains(whole)).ok_or_else(
            || {
                let most = if most == u64::MAX { "2⁶⁴ - 1".into() } else { count(most as usize) };
                self.fault(format!("`{}` must be a whole number from {least} to {most}", self.key))
            },
        )
    }

    pub fn count(&self, least: usize, most: usize) -> Result<usize> {
        self.whole(least as u64, most as u64).map(|whole| whole as usize)
    }

    /// A formula in quotes, a number, or a list of these.
    pub fn formula(&self) -> Result<Formula> {
        match self.inner {
            DeValue::String(text) => Formula::parse(text, &self.place),
            DeValue::Integer(_) | DeValue::Float(_) => Ok(Formula::number(self.number()?, &self.place)),
            DeValue::Array(_) => Ok(Formula::array(error::all(self.list()?.iter().map(Self::formula))?, &self.place)),
            _ => Err(self.mistyped("a number or a formula in quotes")),
        }
    }

    /// A list of numbers, any of which may be a formula of constants.
    pub fn constant_numbers(&self, definitions: &Definitions) -> Result<Vec<f64>> {
        match Compiler::new(definitions, Vec::new()).constant(&self.formula()?)? {
            (numbers, Shape::Vector(_)) if numbers.iter().all(|number| number.is_finite()) => Ok(numbers.to_vec()),
            _ => Err(self.fault(format!("`{}` must be a list of finite numbers", self.key))),
        }
    }

    pub fn list(&self) -> Result<Vec<Self>> {
        let items = self.inner.as_array().ok_or_else(|| self.mistyped("a list in square brackets"))?;
        Ok(items
            .iter()
            .map(|item| Self { inner: item.get_ref(), place: self.source.place(item.span()), ..self.clone() })
            .collect())
    }

    /// A list's items, or this value alone.
    pub fn one_or_more(&self) -> Vec<Self> {
        self.list().unwrap_or_else(|_| vec![self.clone()])
    }

    pub fn pair(&self) -> Result<[Self; 2]> {
        let ends = self.list().unwrap_or_default().try_into();
        ends.map_err(|_| self.fault(format!("`{}` needs two ends, as in `[0, inf]`", self.key)))
    }

    /// A table's values, in the file's order.
    pub fn entries(&self) -> Result<Vec<Self>> {
        let table = self.inner.as_table().ok_or_else(|| self.mistyped("a table"))?;
        let entry = |(key, value): (&'a Spanned<std::borrow::Cow<'a, str>>, &'a Spanned<DeValue<'a>>)| Self {
            source: self.source,
            inner: value.get_ref(),
            key: key.get_ref(),
            key_place: self.source.place(key.span()),
            place: self.source.place(value.span()),
        };
        Ok(table.iter().map(entry).collect())
    }

    /// A table with fixed keys. Any other key is added to `faults`.
    pub fn table(&self, keys: &[&str], faults: &mut error::Faults) -> Option<TomlTable<'a>> {
        let entries = faults.keep(self.entries())?;
        let mut misspelt = Vec::new();
        for entry in entries.iter().filter(|entry| !keys.contains(&entry.key)) {
            let error = Error::new(format!("unknown key `{}`", entry.key)).at(&entry.key_place);
            let meant = keys::meant(entry.key, keys);
            faults.push(match (meant, keys::home(entry.key)) {
                (Some(meant), _) => error.hint(format!("did you mean `{meant}`?")),
                (_, Some(home)) => error.hint(format!("it belongs {home}")),
                _ if entry.number().is_ok() && keys != keys::AXIS && keys != keys::DATA => {
                    error.hint(format!("a constant belongs under [constants]; the keys here are {}", keys.join(", ")))
                }
                _ => error.suggest(entry.key, keys),
            });
            misspelt.extend(meant.map(String::from));
        }
        Some(TomlTable { whole: self.clone(), entries, misspelt })
    }
}

pub struct TomlTable<'a> {
    pub whole: Value<'a>,
    entries: Vec<Value<'a>>,
    /// Keys that an unknown key was probably meant to be, and that need no second error.
    misspelt: Vec<String>,
}

impl<'a> TomlTable<'a> {
    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    /// Reads a key if it is there. A fault is kept, and reads as an absent key.
    pub fn optional<T>(
        &self,
        key: &str,
        faults: &mut error::Faults,
        read: impl FnOnce(&Value<'a>) -> Result<T>,
    ) -> Option<T> {
        faults.keep(read(self.get(key)?))
    }

    /// Reads a key that must be there; `example` shows it in use.
    pub fn required<T>(
        &self,
        key: &str,
        example: &str,
        faults: &mut error::Faults,
        read: impl FnOnce(&Value<'a>) -> Result<T>,
    ) -> Option<T> {
        if self.get(key).is_none() && !self.misspelt.iter().any(|meant| meant == key) {
            faults.push(self.whole.fault(format!("`{key}` is missing")).hint(format!("add, for example, `{example}`")));
        }
        self.optional(key, faults, read)
    }
}
