//! A limit on the work of one rendering, since tera has none. It counts rather than times, so that every machine
//! refuses the same templates. Its unit is the work of running one character of a template.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tera::{Kwargs, State, Tera, TeraResult, Value};

/// About a second of work.
const MOST_WORK: usize = 100_000_000;

/// What a turn of a loop costs besides its body.
const TURN: usize = 30;

/// Copying a text is this much quicker than running it.
const CHARACTERS_COPIED_IN_A_UNIT: usize = 4;

/// Charges for a turn through `length` characters for each item of its value, at the site `at`. With no `length`,
/// each item is compared with every other.
pub const REPEATED: &str = "repeated";

/// Charges for making its value.
pub const MADE: &str = "made";

#[derive(Default)]
pub struct Budget {
    spent: AtomicUsize,
    latest_site: AtomicUsize,
}

impl Budget {
    pub fn spend(&self, work: usize) -> TeraResult<()> {
        let spent = self.spent.load(Relaxed).saturating_add(work);
        self.spent.store(spent, Relaxed);
        if spent > MOST_WORK { Err(tera::Error::message("too much work")) } else { Ok(()) }
    }

    pub fn refill(&self) {
        self.spent.store(0, Relaxed);
    }

    /// If the budget is spent, the site of the loop that began last.
    pub fn overrun(&self) -> Option<usize> {
        (self.spent.load(Relaxed) > MOST_WORK).then(|| self.latest_site.load(Relaxed))
    }

    pub fn register(self: &Arc<Self>, tera: &mut Tera) {
        let budget = Arc::clone(self);
        tera.register_filter(REPEATED, move |items: &Value, kwargs: Kwargs, _: &State| -> TeraResult<Value> {
            budget.latest_site.store(kwargs.must_get("at")?, Relaxed);
            let count = items.len().unwrap_or(1);
            let turn = TURN.saturating_add(kwargs.get("length")?.unwrap_or(count));
            budget.spend(count.saturating_mul(turn)).map(|()| items.clone())
        });
        let budget = Arc::clone(self);
        tera.register_filter(MADE, move |value: &Value, _: Kwargs, _: &State| -> TeraResult<Value> {
            let size = value.as_str().map_or(value.len().unwrap_or(0), |text| text.len() / CHARACTERS_COPIED_IN_A_UNIT);
            budget.spend(size).map(|()| value.clone())
        });
    }
}
