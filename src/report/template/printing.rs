//! The filters through which every value is printed, so that a case's text stays text in prose, maths and code.

use std::sync::Arc;

use tera::{Kwargs, State, Tera, TeraResult, Value};

use super::budget::Budget;
use crate::document::Mode;
use crate::numerals::significant;
use crate::report::lookup::UNAVAILABLE;
use crate::report::typeset::number_to_tex;

/// Tera prints none as nothing, which would leave a hole in a sentence.
pub const OR_UNAVAILABLE: &str = "or_unavailable";

pub fn filter_for(mode: Mode) -> &'static str {
    match mode {
        Mode::Prose => "in_prose",
        Mode::Maths => "in_maths",
        Mode::Code => "in_code",
    }
}

pub fn register(tera: &mut Tera, budget: &Arc<Budget>) {
    tera.register_filter(
        OR_UNAVAILABLE,
        |value: &Value, _: Kwargs, _: &State| {
            if value.is_none() { Value::safe_string(UNAVAILABLE) } else { value.clone() }
        },
    );
    for mode in [Mode::Prose, Mode::Maths, Mode::Code] {
        let budget = Arc::clone(budget);
        tera.register_filter(filter_for(mode), move |value: &Value, _: Kwargs, _: &State| -> TeraResult<Value> {
            // Tera would write 1e-7, whose e is a letter in a formula.
            let scientific =
                value.as_f64().filter(|_| mode == Mode::Maths && value.to_string().contains(['e', 'n', 'N']));
            if let Some(number) = scientific {
                return Ok(Value::safe_string(&number_to_tex(&significant(number, 15))));
            }
            let Some(text) = value.as_str() else { return Ok(value.clone()) };
            budget.spend(text.len())?;
            Ok(match mode {
                Mode::Maths if text.starts_with(UNAVAILABLE) => Value::safe_string(&number_to_tex(text)),
                Mode::Maths => Value::safe_string(&in_maths(text, value.is_safe())),
                // Only these could end the code. Whatever is not marked safe is escaped as prose.
                Mode::Code if !text.contains(['`', '\n']) && !text.contains("~~~") => Value::safe_string(text),
                Mode::Code | Mode::Prose => value.clone(),
            })
        });
    }
}

/// The text as TeX in which no sign ends the formula or hides the rest of its line. What a function wrote, or what is
/// marked `safe`, may have dollars and columns of its own.
fn in_maths(text: &str, is_safe: bool) -> String {
    let mut tex = String::new();
    let mut is_escaped = false;
    for (index, c) in text.char_indices() {
        let is_special = match c {
            '%' => !is_safe || text[..index].ends_with(|last: char| last.is_ascii_digit()),
            '$' | '#' => !is_safe,
            '&' => !is_safe && !text[index + 1..].starts_with(' '),
            _ => false,
        };
        tex.extend((is_special && !is_escaped).then_some('\\'));
        tex.push(if c.is_control() && !is_safe { ' ' } else { c });
        is_escaped = c == '\\' && !is_escaped;
    }
    tex
}
