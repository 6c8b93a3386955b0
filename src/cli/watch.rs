//! `mhreport watch`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::progress::with_progress;
use super::shell::{say, warn};
use super::watch_server::{Pages, Preview};
use crate::build::{Cache, rebuild};
use crate::document::Audience;
use crate::error::{Error, Result};
use crate::files::Inputs;
use crate::handout::Handout;
use crate::project::{self, INPUT_ROOTS};

/// One save can be several events, such as a write and two renames. They are over after this much quiet.
const QUIET: Duration = Duration::from_millis(25);

/// Show the report in a browser, and rebuild it on every save
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mhreport watch course\n  mhreport watch --port 0")]
pub struct Arguments {
    /// The project: a folder with cases/ in it
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The port on 127.0.0.1; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 8000)]
    port: u16,
}

impl Arguments {
    pub fn run(self, seed: Option<u64>) -> Result<ExitCode> {
        if !self.dir.join("cases").is_dir() {
            project::load(&self.dir)?;
        }
        let (sender, changes) = channel();
        let mut watcher = watcher(&self.dir, sender)?;
        let preview = Preview::serve(self.port)?;
        say(format!("Preview at http://{0}/ and the student edition at http://{0}/student", preview.address));
        let mut cache = Cache::default();
        let mut shown = None;
        loop {
            // These folders may have been made or replaced since the last round, or may be gone.
            for root in INPUT_ROOTS.iter().map(|root| self.dir.join(root)).filter(|root| root.is_dir()) {
                _ = watcher.watch(&root, RecursiveMode::Recursive);
            }
            let started = Instant::now();
            let inputs = project::load(&self.dir);
            if shown.as_ref() != Some(&inputs) {
                let pages = inputs.as_ref().map_err(Error::clone).and_then(|inputs| pages(inputs, seed, &mut cache));
                let report = pages.as_ref().map(|_| started.elapsed().as_secs_f64()).map_err(Error::clone);
                preview.show(pages);
                report.map_or_else(warn, |seconds| say(format!("Built in {seconds:.2} s.")));
                shown = Some(inputs);
            }
            changes.recv().map_err(|_| Error::new("the file watcher stopped"))?;
            let deadline = Instant::now() + 10 * QUIET;
            while changes.recv_timeout(QUIET).is_ok() && Instant::now() < deadline {}
        }
    }
}

/// Watches folders rather than files, because many editors save by renaming a new file over the old.
fn watcher(project: &Path, changes: Sender<()>) -> Result<RecommendedWatcher> {
    let failure = |error| Error::new(format!("cannot watch `{}`: {error}", project.display()));
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        // Loading the inputs is itself an access, and a log in the project's folder is no input.
        let is_input = |path: &PathBuf| path.iter().any(|part| INPUT_ROOTS.iter().any(|root| part == *root));
        let is_noise =
            |event: Event| event.kind.is_access() || !(event.need_rescan() || event.paths.iter().any(is_input));
        if !event.is_ok_and(is_noise) {
            _ = changes.send(());
        }
    })
    .map_err(failure)?;
    watcher.watch(project, RecursiveMode::NonRecursive).map_err(failure)?;
    Ok(watcher)
}

fn pages(inputs: &Inputs, seed: Option<u64>, cache: &mut Cache) -> Result<Pages> {
    let report = with_progress(seed, &[], |options| rebuild(inputs, options, cache))?;
    let handout = Handout::new(&report.document, &report.files, inputs, seed)?;
    Ok(Pages { solutions: handout.html(Audience::Solutions), student: handout.html(Audience::Student) })
}
