//! Well-known caches: what tools leave in a worktree, and nobody wrote.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use super::names;

/// Names that are always caches, as ignore patterns. Folders end in a slash.
const NAMES: &[&str] = &[
    "*.egg-info/",
    ".DS_Store",
    ".coverage",
    ".dart_tool/",
    ".eggs/",
    ".eslintcache",
    ".gradle/",
    ".hypothesis/",
    ".ipynb_checkpoints/",
    ".kotlin/",
    ".mypy_cache/",
    ".nox/",
    ".nyc_output/",
    ".parcel-cache/",
    ".phpunit.cache/",
    ".phpunit.result.cache",
    ".pytest_cache/",
    ".pytype/",
    ".ruff_cache/",
    ".stylelintcache",
    ".tox/",
    ".turbo/",
    "Thumbs.db",
    "__pycache__/",
    "node_modules",
];

/// All that may be at the top of a virtual environment, besides hidden files.
const VIRTUALENV: &[&str] = &[
    "CACHEDIR.TAG",
    "Include",
    "Lib",
    "Scripts",
    "bin",
    "etc",
    "include",
    "lib",
    "lib64",
    "man",
    "pyvenv.cfg",
    "share",
    "src",
];

/// Finds the caches of one worktree.
pub struct Caches {
    root: PathBuf,
    /// Folders that were looked into, and whether each is a cache.
    folders: HashMap<String, bool>,
}

impl Caches {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), folders: HashMap::new() }
    }

    /// Ignore rules that keep git out of the caches that are known by name or are at the top.
    pub fn rules(&mut self) -> String {
        let mut rules = NAMES.join("\n") + "\n";
        for item in fs::read_dir(&self.root).into_iter().flatten().flatten() {
            let name = names::of(item.file_name().as_ref());
            if item.file_type().is_ok_and(|kind| kind.is_dir()) && self.has_cache_layout(&name) {
                rules += &format!("/{}/\n", super::ignores::literal(&name));
            }
        }
        rules
    }

    /// The cache that is or holds an untracked path. A folder's name ends in a slash.
    pub fn holding<'a>(&mut self, name: &'a str) -> Option<&'a str> {
        let mut end = 0;
        name.split_inclusive('/').find_map(|part| {
            end += part.len();
            let path = name[..end].trim_end_matches('/');
            let is_cache = is_named(part) || part.ends_with('/') && self.has_cache_layout(path);
            is_cache.then_some(path)
        })
    }

    fn has_cache_layout(&mut self, folder: &str) -> bool {
        if let Some(&known) = self.folders.get(folder) {
            return known;
        }
        let dir = names::join(&self.root, folder);
        let is_cache = is_virtualenv(&dir) || is_cargo_target(&dir);
        self.folders.insert(folder.into(), is_cache);
        is_cache
    }
}

fn is_named(part: &str) -> bool {
    NAMES.iter().any(|name| match name.strip_prefix('*') {
        Some(ending) => part.ends_with(ending),
        None => part == *name || part.strip_suffix('/') == Some(name),
    })
}

/// Whether a folder is laid out as a virtual environment. Its marker alone would hide any folder.
pub fn is_virtualenv(dir: &Path) -> bool {
    dir.join("pyvenv.cfg").is_file()
        && ["bin/python", "Scripts/python.exe"]
            .iter()
            .any(|p| dir.join(p).symlink_metadata().is_ok())
        && holds_only(dir, |name, _| VIRTUALENV.contains(&name))
}

fn is_cargo_target(dir: &Path) -> bool {
    dir.ends_with("target")
        && dir.with_file_name("Cargo.toml").is_file()
        && ["CACHEDIR.TAG", ".rustc_info.json"].iter().any(|marker| dir.join(marker).is_file())
        && holds_only(dir, |name, path| name == "CACHEDIR.TAG" || path.is_dir())
}

fn holds_only(dir: &Path, expected: impl Fn(&str, &Path) -> bool) -> bool {
    fs::read_dir(dir).into_iter().flatten().flatten().all(|item| {
        let name = item.file_name().to_string_lossy().into_owned();
        name.starts_with('.') || expected(&name, &item.path())
    })
}
