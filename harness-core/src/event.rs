//! What happened to a task.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something that happened to a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// Someone recorded an observation.
    Noted {
        /// What they saw.
        text: String,
    },
}
