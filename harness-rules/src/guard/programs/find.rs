//! `find` and `fd`: which paths they reach, and what they do to them.

use std::{iter::Peekable, rc::Rc, slice::Iter};

use super::{Args, Call};
use crate::guard::{
    disk::{Disk, Kind, name_of, within},
    effect::Change,
    kinds,
    shell::{
        Shell,
        fuel::{self, Step, Stuck},
        value::{Source, has_marks, plain},
    },
    wildcard,
};

const MAX_NESTING: usize = 16;

/// A search, to be carried out only if an effect depends on what it finds.
pub struct Search {
    /// Each starting point, as typed and as an absolute path.
    roots: Vec<(String, String)>,
    test: Test,
    depths: (usize, usize),
    names: Vec<String>,
    size: usize,
}

enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Name(String),
    Path(String),
    IsFolder(bool),
    Fixed(Truth),
    Prune,
    Act,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    No,
    Maybe,
    Yes,
}

#[derive(Default)]
struct Visit {
    /// The path as `find` would print it, in lower case.
    shown: String,
    is_folder: bool,
    is_pruned: bool,
    is_found: bool,
}

impl Test {
    /// `is_sure` says whether this test is certain to be reached.
    fn holds(&self, visit: &mut Visit, is_sure: bool) -> Truth {
        let known = |is_so| if is_so { Truth::Yes } else { Truth::No };
        match self {
            Self::All(tests) => tests.iter().fold(Truth::Yes, |so_far, test| match so_far {
                Truth::No => so_far,
                _ => so_far.min(test.holds(visit, is_sure && so_far == Truth::Yes)),
            }),
            Self::Any(tests) => tests.iter().fold(Truth::No, |so_far, test| match so_far {
                Truth::Yes => so_far,
                _ => so_far.max(test.holds(visit, is_sure && so_far == Truth::No)),
            }),
            Self::Not(test) => match test.holds(visit, is_sure) {
                Truth::Maybe => Truth::Maybe,
                truth => known(truth == Truth::No),
            },
            Self::Name(pattern) => known(wildcard::matches(pattern, name_of(&visit.shown))),
            Self::Path(pattern) => known(wildcard::matches(pattern, &visit.shown)),
            Self::IsFolder(wanted) => known(visit.is_folder == *wanted),
            Self::Fixed(truth) => *truth,
            Self::Prune | Self::Act => {
                visit.is_pruned |= is_sure && matches!(self, Self::Prune);
                visit.is_found |= matches!(self, Self::Act);
                Truth::Yes
            }
        }
    }
}

impl Search {
    /// The paths found. Caches are not entered. Where a walk is out of the question, its starting
    /// point stands for all that it could find.
    pub fn paths(&self, disk: &Disk<'_>) -> Step<Vec<String>> {
        let mut found = Vec::new();
        for (typed, root) in &self.roots {
            let real = disk.real(root, true);
            let is_near = within(&real, disk.scene.root.unwrap_or(disk.scene.cwd));
            let walked =
                if is_near && !has_marks(root) { self.walk(disk, typed, &real)? } else { None };
            let is_named = !self.names.is_empty()
                && (!is_near || self.names.iter().all(|name| kinds::is_made(name)));
            found.extend(walked.unwrap_or_else(|| match is_named {
                true => self.names.iter().map(|name| format!("{root}/{name}")).collect(),
                false => vec![root.clone()],
            }));
        }
        Ok(found)
    }

    fn walk(&self, disk: &Disk<'_>, typed: &str, root: &str) -> Step<Option<Vec<String>>> {
        let (mut found, mut pending) =
            (Vec::new(), vec![(root.to_owned(), disk.kind(root) == Kind::Folder, 0)]);
        while let Some((path, is_folder, depth)) = pending.pop() {
            disk.fuel.burn(fuel::PART + self.size * path.len() / 4)?;
            let shown =
                format!("{}{}", typed.trim_end_matches('/'), &path[root.len()..]).to_lowercase();
            let mut visit = Visit { shown, is_folder, ..Visit::default() };
            if depth >= self.depths.0 {
                self.test.holds(&mut visit, true);
            }
            if !disk.fuel.is_ample() {
                return Ok(None);
            }
            let is_cache = || {
                kinds::is_cache(name_of(&path))
                    || disk.kind(&format!("{path}/CACHEDIR.TAG")) != Kind::Missing
            };
            if is_folder && !visit.is_pruned && depth < self.depths.1 && !is_cache() {
                let entries = disk.entries(&path)?.into_iter();
                pending.extend(
                    entries
                        .map(|(name, is_folder)| (format!("{path}/{name}"), is_folder, depth + 1)),
                );
            }
            found.extend(visit.is_found.then_some(path));
        }
        Ok(Some(found))
    }
}

/// Reads the expression of `find`.
struct Reader<'a> {
    words: Peekable<Iter<'a, String>>,
    depths: (usize, usize),
    names: Vec<String>,
    commands: Vec<Vec<String>>,
    deletes: bool,
    acts: bool,
}

impl Reader<'_> {
    fn any(&mut self, nesting: usize) -> Step<Test> {
        let mut choices = vec![Vec::new()];
        while let Some(word) = self.words.next().filter(|word| *word != ")") {
            match word.as_str() {
                "-o" | "-or" => choices.push(Vec::new()),
                "-a" | "-and" => {}
                _ => {
                    let test = self.one(word, nesting)?;
                    choices
                        .last_mut()
                        .into_iter()
                        .zip([test])
                        .for_each(|(all, test)| all.push(test));
                }
            }
        }
        Ok(Test::Any(choices.into_iter().map(Test::All).collect()))
    }

    fn one(&mut self, word: &str, nesting: usize) -> Step<Test> {
        if nesting > MAX_NESTING {
            return Err(Stuck("it is nested too deeply"));
        }
        let mut value =
            || self.words.next().map(|word| plain(word).replace('…', "*")).unwrap_or_default();
        Ok(match word {
            "(" => self.any(nesting + 1)?,
            "!" | "-not" => {
                let (word, names) = (value(), self.names.len());
                let test = self.one(&word, nesting + 1)?;
                self.names.truncate(names);
                Test::Not(test.into())
            }
            "-name" | "-iname" => {
                let name = value();
                self.names.push(name.clone());
                Test::Name(name.to_lowercase())
            }
            "-path" | "-ipath" | "-wholename" => Test::Path(value().to_lowercase()),
            "-type" => match &*value() {
                "d" => Test::IsFolder(true),
                kind if kind.contains('d') => Test::Fixed(Truth::Maybe),
                kind if kind.contains('f') => Test::IsFolder(false),
                _ => Test::Fixed(Truth::No),
            },
            "-mindepth" | "-maxdepth" => {
                let depth = value().parse().ok();
                let limit =
                    if word == "-mindepth" { &mut self.depths.0 } else { &mut self.depths.1 };
                *limit = depth.unwrap_or(*limit);
                Test::Fixed(Truth::Yes)
            }
            // What is empty, or a dead link, is no loss and no secret.
            "-empty" | "-xtype" => Test::Fixed(Truth::No),
            "-prune" => Test::Prune,
            "-exec" | "-execdir" | "-ok" | "-okdir" | "-delete" | "-print" | "-print0"
            | "-printf" => {
                if word.starts_with("-exec") || word.starts_with("-ok") {
                    self.commands.push(
                        self.words
                            .by_ref()
                            .take_while(|word| *word != ";" && *word != "+")
                            .cloned()
                            .collect(),
                    );
                }
                (self.deletes, self.acts) = (self.deletes || word == "-delete", true);
                Test::Act
            }
            _ => Test::Fixed(Truth::Maybe),
        })
    }
}

pub fn find(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    search(shell, call, call.arguments)
}

fn search(shell: &mut Shell<'_>, call: &Call<'_>, arguments: &[String]) -> Step<String> {
    shell.only_looks(call, true);
    let mut words = arguments.iter().peekable();
    while words.next_if(|word| matches!(word.as_str(), "-L" | "-H" | "-P" | "-E")).is_some() {}
    let mut typed: Vec<&str> =
        std::iter::from_fn(|| words.next_if(|word| !word.starts_with(['-', '(', '!'])))
            .map(String::as_str)
            .collect();
    typed.extend(typed.is_empty().then_some("."));
    let mut reader = Reader {
        words,
        depths: (0, usize::MAX),
        names: Vec::new(),
        commands: Vec::new(),
        deletes: false,
        acts: false,
    };
    let test = reader.any(0)?;
    let test = if reader.acts { test } else { Test::All(vec![test, Test::Act]) };
    let mut roots = Vec::new();
    for root in typed {
        roots.extend(shell.paths(root)?.into_iter().map(|path| (root.to_owned(), path)));
    }
    let size = arguments.iter().map(String::len).sum();
    let found = match (shell.is_remote, roots.first(), reader.names.first()) {
        (true, Some((_, root)), name) => format!("{root}/{}", name.map_or("", String::as_str)),
        _ => shell.mark(Source::Found(Rc::new(Search {
            roots,
            test,
            depths: reader.depths,
            names: reader.names,
            size,
        }))),
    };
    if reader.deletes {
        shell.change(Change::Delete, &found)?;
    }
    let mut output = if reader.commands.is_empty() { format!("{found}\n") } else { String::new() };
    for command in reader.commands {
        shell.fuel.burn(size * found.len())?;
        output += &shell.child(
            &command.iter().map(|word| word.replace("{}", &found)).collect::<Vec<_>>(),
            "",
        )?;
    }
    Ok(output)
}

/// `fd`, as the `find` that finds at least as much.
pub fn fd(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    let mut halves =
        call.arguments.splitn(2, |word| wildcard::any("-x -X --exec --exec-batch", word));
    let args = Args::new(
        halves.next().unwrap_or_default(),
        "-e --extension -t --type -E --exclude -d --max-depth",
    );
    let pattern = args.operand(0).unwrap_or_default().replace(['^', '$', '\\'], "");
    let is_plain = pattern != "." && !pattern.contains(['|', '(', '+']);
    let name = format!("*{}*", if is_plain { pattern.replace(".*", "*") } else { String::new() });
    let mut words: Vec<String> = args.operands().into_iter().skip(1).map(Into::into).collect();
    words.extend(["-mindepth", "1", "("].map(Into::into));
    let endings = args.values("-e --extension");
    for ending in endings
        .iter()
        .map(|ending| format!(".{ending}"))
        .chain(endings.is_empty().then(String::new))
    {
        words.extend(["-name".into(), format!("{name}{ending}"), "-o".into()]);
    }
    words.pop();
    words.push(")".into());
    if !args.has("-H --hidden -u") {
        words.extend(["!", "-path", "*/.*"].map(Into::into));
    }
    if let Some(command) = halves.next() {
        words.push("-exec".into());
        words.extend_from_slice(command);
        words.extend((!command.iter().any(|word| word.contains("{}"))).then(|| "{}".into()));
    }
    search(shell, call, &words)
}
