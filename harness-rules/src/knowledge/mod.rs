//! What must be known here: rules, decisions and instruction files, which of them bear on some
//! work, and what is wrong with them.

mod adr;
mod doctor;
mod instructions;
mod links;
mod markdown;
mod reach;
mod route;
mod rule;
mod words;

pub use adr::{Adr, AdrStatus, Comeback, NewAdr, Proposal, Rejected};
pub use doctor::{Ailment, Exam, Severity};
pub use instructions::{Disk, Instructions};
pub use reach::{Reach, Work};
pub use route::{Known, Piece, PieceKind, Query, Routed, Signal};
pub use rule::{
    Enforcement, Enforcer, Pattern, RULES_DIR, Rule, RuleBook, RuleFile, Until, Violation,
};
