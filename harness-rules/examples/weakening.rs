//! Prints what the tests lost between two folders: `cargo run --example weakening -- OLD NEW`

use std::{collections::BTreeSet, fs, io, path::Path};

use harness_core::evidence::TextChange;
use harness_rules::{find_weakening, role_of};

fn list(root: &Path, folder: &Path, paths: &mut BTreeSet<String>) -> io::Result<()> {
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            list(root, &path, paths)?;
        } else {
            paths.insert(path.to_string_lossy().into());
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let folders: Vec<_> = std::env::args().skip(1).collect();
    let [old, new] = &folders[..] else { return Err(io::Error::other("name two folders")) };
    let mut paths = BTreeSet::new();
    list(old.as_ref(), "".as_ref(), &mut paths)?;
    list(new.as_ref(), "".as_ref(), &mut paths)?;
    let change = |path: String| {
        let [before, after] =
            [old, new].map(|root| fs::read_to_string(Path::new(root).join(&path)).ok());
        TextChange { role: role_of(&path), path, before, after }
    };
    for finding in find_weakening(&paths.into_iter().map(change).collect::<Vec<_>>()).findings {
        let verdict = if finding.remedy.is_some() { "refused" } else { "shown" };
        println!(
            "{verdict} {} {}:{}: {}",
            finding.code,
            finding.path,
            finding.line.unwrap_or(0),
            finding.message
        );
    }
    Ok(())
}
