//! Tests against a real server: `.ci/postgres cargo test -p gated-harness-postgres -- --ignored`.

mod database;
mod queue;
mod store;
