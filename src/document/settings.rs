//! The course settings in `mhreport.toml`.

use crate::error::{Error, Faults, Result};
use crate::files::Inputs;

/// The size of a printed page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paper {
    #[default]
    A4,
    Letter,
}

/// What heads the report, as plain text, and the paper it is printed on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub title: String,
    pub course: Option<String>,
    pub author: Option<String>,
    pub paper: Paper,
}

impl Default for Settings {
    fn default() -> Self {
        Self { title: "Metropolis-Hastings sampling".into(), course: None, author: None, paper: Paper::A4 }
    }
}

impl Settings {
    /// The project's settings, or the defaults if it has no `mhreport.toml`.
    pub fn read(inputs: &Inputs) -> Result<Self> {
        const KEYS: [&str; 4] = ["title", "course", "author", "paper"];
        let mut settings = Self::default();
        let Some(source) = inputs.source("mhreport.toml")? else { return Ok(settings) };
        let table = source.toml(|_, _, _| None)?;
        let mut faults = Faults::default();
        for (key, value) in &table {
            let name: &str = key.get_ref();
            if KEYS.contains(&name) {
                let outcome = settings.set(name, value.get_ref().as_str());
                faults.keep(outcome.map_err(|error| error.at(&source.place(value.span()))));
            } else {
                let error = Error::new(format!("unknown key `{name}`")).suggest(name, KEYS);
                faults.push(error.at(&source.place(key.span())));
            }
        }
        faults.finish().map(|()| settings)
    }

    fn set(&mut self, key: &str, text: Option<&str>) -> Result<()> {
        let text = text.ok_or_else(|| Error::new(format!("`{key}` must be text in quotes")))?.trim();
        let given = (!text.is_empty()).then(|| text.to_owned());
        match key {
            "title" => self.title = given.ok_or_else(|| Error::new("the title is empty"))?,
            "course" => self.course = given,
            "author" => self.author = given,
            _ => {
                self.paper = match text.to_lowercase().as_str() {
                    "a4" => Paper::A4,
                    "letter" | "us-letter" => Paper::Letter,
                    _ => return Err(Error::new(format!("unknown paper `{text}`")).hint(r#"write "a4" or "letter""#)),
                }
            }
        }
        Ok(())
    }

    /// The course and the author, whichever are set.
    pub(crate) fn byline(&self) -> impl Iterator<Item = &str> {
        [&self.course, &self.author].into_iter().filter_map(Option::as_deref)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Settings> {
        Settings::read(&Inputs { files: [("mhreport.toml".to_owned(), text.into())].into() })
    }

    #[test]
    fn keys_replace_the_defaults() {
        assert_eq!(Settings::read(&Inputs::default()).unwrap(), Settings::default());
        let settings = read("\u{feff}course = 'STAT 540'\r\npaper = 'Letter'\r\n").unwrap();
        assert_eq!(settings, Settings { course: Some("STAT 540".into()), paper: Paper::Letter, ..Settings::default() });
    }

    #[test]
    fn every_fault_is_reported_with_its_line() {
        let error = read("titel = 'a'\nauthor = 3\npaper = 'a5'\n").unwrap_err().to_string();
        for part in ["did you mean `title`?", "mhreport.toml:2:10", "unknown paper `a5`"] {
            assert!(error.contains(part), "{error}");
        }
    }
}
