//! The traits through which the engine meets the world.

mod executor;
mod store;
mod workspace;

use chrono::{DateTime, Utc};
pub use executor::*;
pub use store::*;
use uuid::Uuid;
pub use workspace::*;

/// Gives the time, and ids.
pub trait Clock: Send + Sync {
    /// The time now.
    fn now(&self) -> DateTime<Utc>;

    /// An id that has never been given before.
    fn unique(&self) -> Uuid;
}
