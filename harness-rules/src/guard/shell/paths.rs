//! Turns values into paths, and acts on paths into effects.

use std::collections::BTreeSet;

use super::{
    Shell,
    fuel::{self, Step, Stuck},
    value::{STAR, Source, UNKNOWN, has_marks, is_known, is_unknown, plain},
};
use crate::guard::{
    Rule,
    disk::{Kind, name_of, tidy, within},
    effect::{Change, Effect},
    kinds,
};

const MANY_PATHS: usize = 200;
const LONGEST_PATH: usize = 4096;

impl Shell<'_> {
    /// A path from the top of the file system, unless its start is unknown. Marks stay.
    pub fn absolute(&self, path: &str) -> String {
        let is_rooted = std::path::Path::new(path).has_root() || path.starts_with(is_unknown);
        if is_rooted { path.into() } else { format!("{}/{path}", self.cwd.trim_end_matches('/')) }
    }

    pub fn kind(&self, path: &str) -> Kind {
        let path = self.absolute(path);
        match self.written.get(&tidy(&path)) {
            Some(text) if &**text == "/" => Kind::Folder,
            Some(_) => Kind::File,
            None if self.is_remote || has_marks(&path) => Kind::Missing,
            None => self.disk.kind(&self.disk.real(&path, true)),
        }
    }

    pub fn made_folder(&mut self, path: &str) {
        self.written.insert(tidy(&self.absolute(path)), "/".into());
    }

    pub(super) fn may_be_folder(&self, path: &str) -> bool {
        self.is_remote
            || has_marks(path)
            || self.scene.is_temp(path)
            || self.kind(path) == Kind::Folder
    }

    /// The paths that a value may mean. One whose start is unknown, or a glob that matches
    /// nothing, comes back with its marks.
    pub fn paths(&self, value: &str) -> Step<Vec<String>> {
        self.fuel.burn(fuel::WORD + (value.len() + self.cwd.len()) * fuel::BYTE)?;
        let path = self.absolute(value);
        if path.len() > LONGEST_PATH {
            return Err(Stuck("a path in it is too long"));
        }
        if !has_marks(&path) || self.is_remote {
            return Ok(vec![path]);
        }
        let Some(first) = path.chars().next().filter(|&c| is_unknown(c)) else {
            let matches = self.disk.glob(&path.replace(is_unknown, &STAR.to_string()))?;
            return Ok(if matches.is_empty() { vec![path] } else { matches });
        };
        let listed = match self.sources(&first.to_string())?.pop() {
            Some(Source::Found(search)) => Some(search.paths(self.disk)?),
            Some(Source::Listed(folder, arguments)) => self.disk.listed(&folder, &arguments)?,
            _ => None,
        };
        let rest = &path[first.len_utf8()..];
        self.fuel.burn(listed.as_ref().map_or(0, Vec::len) * (fuel::PART + rest.len()))?;
        Ok(listed.map_or_else(
            || vec![path.clone()],
            |all| all.into_iter().map(|path| path + rest).collect(),
        ))
    }

    /// Notes a change to whatever a value names.
    pub fn change(&mut self, how: Change, value: &str) -> Step<()> {
        let is_pipe = matches!(self.sources(value)?[..], [Source::Pipe(_)]);
        if value.is_empty() || is_pipe || matches!(value, "-" | "/dev/null") {
            return Ok(());
        }
        let whole = self.absolute(value);
        if how == Change::Delete
            && whole.strip_suffix(STAR).is_some_and(|all| self.scene.temp.contains(&tidy(all)))
        {
            self.stop(
                Rule::Loss,
                format!("it empties {}, which other programs use", plain(&whole)),
            );
        }
        let paths = self.paths(value)?;
        self.change_all(how, value, paths)
    }

    /// Notes a change to paths that a value was found to name.
    pub fn change_all(&mut self, how: Change, value: &str, mut paths: Vec<String>) -> Step<()> {
        if paths.len() > MANY_PATHS {
            self.fuel.burn(paths.len() * 2 * fuel::WORD)?;
            paths = self.fewer(paths);
        }
        for path in paths {
            self.fuel.burn((self.missing.len() + self.moved.len()) * fuel::PART)?;
            if how == Change::Delete && !self.is_remote {
                let place = tidy(&path);
                let origins = self.moved.iter().filter(|(new, _)| within(new, &place));
                self.effects.extend(origins.map(|(_, old)| Effect::Change(how, plain(old))));
            }
            let how = if how == Change::Overwrite && self.missing.contains(&path) {
                Change::Edit
            } else {
                how
            };
            if self.is_remote {
                let is_loss =
                    how == Change::Delete || (how == Change::Overwrite && kinds::is_valued(&path));
                if is_loss && !kinds::is_made(&path) && !self.scene.is_temp(&path) {
                    self.stop(
                        Rule::Destroy,
                        format!("it {} {} on another system", how.verb(), plain(value)),
                    );
                }
            } else if !path.starts_with(is_unknown) {
                self.effects.push(Effect::Change(how, plain(&path)));
            } else if kinds::is_harness_state(&plain(&path)) {
                self.effects.push(Effect::Change(how, format!("/{}", plain(&path))));
            } else if how != Change::Edit
                && !kinds::is_cache(&path)
                && (how == Change::Delete || !kinds::is_made(&path))
            {
                self.stop(
                    Rule::Unclear,
                    format!("it {} a path that is not known until it runs", how.verb()),
                );
            }
        }
        Ok(())
    }

    /// Paths that stand for many: a folder of build output for what is in it, and nothing for caches.
    fn fewer(&self, paths: Vec<String>) -> Vec<String> {
        let stand_in = |path: String| {
            let path = tidy(&path);
            let top =
                self.scene.relative(&path).map(|inside| inside.split('/').next().unwrap_or(inside));
            match (top, self.scene.root) {
                (Some(top), Some(root)) if kinds::is_made_folder(top) => {
                    Some(format!("{root}/{top}"))
                }
                _ => {
                    (!self.scene.is_temp(&path) && !kinds::is_cache(name_of(&path))).then_some(path)
                }
            }
        };
        let distinct: BTreeSet<String> = paths.into_iter().filter_map(stand_in).collect();
        distinct.into_iter().collect()
    }

    /// A value for what these files hold.
    pub fn contents<'v>(&mut self, files: impl IntoIterator<Item = &'v str>) -> Step<String> {
        let mut text = String::new();
        for file in files {
            let (path, start) = (self.absolute(file), text.len());
            match (&self.sources(file)?[..], self.written.get(&tidy(&path))) {
                ([Source::Pipe(piped)], _) => text += piped,
                (_, Some(written)) => text += written,
                _ if file == "/dev/null" => {}
                _ => text += &self.mark(Source::Content(path.clone())),
            }
            self.fuel.burn(fuel::WORD + (path.len() + text.len() - start) * fuel::BYTE)?;
        }
        Ok(text)
    }

    /// Notes that a file now holds `text`.
    pub fn store(&mut self, file: &str, text: &str, appends: bool) -> Step<()> {
        if file == "/dev/null" {
            return Ok(());
        }
        let path = tidy(&self.absolute(file));
        // Under an ordinary name, a secret would no longer be recognised.
        if !kinds::is_secret(&plain(&path)) && !self.scene.is_temp(&path) {
            self.show(text)?;
        }
        let old = if appends { self.contents([file])? } else { String::new() };
        self.fuel.burn(text.len() + path.len() * fuel::BYTE)?;
        self.written.insert(path, (old + text).into());
        Ok(())
    }

    /// Notes that a value reaches the agent, or leaves the machine.
    pub fn show(&mut self, text: &str) -> Step<()> {
        for source in self.sources(text)? {
            match source {
                Source::Content(path) => {
                    let is_typed = !has_marks(&path) && !self.is_remote;
                    let read =
                        |path: String| Effect::Read { path: plain(&path), may_be_link: is_typed };
                    self.effects.extend(self.paths(&path)?.into_iter().map(read));
                }
                Source::Secret(what) => self.stop(Rule::Secret, format!("it prints {what}")),
                _ => {}
            }
        }
        Ok(())
    }
}

/// What a program prints that rewrites its input: unknown text, with the same secrets in it.
pub fn rewritten(text: &str) -> String {
    let mut output = String::from(UNKNOWN);
    if !is_known(text) {
        output.extend(text.chars().filter(|&c| is_unknown(c) && c != UNKNOWN));
    }
    output
}
