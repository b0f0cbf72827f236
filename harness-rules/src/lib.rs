//! What may be done here, and what must be known?

mod detect;
mod roles;
mod weakening;

pub use detect::{DetectedCheck, detect_checks};
pub use roles::{manifests_of, role_of};
pub use weakening::{Weakening, find_weakening, with_tests_of};
