//! A call's arguments → typed values, or a fault worded for a template's author.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tera::Kwargs;

use crate::error::{Error, Result, Source, nearest};
use crate::formula::Formula;
use crate::report::context::with_whole_numbers;

const CHOICES: [&str; 4] = ["run", "runs", "variable", "variables"];

pub fn arguments<T: DeserializeOwned>(kwargs: &Kwargs) -> Result<T> {
    let argument = |(key, value): (&tera::value::Key, &tera::Value)| match serde_json::to_value(value) {
        // Left out, these choose everything or the first, which is not what a filter that matched nothing asks for.
        Ok(json) if CHOICES.contains(&key.to_string().as_str()) && (value.is_none() || json == json!([])) => {
            let error = Error::new(format!("`{key}` is {}", if value.is_none() { "none" } else { "empty" }));
            Err(error.hint("put the call in an `{% if %}`, or leave the argument out for its default"))
        }
        Ok(json) if !value.is_undefined() => Ok((key.to_string(), with_whole_numbers(json))),
        _ => Err(Error::new(format!("the value given for `{key}` is not defined"))),
    };
    parse(kwargs.iter().map(argument).collect::<Result<Value>>()?, &[])
}

/// Reads arguments, and words serde's complaints for a template's author. The function also takes `others`.
pub fn parse<T: DeserializeOwned>(arguments: Value, others: &[&str]) -> Result<T> {
    serde_json::from_value(arguments).map_err(|error| {
        let message = error
            .to_string()
            .replace(" field ", " argument ")
            .replace("usize", "a whole number")
            .replace("f64", "a number");
        let mut quoted = message.split('`').skip(1).step_by(2);
        match quoted
            .next()
            .filter(|_| message.starts_with("unknown"))
            .map(|name| (name, nearest(name, quoted.chain(others.iter().copied()))))
        {
            Some((name, Some(meant))) => {
                Error::new(format!("unknown argument `{name}`")).hint(format!("did you mean `{meant}`?"))
            }
            _ => Error::new(&message),
        }
    })
}

/// A formula that is given as an argument.
pub fn parse_formula(text: &str) -> Result<Formula> {
    Formula::parse(text, &Source::new("", text).place(0..text.len()))
}

/// Declares a function's arguments and reads them into variables of the same names.
macro_rules! read_arguments {
    ($kwargs:ident => $($name:ident: $type:ty),*) => {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Arguments { $($name: $type),* }
        let Arguments { $($name),* } = $crate::report::arguments::arguments($kwargs)?;
    };
}
pub(super) use read_arguments;
