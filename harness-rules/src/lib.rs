//! What may be done here, and what must be known?

mod claims;
mod date;
mod detect;
pub mod guard;
mod intake;
pub mod knowledge;
mod mistakes;
mod policy;
mod roles;
mod setup;
mod triage;
mod weakening;

pub use claims::{Claim, ClaimCase, ClaimKind, find_claims, subject_of};
pub use date::parse_date;
pub use detect::{DetectedCheck, detect_checks};
pub use intake::{Row, SheetDefaults, plain, read_contracts};
pub use mistakes::{
    Audit, AuditSchedule, MISTAKES_DIR, Mistake, MistakeCause, MistakeGroup, Remedy, Settled,
};
pub use policy::{
    Domain, POLICY_FILE, PROGRESS_FILE, Policy, PolicyFile, Protected, Quarantine, Risk,
};
pub use roles::{manifests_of, role_of};
pub use setup::is_setup;
pub use triage::{Signals, Tracks, new_dependencies};
pub use weakening::{Weakening, find_weakening, with_tests_of};
