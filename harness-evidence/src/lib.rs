//! What really happened?

mod compare;
mod report;

pub use compare::Compare;
pub use report::{merge_results, read_report, strip_root};
