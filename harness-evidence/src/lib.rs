//! What really happened?

mod compare;
mod coverage;
mod git;
mod journal;
mod os;
mod process;
mod record;
mod report;
mod run;
mod schedule;
mod secrets;
mod signature;

pub use compare::Compare;
pub use coverage::Coverage;
pub use git::{Git, GitWorkspace, find_root, mirror};
pub use journal::{FileStore, ensure_state_dir};
pub use process::{Ending, Finished, Process, Stream};
pub use record::{Measured, RECORDS, Record};
pub use report::{merge_results, read_report, strip_root};
pub use run::ShellExecutor;
pub use schedule::{Progress, Schedule};
pub use secrets::{Redacting, Redactor, find_secrets};
pub use signature::{AllowedSigners, NAMESPACE, sign};
