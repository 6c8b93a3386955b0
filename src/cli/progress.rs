//! A progress bar that shows only on a terminal, and only for work that takes over a second.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::build::Options;

/// Does `work` with options that carry the seed and the chosen cases, and that report to the bar.
pub fn with_progress<T>(seed: Option<u64>, cases: &[String], work: impl FnOnce(&Options) -> T) -> T {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("{bar:40} {percent:>3}%  {elapsed}").expect("the template is valid");
    let bar = ProgressBar::new(STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
    let progress = |done: f64| {
        if bar.elapsed() > Duration::from_secs(1) {
            bar.set_position((done * STEPS as f64) as u64);
        }
    };
    work(&Options { seed, cases, progress: &progress })
}
