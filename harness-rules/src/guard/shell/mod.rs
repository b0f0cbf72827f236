//! Follows a shell command without running it, and lists its effects.
//!
//! Each command gives a value for what it prints, so that a pipe, a substitution or a file passes
//! on where text came from: a list of paths to `xargs`, a script to `sh`, a secret to the terminal.

mod expand;
pub mod fuel;
mod parse;
mod paths;
mod syntax;
pub mod value;
mod words;

use std::{collections::BTreeMap, rc::Rc};

pub use paths::rewritten;
pub use words::unescape;

use self::{
    fuel::{Fuel, Step, Stuck},
    syntax::{Assignment, Join, Node, Redirect, Word},
    value::{BREAK, CLOSE, COMMA, OPEN, Source, UNKNOWN, is_known},
};
use super::{
    GuardPolicy, MAX_COMMAND_BYTES, Rule, Scene,
    disk::Disk,
    effect::{Change, Effect},
};

/// The variable, of a name that no script can use, that is set once a secret file has been sourced.
pub const SOURCED: &str = "sourced secrets";
const MAX_DEPTH: usize = 120;
/// A loop over more items than this is followed once, for all of them together.
const MOST_TURNS: usize = 64;

pub struct Shell<'a> {
    pub scene: &'a Scene<'a>,
    pub policy: &'a GuardPolicy,
    pub disk: &'a Disk<'a>,
    pub fuel: &'a Fuel,
    pub effects: Vec<Effect>,
    pub cwd: Rc<str>,
    pub variables: Rc<BTreeMap<String, Rc<str>>>,
    /// Whether paths are those of another machine or of a container.
    pub is_remote: bool,
    /// The path that the last `test` looked for, and what joins it to a command that runs without it.
    pub tested: Option<(String, bool)>,
    /// Where the last `cd` began. If it fails, what follows runs there.
    pub left: Option<Rc<str>>,
    /// What this command has put in files. A folder that it made is there too.
    pub written: BTreeMap<String, Rc<str>>,
    /// What this command has moved: each new path, with the old one.
    pub moved: Vec<(String, String)>,
    /// What the next commit would save.
    pub staged: Vec<Effect>,
    functions: BTreeMap<String, Rc<Node>>,
    sources: Vec<Source>,
    /// Paths that are known to be missing in the present branch.
    missing: Vec<String>,
    is_in_branch: bool,
    depth: usize,
}

impl<'a> Shell<'a> {
    /// The effects of a command, in order.
    pub fn effects_of(command: &str, policy: &'a GuardPolicy, disk: &'a Disk<'a>) -> Vec<Effect> {
        let mut shell = Self {
            scene: disk.scene,
            policy,
            disk,
            fuel: &disk.fuel,
            effects: Vec::new(),
            cwd: disk.scene.cwd.into(),
            variables: Rc::default(),
            is_remote: false,
            tested: None,
            left: None,
            written: BTreeMap::new(),
            moved: Vec::new(),
            staged: Vec::new(),
            functions: BTreeMap::new(),
            sources: Vec::new(),
            missing: Vec::new(),
            is_in_branch: false,
            depth: 0,
        };
        let output = match command.len() > MAX_COMMAND_BYTES {
            true => Err(Stuck("it is longer than 2 MiB")),
            false => shell.script(&value::unmarked(command).replace("\r\n", "\n"), ""),
        };
        if let Err(Stuck(why)) = output.and_then(|output| shell.show(&output)) {
            shell.stop(Rule::Unclear, format!("the command cannot be analysed: {why}"));
        }
        shell.effects
    }

    pub fn stop(&mut self, rule: Rule, reason: String) {
        self.effects.push(Effect::Listed(rule, reason));
    }

    /// A value that stands for text from `source`.
    pub fn mark(&mut self, source: Source) -> String {
        self.sources.push(source);
        value::source_mark(self.sources.len() - 1).into()
    }

    /// The sources of a value.
    pub fn sources(&self, text: &str) -> Step<Vec<Source>> {
        if is_known(text) {
            return Ok(Vec::new());
        }
        let indexes: std::collections::BTreeSet<usize> =
            text.chars().filter_map(value::source_index).collect();
        self.fuel.burn(text.len() * fuel::BYTE + indexes.len() * fuel::WORD)?;
        Ok(indexes.into_iter().filter_map(|index| self.sources.get(index).cloned()).collect())
    }

    /// Follows text as a script, and gives what it prints.
    pub fn script(&mut self, text: &str, input: &str) -> Step<String> {
        let script = parse::parse(text, self.fuel)?;
        self.run(&script, input)
    }

    /// Does something as another process would: its folder and variables are its own.
    pub fn apart<T>(&mut self, act: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let kept = (self.cwd.clone(), self.variables.clone(), self.is_remote, self.left.take());
        let result = self.deeper(act);
        (self.cwd, self.variables, self.is_remote, self.left) = kept;
        result
    }

    pub fn deeper<T>(&mut self, act: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        if self.depth == MAX_DEPTH {
            return Err(Stuck("it is nested too deeply"));
        }
        self.depth += 1;
        let result = act(self);
        self.depth -= 1;
        result
    }

    pub fn assign(&mut self, name: &str, value: String) -> Step<()> {
        let copied = if Rc::strong_count(&self.variables) > 1 { self.variables.len() } else { 0 };
        self.fuel.burn(fuel::WORD + copied * fuel::PART + value.len() * fuel::BYTE)?;
        Rc::make_mut(&mut self.variables).insert(name.into(), value.into());
        Ok(())
    }

    /// Sets `$1`, `$2` and so on.
    pub fn set_arguments(&mut self, arguments: &[String]) -> Step<()> {
        self.assign("@", arguments.join(&BREAK.to_string()))?;
        (1..=9).try_for_each(|n| {
            self.assign(&n.to_string(), arguments.get(n - 1).cloned().unwrap_or_default())
        })
    }

    fn run(&mut self, node: &Node, input: &str) -> Step<String> {
        let output = self.deeper(|shell| shell.follow(node, input))?;
        self.fuel.burn(2 * fuel::PART + output.len() / 2)?;
        Ok(output)
    }

    fn follow(&mut self, node: &Node, input: &str) -> Step<String> {
        match node {
            Node::Simple(assignments, words) => self.simple(assignments, words, input),
            Node::Pipeline(commands) => {
                let pipe = |text: String, command| self.apart(|shell| shell.run(command, &text));
                commands.iter().try_fold(input.to_owned(), pipe)
            }
            Node::List(items) => self.list(items, input),
            Node::Maybe(branch) => self.branch(branch, input),
            Node::Subshell(inside) => self.apart(|shell| shell.run(inside, input)),
            Node::For(name, words, body) => self.turns(name, words, body, input),
            Node::Function(name, body) => {
                self.functions.insert(name.clone(), body.clone());
                Ok(String::new())
            }
            Node::Redirected(inside, redirects) => self.redirected(inside, redirects, input),
            Node::Words(words) => self.fields(words).map(|_| String::new()),
        }
    }

    fn branch(&mut self, node: &Node, input: &str) -> Step<String> {
        let outer = (std::mem::replace(&mut self.is_in_branch, true), self.tested.take());
        let output = self.run(node, input);
        (self.is_in_branch, self.tested) = outer;
        output
    }

    fn list(&mut self, items: &[(Node, Join)], input: &str) -> Step<String> {
        let (mut output, mut before, known_missing) =
            (String::new(), Join::Then, self.missing.len());
        for (node, join) in items {
            match (&self.tested, before) {
                (Some((path, false)), Join::And) | (Some((path, true)), Join::Or) => {
                    self.missing.push(path.clone())
                }
                (_, Join::And) => {}
                _ => self.missing.truncate(known_missing),
            }
            output += &if before == Join::Or {
                self.branch(node, input)?
            } else {
                self.run(node, input)?
            };
            let failed_cd =
                self.left.take().filter(|_| *join == Join::Then && !self.may_be_folder(&self.cwd));
            self.cwd = failed_cd.unwrap_or_else(|| self.cwd.clone());
            before = *join;
        }
        self.missing.truncate(known_missing);
        Ok(output)
    }

    fn turns(&mut self, name: &str, words: &[Word], body: &Node, input: &str) -> Step<String> {
        let (mut output, mut items) = (String::new(), Vec::new());
        for field in self.fields(words)? {
            let is_glob = is_known(&field) && value::has_marks(&field) && !self.is_remote;
            let matches = if is_glob { self.paths(&field)? } else { Vec::new() };
            let as_typed = |path: &String| {
                path.strip_prefix(&format!("{}/", self.cwd)).unwrap_or(path).to_owned()
            };
            match matches.len() {
                1..=MOST_TURNS => items.extend(matches.iter().map(as_typed)),
                _ => items.push(field),
            }
        }
        if items.len() > MOST_TURNS {
            items = vec![format!("{OPEN}{}{CLOSE}", items.join(&COMMA.to_string()))];
        }
        for item in items {
            self.assign(name, item)?;
            output += &self.run(body, input)?;
        }
        Ok(output)
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Word], input: &str) -> Step<String> {
        self.tested = None;
        let argv = self.fields(words)?;
        if argv.is_empty() {
            return assignments
                .iter()
                .try_for_each(|each| self.assignment(each))
                .map(|()| String::new());
        }
        if assignments.is_empty() {
            return self.invoke(&argv, input);
        }
        let kept: Vec<_> = assignments
            .iter()
            .map(|each| (&each.name, self.variables.get(&each.name).cloned()))
            .collect();
        assignments.iter().try_for_each(|each| self.assignment(each))?;
        let output = self.invoke(&argv, input);
        for (name, value) in kept {
            let variables = Rc::make_mut(&mut self.variables);
            drop(match value {
                Some(value) => variables.insert(name.clone(), value),
                None => variables.remove(name),
            });
        }
        output
    }

    fn invoke(&mut self, argv: &[String], input: &str) -> Step<String> {
        let Some(body) = self.functions.get(&argv[0]).cloned() else {
            return self.program(argv, input);
        };
        let outer: Vec<String> = self.variable("@").split(BREAK).map(Into::into).collect();
        self.fuel.burn(outer.len() * fuel::PART)?;
        self.set_arguments(&argv[1..])?;
        let output = self.run(&body, input)?;
        self.set_arguments(&outer).map(|()| output)
    }

    fn assignment(
        &mut self,
        Assignment { name, appends, is_array, values }: &Assignment,
    ) -> Step<()> {
        let new = match (is_array, &values[..]) {
            (false, [value]) => self.text(value)?,
            _ => self.fields(values)?.join(&BREAK.to_string()),
        };
        let value = match self.variables.get(name) {
            Some(old) if *appends && *is_array => format!("{old}{BREAK}{new}"),
            Some(old) if *appends => format!("{old}{new}"),
            None if *appends && !is_array => format!("{UNKNOWN}{new}"),
            // After a branch it holds either value, so both are judged.
            Some(old)
                if self.is_in_branch
                    && **old != new
                    && is_known(&new)
                    && !old.starts_with(OPEN) =>
            {
                format!("{OPEN}{old}{COMMA}{new}{CLOSE}")
            }
            Some(old) if self.is_in_branch && old.starts_with(OPEN) && old.ends_with(CLOSE) => {
                format!("{}{COMMA}{new}{CLOSE}", &old[..old.len() - 1])
            }
            _ => new,
        };
        self.assign(name, value)
    }

    fn redirected(&mut self, inside: &Node, redirects: &[Redirect], input: &str) -> Step<String> {
        let (mut input, mut sink) = (input.to_owned(), None);
        self.fuel.burn(input.len())?;
        for redirect in redirects {
            match redirect {
                Redirect::Text(text) => {
                    input = text.get().map_or(Ok(String::new()), |text| self.text(text))?
                }
                Redirect::From(file) => {
                    let files = self.fields(std::slice::from_ref(file))?;
                    input = self.contents(files.iter().map(String::as_str))?;
                }
                Redirect::To { file, appends, is_stdout } => {
                    for file in self.fields(std::slice::from_ref(file))? {
                        if !matches!(&*file, "/dev/stdout" | "/dev/stderr" | "/dev/tty") {
                            self.change(
                                if *appends { Change::Edit } else { Change::Overwrite },
                                &file,
                            )?;
                            sink = is_stdout.then_some((file, *appends)).or(sink);
                        }
                    }
                }
            }
        }
        let output = self.run(inside, &input)?;
        match sink {
            Some((file, appends)) => self.store(&file, &output, appends).map(|()| String::new()),
            None => Ok(output),
        }
    }
}
