//! The object ids that files in the worktree would get.

use std::{
    collections::HashSet,
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use harness_core::{
    Error, Result,
    evidence::{File, Mode},
};

use super::{Git, GitWorkspace, ignores, names, write};

/// How many paths go on one command line.
const MAX_ARGUMENTS: usize = 200;

/// Sets the id of each file to that of its content now, as git would commit it unless `raw`.
/// With `store`, the content is also kept in that object folder.
pub fn fill(
    workspace: &GitWorkspace,
    files: &mut [File],
    raw: bool,
    store: Option<&Path>,
) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let (git, temp) = workspace.filtering_git()?;
    let unconverted = if raw { HashSet::new() } else { keeping_crlf(workspace, files)? };
    let (mut filtered, mut verbatim) = (Vec::new(), Vec::new());
    for (n, file) in files.iter_mut().enumerate() {
        let path = workspace.path(&file.path);
        if let Some(content) = stand_in(workspace, file, &path)? {
            let holder = temp.path().join(n.to_string());
            write(&holder, content)?;
            verbatim.push((holder, file));
        } else if raw || file.blob.mode == Mode::Symlink || unconverted.contains(&file.path) {
            verbatim.push((path, file));
        } else {
            filtered.push((names::join(Path::new(""), &file.path), file));
        }
    }
    hash(&git, "--filters", filtered, store)?;
    hash(&git, "--no-filters", verbatim, store)
}

/// Sets ids from the bytes of other files, with no filter.
pub fn fill_from(
    workspace: &GitWorkspace,
    files: Vec<(PathBuf, &mut File)>,
    store: Option<&Path>,
) -> Result<()> {
    hash(&workspace.git(), "--no-filters", files, store)
}

/// The content of a path that is no ordinary file.
fn stand_in(workspace: &GitWorkspace, file: &File, path: &Path) -> Result<Option<Vec<u8>>> {
    if file.path == ignores::EXCLUDE {
        return Ok(Some(names::encode(&ignores::exclude(workspace)?)));
    }
    let target = (file.blob.mode == Mode::Symlink).then(|| fs::read_link(path).ok()).flatten();
    Ok(target.map(|target| target.into_os_string().into_encoded_bytes()))
}

fn hash(
    git: &Git,
    how: &str,
    files: Vec<(PathBuf, &mut File)>,
    store: Option<&Path>,
) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let input: String = files.iter().map(|(path, _)| names::quote(path) + "\n").collect();
    let (mut git, mut args) = (git.clone(), vec!["hash-object", "--stdin-paths", how]);
    if let Some(store) = store {
        git = git.variable("GIT_OBJECT_DIRECTORY", store);
        args.push("-w");
    }
    let output = git.feed(&args, input.as_bytes())?;
    let ids = String::from_utf8_lossy(&output);
    if ids.lines().count() != files.len() {
        return Err(Error::system("`git hash-object` left out a file", "run the command again"));
    }
    for ((_, file), id) in files.into_iter().zip(ids.lines()) {
        file.blob.id = id.into();
    }
    Ok(())
}

/// Under `text=auto` or `core.autocrlf`, `git add` keeps CRLF in a file that the index has with
/// CRLF. `hash-object` does not look at the index, and would convert it.
fn keeping_crlf(workspace: &GitWorkspace, files: &[File]) -> Result<HashSet<String>> {
    let has_cr = |name: &&str| {
        let mut start = Vec::new();
        let read =
            fs::File::open(workspace.path(name)).map(|f| f.take(8000).read_to_end(&mut start));
        read.is_ok() && start.contains(&b'\r') && !start.contains(&0)
    };
    let plain = files.iter().filter(|file| file.tracked && file.blob.mode != Mode::Symlink);
    let suspects: Vec<&str> = plain.map(|file| file.path.as_str()).filter(has_cr).collect();
    let mut kept = HashSet::new();
    for suspects in suspects.chunks(MAX_ARGUMENTS) {
        let output =
            workspace.git().run(&[&["ls-files", "-z", "--eol", "--"], suspects].concat())?;
        // "i/<in the index> w/<on disk> attr/<attributes>\t<path>"
        for record in names::records(&output).map(names::decode) {
            let Some((facts, name)) = record.split_once('\t') else { continue };
            let automatic = facts.contains("attr/text=auto") || facts.trim_end().ends_with("attr/");
            if automatic && (facts.starts_with("i/crlf") || facts.starts_with("i/mixed")) {
                kept.insert(name.to_owned());
            }
        }
    }
    Ok(kept)
}
