//! Keeping secrets out of what is stored, and out of the diff.

mod added;
mod redact;
mod shapes;
mod variables;

pub use added::find_secrets;
pub use redact::{Redacting, Redactor};
pub(crate) use variables::is_secret_name;
