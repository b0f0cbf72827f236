//! Shows checks as they run: a line for each result and, at a terminal, a spinner.

use std::{
    collections::BTreeSet,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use harness::{Activity, Subscriber, TaskId, evidence::Outcome, printable};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::{BAD, DIM, GOOD, PLAIN, Text};

#[derive(Default)]
pub struct Progress(Mutex<Running>);

#[derive(Default)]
struct Running {
    names: BTreeSet<String>,
    spinner: Option<ProgressBar>,
}

impl Subscriber for Progress {
    fn notice(&self, _: &TaskId, activity: Activity<'_>) {
        let running = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let label =
            |name: &str, in_copy| format!("{name}{}", if in_copy { " (in a copy)" } else { "" });
        let mut text = Text::default();
        match activity {
            Activity::CheckStarted(check, in_copy) => {
                running.names.insert(label(&check.name, in_copy));
            }
            Activity::CheckFinished(run, in_copy) => {
                let label = label(&run.name, in_copy);
                running.names.remove(&label);
                let (style, symbol) = match run.outcome {
                    _ if in_copy => (DIM, "· "),
                    Outcome::Passed => (GOOD, "✓ "),
                    _ => (BAD, "✗ "),
                };
                let millis: u64 =
                    run.attempts.iter().filter(|_| !run.reused).map(|attempt| attempt.millis).sum();
                text.add(style, symbol).add(PLAIN, format!("{label}: {run}"));
                text.line(DIM, format!(" {:.1}s", millis as f64 / 1000.0));
            }
            _ => return,
        }
        if running.names.is_empty() {
            running.spinner.take().inspect(|spinner| spinner.finish_and_clear());
            return text.eprint();
        }
        let spinner = running.spinner.get_or_insert_with(spinner);
        spinner.set_message(printable(&Vec::from_iter(running.names.iter().cloned()).join(", ")));
        spinner.suspend(|| text.eprint());
    }
}

fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
    let spinner = ProgressBar::new_spinner()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}
