//! The traits through which the engine meets the world.

mod executor;
mod store;
mod workspace;

use chrono::{DateTime, Utc};
pub use executor::*;
pub use store::*;
use uuid::Uuid;
pub use workspace::*;

use crate::{
    TaskId,
    evidence::{Check, CheckRun},
};

/// Something that is happening to a task.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Activity<'a> {
    /// An entry was stored.
    Stored(&'a Entry),
    /// A check began: in the worktree or, with `true`, in a throw-away copy.
    CheckStarted(&'a Check, bool),
    /// A check ended, or its earlier result was reused.
    CheckFinished(&'a CheckRun, bool),
}

/// Follows tasks live, for a user interface. A closure is one.
pub trait Subscriber: Send + Sync {
    /// Called on the working thread, so it should return quickly.
    fn notice(&self, task: &TaskId, activity: Activity<'_>);
}

impl<F: Fn(&TaskId, Activity<'_>) + Send + Sync> Subscriber for F {
    fn notice(&self, task: &TaskId, activity: Activity<'_>) {
        self(task, activity);
    }
}

/// Gives the time, and ids.
pub trait Clock: Send + Sync {
    /// The time now.
    fn now(&self) -> DateTime<Utc>;

    /// An id that has never been given before.
    fn unique(&self) -> Uuid;
}
