//! The filters that write numbers and names.

use tera::{Kwargs, State, Tera, TeraResult, Value};

use super::arguments::arguments;
use super::lookup::UNAVAILABLE;
use super::tables::code;
use super::typeset::number_to_tex;
use crate::formula::Symbols;
use crate::numerals::{significant, to_place};

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Digits {
    digits: Option<u8>,
}

/// Tera with our filters, for a template whose names have these `symbols`.
pub fn tera(symbols: Symbols) -> Tera {
    let mut tera = Tera::new();
    register(&mut tera, symbols);
    tera
}

fn register(tera: &mut Tera, symbols: Symbols) {
    number_filter(tera, "fixed", 2, |x, digits| to_place(x, -digits));
    number_filter(tera, "percent", 1, |x, digits| to_place(100.0 * x, -digits) + "%");
    number_filter(tera, "number", 3, |x, digits| significant(x, digits.max(1)));
    number_filter(tera, "count", 0, |x, digits| to_place(x, -digits));
    tera.register_filter("code", |text: &str, _: Kwargs, _: &State| Value::safe_string(&code(text)));
    tera.register_filter("symbol", move |name: &str, _: Kwargs, _: &State| Value::safe_string(&symbols.tex(name)));
    tera.register_filter("tex", |value: &Value, _: Kwargs, _: &State| {
        let text = value.as_f64().map_or_else(|| value.to_string(), |x| significant(x, 7));
        Value::safe_string(&number_to_tex(&text))
    });
    tera.register_filter("group_by", group_by);
}

fn number_filter(tera: &mut Tera, name: &'static str, usual_digits: u8, write: fn(f64, i32) -> String) {
    const MOST_DIGITS: u8 = 15;
    tera.register_filter(name, move |value: &Value, kwargs: Kwargs, _: &State| -> TeraResult<Value> {
        let Digits { digits } = arguments(&kwargs)?;
        match (value.as_f64(), digits.unwrap_or(usual_digits)) {
            (_, digits) if digits > MOST_DIGITS => {
                Err(tera::Error::message(format!("`digits` can be at most {MOST_DIGITS}")))
            }
            (Some(x), digits) => Ok(Value::safe_string(&write(x, digits.into()))),
            (None, _) if value.is_none() => Ok(Value::safe_string(UNAVAILABLE)),
            (None, _) => Err(tera::Error::message(format!("`{name}` needs a number, not {}", value.name()))),
        }
    });
}

/// Tera's own gives the groups in a new order on every run.
fn group_by(items: &[Value], kwargs: Kwargs, _: &State) -> TeraResult<Value> {
    let attribute = kwargs.must_get::<&str>("attribute")?;
    let mut groups = indexmap::IndexMap::<String, Vec<Value>>::new();
    for item in items {
        let key = item
            .get_from_path(attribute)
            .ok_or_else(|| tera::Error::message(format!("an item has no `{attribute}`")))?;
        if !key.is_none() {
            groups.entry(key.to_string()).or_default().push(item.clone());
        }
    }
    Ok(groups.into_iter().map(|(key, group)| (key.into(), group.into())).collect::<tera::Map>().into())
}
