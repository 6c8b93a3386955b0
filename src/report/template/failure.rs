//! Carries the faults of a function or a filter through tera, which keeps nothing of an error but one string.
//! The separators are characters that Unicode sets aside for a program's own use, so a message may have any punctuation.

use crate::error::{Error, Faults};

const BEFORE_HINT: char = '\u{fdd4}';
const END_OF_FAULT: char = '\u{fdd5}';

#[doc(hidden)]
impl From<Error> for tera::Error {
    fn from(error: Error) -> Self {
        let faults = error.messages().map(|(message, hint)| match hint {
            Some(hint) => format!("{message}{BEFORE_HINT}{hint}{END_OF_FAULT}"),
            None => format!("{message}{END_OF_FAULT}"),
        });
        Self::message(faults.collect::<String>())
    }
}

/// The faults in one of tera's messages, unless the message is tera's own.
pub fn unpacked(message: &str) -> Option<Error> {
    let mut faults = Faults::default();
    for fault in message.strip_suffix(END_OF_FAULT)?.split(END_OF_FAULT) {
        faults.push(match fault.split_once(BEFORE_HINT) {
            Some((message, hint)) => Error::new(message).hint(hint),
            None => Error::new(fault),
        });
    }
    faults.finish().err()
}

#[cfg(test)]
mod tests {
    use tera::{Context, ErrorKind, Kwargs, State, Tera, TeraResult, Value};

    use super::*;
    use crate::error::all;

    #[test]
    fn every_fault_comes_out_of_tera_with_its_own_hint() {
        let faults = [Error::new("one; or so"), Error::new("two").hint("mend; retry"), Error::new("three").hint("go")];
        let error = all(faults.map(Err::<(), _>)).unwrap_err();
        let (mut tera, thrown) = (Tera::new(), error.clone());
        tera.register_function("fail", move |_: Kwargs, _: &State| -> TeraResult<Value> { Err(thrown.clone().into()) });
        tera.add_raw_template("page", "{{ fail() }}").unwrap();
        let failure = tera.render("page", &Context::new()).unwrap_err();
        let ErrorKind::RenderingError(report) = failure.kind() else { panic!("{failure}") };
        assert_eq!(unpacked(report.message()), Some(error));
        assert_eq!(unpacked("a message of tera's; whole"), None);
    }
}
