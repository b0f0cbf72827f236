//! The instruction files that teams already have, with their imports.

use std::{
    collections::{HashSet, VecDeque},
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use harness_core::{Error, PathSet, Problem, Result, Source};
use serde::{Deserialize, Serialize};

use super::{
    links::{decoded, folder_of, joined},
    markdown::{Block, Document, members},
    words::is_among,
};

/// How many imports deep hosts go.
pub(super) const MOST_HOPS: usize = 4;

/// A repository's files on disk. Nothing outside it is read, wherever a link may point.
#[derive(Clone, Debug)]
pub struct Disk {
    root: PathBuf,
}

impl Disk {
    /// The files below `root`.
    pub fn new(root: &Path) -> Self {
        Self { root: root.canonicalize().unwrap_or_else(|_| root.into()) }
    }

    /// Where a path is.
    pub fn at(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// The path that a path comes to when links are followed, if that is there and inside.
    pub fn real(&self, path: &str) -> Option<String> {
        let place = Some(self.at(path)).filter(|place| place.exists())?.canonicalize().ok()?;
        let parts: Option<Vec<&str>> =
            place.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str()).collect();
        Some(parts?.join("/"))
    }

    /// A path on this machine as a path from `root`, if it is below it. It need not exist yet.
    pub fn inside(root: &Path, whole: &Path) -> Option<String> {
        let real = || {
            whole.ancestors().find_map(|known| {
                Some(known.canonicalize().ok()?.join(whole.strip_prefix(known).ok()?))
            })
        };
        let below = |path: &Path| joined("", path.strip_prefix(root).ok()?.to_str()?);
        below(whole).or_else(|| below(&real()?))
    }

    /// A file's text.
    pub fn read(&self, path: &str) -> Result<Source> {
        let real = self.real(path).map(|real| self.at(&real)).filter(|real| real.is_file());
        let elsewhere = || {
            Problem::new("it is no file of this repository", "mend the link, or remove it")
                .at(path, None)
        };
        let (real, mut bytes) = (real.ok_or_else(elsewhere)?, Vec::new());
        File::open(real)
            .and_then(|file| file.take(Source::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::io("read", path, cause))?;
        Source::decode(path, &bytes)
    }

    /// What a folder holds, by name. One that is not there holds nothing.
    pub fn list(&self, folder: &str) -> Vec<(String, fs::DirEntry)> {
        let entries = fs::read_dir(self.at(folder)).into_iter().flatten().flatten();
        let mut named: Vec<_> = entries
            .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry)))
            .collect();
        named.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        named
    }
}

/// One instruction file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Instructions {
    /// The file.
    pub path: String,
    /// The folder that it speaks for, with its closing slash.
    pub home: String,
    /// Its text, without front matter.
    pub text: String,
    /// The paths for which it is loaded. With none, it is read only on request.
    pub paths: PathSet,
    /// What it is about, if it says.
    pub description: Option<String>,
}

impl Instructions {
    /// The files that hosts load for a whole folder, relative to it.
    pub const FILES: [&str; 8] = [
        "AGENTS.override.md",
        "AGENTS.md",
        "CLAUDE.md",
        ".claude/CLAUDE.md",
        "CLAUDE.local.md",
        "GEMINI.md",
        ".github/copilot-instructions.md",
        ".cursorrules",
    ];

    /// The folders of files that each say where they apply.
    pub const FOLDERS: [&str; 4] =
        [".claude/rules/", ".cursor/rules/", ".agents/rules/", ".github/instructions/"];

    /// If a path is an instruction file's, the folder that it speaks for. Those of skills, fixtures
    /// and other people's packages instruct no one here.
    pub fn home_of(path: &str) -> Option<&str> {
        let name = &path[folder_of(path).len()..];
        let is_rule = (name.ends_with(".md") || name.ends_with(".mdc"))
            && !name.eq_ignore_ascii_case("readme.md");
        let of_folder = Self::FOLDERS
            .iter()
            .filter(|_| is_rule)
            .filter_map(|folder| Some(&path[..path.find(folder)?]));
        let homes = of_folder.chain(Self::FILES.iter().filter_map(|file| path.strip_suffix(file)));
        let is_data = |folder| {
            is_among(
                folder,
                "fixtures __fixtures__ testdata node_modules vendor third_party skills templates",
            )
        };
        homes
            .filter(|home| home.is_empty() || home.ends_with('/'))
            .min_by_key(|home| home.len())
            .filter(|home| !home.split('/').any(is_data))
    }

    /// Reads a file that speaks for the folder `home`.
    pub fn parse(source: &Source, home: &str) -> Self {
        let document = Document::parse(&source.text);
        let is_on = |key| {
            document
                .field(&[key])
                .is_some_and(|values| values.iter().any(|value| value.eq_ignore_ascii_case("true")))
        };
        let mut globs =
            document.field(&["paths", "globs", "applyto"]).map(members).unwrap_or_default();
        globs.retain(|glob| !glob.starts_with('!'));
        let is_on_request =
            source.name.ends_with(".mdc") || source.name.ends_with(".instructions.md");
        if is_on("alwaysapply") || (globs.is_empty() && !is_on_request) {
            globs = vec!["**".into()];
        }
        // As in ignore files, a pattern with no folder matches at any depth.
        let anchored = globs.iter().map(|glob| {
            if glob.contains('/') || glob == "**" {
                format!("{home}{glob}")
            } else {
                format!("{home}**/{glob}")
            }
        });
        Self {
            path: source.name.clone(),
            home: home.into(),
            text: document.body.trim().into(),
            paths: PathSet::new(
                anchored.filter(|glob| PathSet::new([glob]).problems("").is_empty()),
            ),
            description: document
                .field(&["description"])
                .map(|lines| lines.join(" "))
                .filter(|text| !text.is_empty()),
        }
    }

    /// The files of these folders, nearest (last) folder first, each followed by its imports. A file
    /// comes once, however many links, imports and copies lead to it.
    pub fn along<'a>(
        disk: &Disk,
        folders: impl DoubleEndedIterator<Item = &'a String>,
        problems: &mut Vec<Problem>,
    ) -> Vec<Self> {
        let (mut found, mut seen) = (Vec::<Self>::new(), HashSet::new());
        for home in folders.rev() {
            let is_overridden = disk.at(&format!("{home}{}", Self::FILES[0])).exists();
            let names = Self::FILES.iter().filter(|name| !(is_overridden && **name == "AGENTS.md"));
            let mut queue: VecDeque<_> = names.map(|name| (format!("{home}{name}"), 0)).collect();
            while let Some((path, hops)) = queue.pop_front() {
                let Some(real) = disk
                    .real(&path)
                    .filter(|real| disk.at(real).is_file() && seen.insert(real.clone()))
                else {
                    continue;
                };
                let Ok(source) =
                    disk.read(&path).map_err(|error| problems.extend(error.problems()))
                else {
                    continue;
                };
                let file = Self::parse(&source, home);
                let blocks = Document::parse(&file.text).blocks;
                let targets = blocks
                    .iter()
                    .flat_map(imports)
                    .filter_map(|import| resolve(disk, &[&path, &real], import));
                let targets: Vec<String> = targets.filter(|_| hops < MOST_HOPS).collect();
                let only_points = !targets.is_empty()
                    && file.text.lines().all(|line| {
                        line.is_empty()
                            || line.starts_with("# ")
                            || (line.starts_with('@') && !line.contains(' '))
                    });
                targets.into_iter().rev().for_each(|target| queue.push_front((target, hops + 1)));
                if !only_points
                    && !file.text.is_empty()
                    && found.iter().all(|other| other.text != file.text)
                {
                    found.push(Self { paths: PathSet::new([format!("{home}**")]), ..file });
                }
            }
        }
        found
    }
}

/// What follows each `@` that opens a word outside code. Packages and people look the same.
pub(super) fn imports(block: &Block) -> impl Iterator<Item = &str> {
    let named = block
        .prose
        .split_whitespace()
        .filter_map(|word| word.trim_start_matches('(').strip_prefix('@'));
    named
        .map(|path| path.trim_end_matches(['.', ',', ';', ':', ')', '!', '?']))
        .filter(|path| !path.is_empty() && !path.starts_with(['~', '/']))
}

/// What a pointer in a file leads to. A file behind a link has two folders to start from.
pub(super) fn resolve(disk: &Disk, from: &[&str], pointer: &str) -> Option<String> {
    let spellings = [
        pointer.to_owned(),
        decoded(pointer),
        pointer.trim_end_matches(super::words::is_hangul).to_owned(),
    ];
    let mut places = from.iter().flat_map(|file| {
        spellings.iter().filter(|it| !it.is_empty()).filter_map(|it| joined(folder_of(file), it))
    });
    places.find(|place| disk.at(place).exists())
}
