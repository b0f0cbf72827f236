//! What really happened?

mod compare;
mod git;
mod journal;
mod os;
mod report;

pub use compare::Compare;
pub use git::{Git, GitWorkspace, find_root};
pub use journal::{FileStore, ensure_state_dir};
pub use report::{merge_results, read_report, strip_root};
