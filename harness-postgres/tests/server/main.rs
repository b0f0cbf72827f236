//! Tests against a real server: `.ci/postgres cargo test -p gated-harness-postgres -- --ignored`.

mod database;
mod fleet;
mod queue;
mod store;
