//! Keeps Harness's journals and evidence in PostgreSQL, as a queue for runners on several machines.
//!
//! [`PostgresStore`] is a [`Store`](harness_core::Store). A runner [claims](PostgresStore::claim)
//! a task that waits on the agent, and works through its [`Lease`]:
//!
//! ```no_run
//! use std::time::Duration;
//!
//! use harness::{Brief, Harness, Reply};
//! use harness_postgres::PostgresStore;
//!
//! let queue = PostgresStore::connect("postgres://runner@db.example.com/harness")?;
//! while let Some(lease) = queue.claim("runner-1", Duration::from_secs(30))? {
//!     let worktree = format!("/srv/worktrees/{}", lease.task());
//!     let harness = Harness::builder(worktree)?.store(lease.store()).cancel(lease.lost()).build();
//!     harness.runner(|_: &Brief| Ok(Reply::blocked("no model yet"))).drive(lease.task())?;
//! }
//! # Ok::<(), harness::Error>(())
//! ```
//!
//! The database holds no worktree. Giving each task's files to whoever claims it, on a shared
//! volume or through a branch, is left to the caller.

mod lease;
mod server;
mod store;

pub use lease::Lease;
pub use store::PostgresStore;
