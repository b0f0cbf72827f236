//! The pure engine of Harness.

mod error;
mod event;
pub mod evidence;
mod id;
mod keyword;
mod memory;
pub mod paths;
mod ports;
mod source;
mod summary;
pub mod testing;

pub use error::{Error, Problem, Result};
pub use event::*;
pub use id::{Digest, TaskId, TreeId, to_json};
pub use keyword::UnknownWord;
pub use memory::MemoryStore;
pub use paths::PathSet;
pub use ports::*;
pub use source::{Source, one_or_many};
pub use summary::{Summary, Track, Waiting, Writes};
