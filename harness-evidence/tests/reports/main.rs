//! Reading reports, and comparing them.

mod cargo;
mod compare;
mod corpus;
mod formats;

use harness_core::evidence::Results;

fn read(text: &str) -> Results {
    harness_evidence::read_report("report", text.as_bytes()).unwrap()
}

/// Each case as `status id`.
fn listed(results: &Results) -> Vec<String> {
    results.cases.iter().map(|case| format!("{} {}", case.status, case.id)).collect()
}
