//! The kinds of figure. Each turns the chosen runs and variables into panels, a caption and alt text.

mod agreement;
mod axes;
mod catalogue;
mod chains;
mod contours;
mod distribution;
mod joint;
mod memory;
mod path;
mod running_mean;
mod selection;
mod subject;
mod sweep;
mod target;
mod trace;
mod wording;

pub use self::catalogue::plan;
use self::wording::{alt_text, shortest};
use crate::words::listed;
