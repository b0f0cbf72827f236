//! What a command does, whatever words it does it with. Every path is absolute.

use std::rc::Rc;

use super::Rule;

#[derive(Clone, Debug)]
pub enum Effect {
    /// A program starts. One that `looks` is known to change nothing.
    Run {
        cwd: Rc<str>,
        argv: Vec<String>,
        looks: bool,
    },
    /// An MCP tool is called.
    Tool(String),
    /// A file's content reaches the agent, or leaves the machine.
    Read {
        path: String,
        may_be_link: bool,
    },
    Change(Change, String),
    /// What is at a path now has a copy elsewhere.
    Copied(String),
    /// Git keeps the uncommitted work below a path.
    Saved(Work, String),
    /// Saved work comes back into the worktree.
    Unsaved,
    /// Git throws away the uncommitted work that matches a path, but for these names.
    Discard {
        work: Work,
        path: String,
        except: Vec<String>,
    },
    /// Something on the closed list, with the reason.
    Listed(Rule, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// An edit tool's change.
    Tool,
    /// A change that builds on what is there: an append, or an edit in place.
    Edit,
    /// The path goes, and its content lives on under another.
    MoveAway,
    Overwrite,
    Delete,
}

impl Change {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Tool | Self::Edit => "writes",
            Self::MoveAway => "moves",
            Self::Overwrite => "overwrites",
            Self::Delete => "deletes",
        }
    }
}

/// A kind of content that no commit holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    Unstaged,
    Staged,
    Untracked,
    Ignored,
}
