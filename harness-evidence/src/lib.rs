//! What really happened?

mod compare;
mod git;
mod journal;
mod os;
mod process;
mod report;
mod run;
mod schedule;
mod secrets;

pub use compare::Compare;
pub use git::{Git, GitWorkspace, find_root};
pub use journal::{FileStore, ensure_state_dir};
pub use process::{Ending, Finished, Process, Stream};
pub use report::{merge_results, read_report, strip_root};
pub use run::ShellExecutor;
pub use schedule::{Progress, Schedule};
pub use secrets::{Redacting, Redactor, find_secrets};
