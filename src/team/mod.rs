//! Work among several people: signed gates, records that travel with git, and the check in CI.

mod approvers;
mod audit;
mod ci;
mod records;
mod sharing;

pub use ci::{CiOptions, CiReport};
