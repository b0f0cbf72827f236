//! The notation in which the table, and a team's policy, say what a program does.
//!
//! Lines are `PATTERN => EFFECTS`, and the first whose pattern fits counts. `docs/guard.md`
//! describes both halves.

use harness_core::Problem;

use super::{Args, Call, database, name_of_program};
use crate::guard::{
    Rule,
    effect::Change,
    shell::{
        Shell,
        fuel::{self, Step},
        rewritten,
        value::{Source, plain},
    },
    wildcard,
};

const ACTS: &str = "pass look swallow filter read send write overwrite delete run shell remote remote-shell query \
    prompt script setup secret publish destroy loss push skip-hooks dependency migration";
/// Operands beyond this many are not compared with a pattern.
const MOST_WORDS: usize = 24;

fn lines(description: &str) -> impl Iterator<Item = &str> {
    description.split([';', '\n']).map(str::trim).filter(|line| !line.is_empty())
}

/// What is wrong with a description, if anything.
pub fn fault_of(description: &str) -> Option<Problem> {
    let is_act =
        |effect: &str| effect.split_whitespace().next().is_some_and(|act| wildcard::any(ACTS, act));
    let is_sound = |line: &&str| {
        line.starts_with("values ")
            || line.split_once("=>").is_some_and(|(_, effects)| effects.split(',').all(is_act))
    };
    let line = lines(description).find(|line| !is_sound(line))?;
    let hint = format!("write `PATTERN => EFFECT`, with one of: {ACTS}");
    Some(Problem::new(format!("`{line}` does not say what a program does"), hint))
}

/// Whether a pattern that opens with a program's name fits a command.
pub fn is_command(pattern: &str, argv: &[String]) -> bool {
    let (programs, pattern) = pattern.trim().split_once(' ').unwrap_or((pattern.trim(), ""));
    let (name, typed) = (name_of_program(&argv[0]), crate::guard::disk::name_of(&argv[0]));
    programs
        .split('|')
        .map(crate::guard::disk::name_of)
        .any(|known| wildcard::matches(known, name) || wildcard::matches(known, typed))
        && fit(pattern, &Args::new(&argv[1..], "")).is_some()
}

/// How many operands a pattern takes, if it fits.
fn fit(pattern: &str, args: &Args<'_>) -> Option<usize> {
    // Bit `n` is set if the words so far can take exactly `n` operands.
    let (mut ends, count) = (1_u32, args.places.len().min(MOST_WORDS));
    let fits = |word: &str, n: usize| {
        args.operand(n).is_some_and(|operand| operand.len() < 200 && wildcard::any(word, operand))
    };
    for word in pattern.split_ascii_whitespace() {
        let is_met = match word.strip_prefix('!') {
            Some(flags) if flags.starts_with('-') => !args.has(flags),
            Some(word) => !(0..count).any(|n| fits(word, n)),
            None if word.starts_with('-') => args.has(word),
            None if word == "**" => {
                ends = (u32::MAX << ends.trailing_zeros()) & ((2 << count) - 1);
                true
            }
            None => {
                let mut next = 0;
                for n in 0..count {
                    if ends >> n & 1 == 1 {
                        next |= u32::from(fits(word, n)) << (n + 1);
                        ends |= u32::from(args.may_be_value(n)) << (n + 1);
                    }
                }
                ends = next;
                ends != 0
            }
        };
        if !is_met {
            return None;
        }
    }
    Some(ends.trailing_zeros() as usize)
}

impl Shell<'_> {
    /// Follows a program by its description. `None` if no line fits.
    pub(super) fn described(&mut self, description: &str, call: &Call<'_>) -> Step<Option<String>> {
        self.fuel.burn(description.len() * (20 + call.arguments.len() * 3))?;
        let valued =
            lines(description).find_map(|line| line.strip_prefix("values ")).unwrap_or_default();
        let args = Args::new(call.arguments, valued);
        let mut rules = lines(description).filter_map(|line| line.split_once("=>"));
        let Some((taken, effects)) =
            rules.find_map(|(pattern, effects)| Some((fit(pattern, &args)?, effects)))
        else {
            return Ok(None);
        };
        let mut output = String::new();
        for effect in effects.split(',').map(str::trim) {
            let (act, selector) = effect.split_once(' ').unwrap_or((effect, ""));
            output += &self.act(act, selector.trim(), &args, taken, call)?;
        }
        Ok(Some(output))
    }

    fn act(
        &mut self,
        act: &str,
        selector: &str,
        args: &Args<'_>,
        taken: usize,
        call: &Call<'_>,
    ) -> Step<String> {
        let rest = args.operands().split_off(taken);
        let chosen = match selector {
            "" => rest,
            "first" => rest.into_iter().take(1).collect(),
            "rest" => rest.into_iter().skip(1).collect(),
            "last" => rest.last().copied().into_iter().collect(),
            flags if flags.starts_with('-') => args.values(flags),
            path => vec![path],
        };
        let words = || {
            plain(
                &[call.name]
                    .into_iter()
                    .chain(args.operands().into_iter().take(taken.min(4)))
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        };
        // With `again`, the pattern's last word is itself the program.
        let command = args.from(taken.saturating_sub(usize::from(selector == "again")));
        let script = || if selector.is_empty() { command.join(" ") } else { chosen.join("\n") };
        match act {
            "pass" => return Ok(rewritten(call.input)),
            "look" | "swallow" => {
                self.only_looks(call, act == "look");
                return Ok(rewritten(""));
            }
            "filter" | "read" => {
                self.only_looks(call, true);
                let text = self.input_of(&chosen, call)?;
                return Ok(if act == "filter" { text } else { rewritten(&text) });
            }
            "send" => {
                let text = self.input_of(&chosen, call)?;
                self.show(&text)?;
            }
            "write" | "overwrite" | "delete" => {
                let how = match act {
                    "write" => Change::Edit,
                    "overwrite" => Change::Overwrite,
                    _ => Change::Delete,
                };
                // Writing the output over an input is an edit.
                let is_input = |path| selector.starts_with('-') && args.operands().contains(path);
                for path in chosen.iter().filter(|_| !args.is_rehearsal()) {
                    self.change(
                        if how == Change::Overwrite && is_input(path) { Change::Edit } else { how },
                        path,
                    )?;
                }
            }
            "run" => return self.child(command, call.input),
            "shell" => return self.apart(|shell| shell.code(&script(), call.input)),
            "remote" => return self.remotely(|shell| shell.child(command, call.input)),
            "remote-shell" if command.is_empty() && selector.is_empty() => {
                return self.remotely(|shell| shell.code(call.input, ""));
            }
            "remote-shell" => return self.remotely(|shell| shell.code(&script(), call.input)),
            "query" => database::query(self, call)?,
            "prompt" => self.prompt(&format!("{} {}", call.arguments.join(" "), call.input))?,
            "script" if !args.is_rehearsal() => {
                chosen.iter().for_each(|name| self.named_script(name))
            }
            "setup" => return Ok(self.mark(Source::Setup)),
            "secret" if !args.is_rehearsal() => {
                return Ok(self.mark(Source::Secret(format!("what `{}` keeps secret", words()))));
            }
            _ => {
                if let Some(rule) = Rule::named(act).filter(|_| !args.is_rehearsal()) {
                    self.stop(rule, format!("`{}` {}", words(), consequence(rule)));
                }
            }
        }
        self.fuel.burn(fuel::WORD).map(|()| String::new())
    }

    /// What a program reads: these files or, with none, its input.
    pub(super) fn input_of(&mut self, files: &[&str], call: &Call<'_>) -> Step<String> {
        let reads_input =
            files.is_empty() || files.iter().any(|file| matches!(*file, "-" | "/dev/stdin"));
        let text = self
            .contents(files.iter().copied().filter(|file| !matches!(*file, "-" | "/dev/stdin")))?;
        Ok(if reads_input { text + call.input } else { text })
    }
}

pub(super) fn consequence(rule: Rule) -> &'static str {
    match rule {
        Rule::Publish => "publishes or deploys",
        Rule::Destroy => "destroys data or infrastructure",
        Rule::Push => "pushes work that no person has accepted",
        Rule::SkipHooks => "turns git hooks off",
        Rule::Dependency => "adds a dependency",
        Rule::Migration => "migrates a database",
        _ => "throws away what cannot be got back",
    }
}
