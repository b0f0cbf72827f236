//! The files by which Harness and its hosts are set up in a repository.

use crate::Policy;

/// Whether a path is one that setting Harness up may create: its policy, a host's settings, or an
/// instruction file at the root.
pub fn is_setup(path: &str) -> bool {
    const FOLDERS: [&str; 6] =
        [".harness/", ".claude/", ".codex/", ".gemini/", ".cursor/", ".github/hooks/"];
    const FILES: [&str; 5] =
        ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".mcp.json", ".github/copilot-instructions.md"];
    Policy::is_file(path)
        || FILES.contains(&path)
        || FOLDERS.iter().any(|folder| path.starts_with(folder))
}
