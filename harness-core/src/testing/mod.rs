//! Stand-ins and checks for testing code that builds on Harness.

mod conformance;

pub use conformance::{check_store, sample_entry};
