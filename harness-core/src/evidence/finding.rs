//! Things noticed in a diff.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something noticed in the task's diff, such as a weakened test or a secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// A stable code for its kind, such as `test-removed`.
    pub code: String,
    /// The file.
    pub path: String,
    /// The line in the file as it is now, from 1.
    pub line: Option<usize>,
    /// What was noticed.
    pub message: String,
    /// With a remedy, it is refused at `verify` unless waived. Without one, it is shown at G1.
    pub remedy: Option<String>,
}
