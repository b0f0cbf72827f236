//! The shell's own commands, and the programs that pass values from one command to the next.

use super::{Args, Call, harness};
use crate::guard::{
    Rule,
    disk::{Kind, name_of, tidy},
    kinds,
    shell::{
        SOURCED, Shell,
        fuel::{self, Step},
        rewritten, unescape,
        value::{BREAK, STAR, Source, UNKNOWN, has_marks, is_known, is_unknown},
    },
};

/// A command is followed once for each of at most this many lines of its input.
const MOST_ITEMS: usize = 200;

pub fn cd(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    shell.only_looks(call, true);
    let target = match (call.name, Args::new(call.arguments, "").operand(0)) {
        ("popd", _) | (_, Some("-")) => shell.variable("OLDPWD"),
        (_, Some(target)) => target.into(),
        (_, None) => shell.variable("HOME"),
    };
    let matches =
        if is_known(&target) { shell.paths(&target)? } else { vec![shell.absolute(&target)] };
    let old = std::mem::replace(&mut shell.cwd, tidy(matches.first().unwrap_or(&target)).into());
    shell.assign("OLDPWD", old.to_string())?;
    shell.left = Some(old);
    Ok(String::new())
}

pub fn echo(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    shell.only_looks(call, true);
    if call.name == "echo" {
        let flags = call
            .arguments
            .iter()
            .take_while(|word| matches!(word.as_str(), "-n" | "-e" | "-E" | "-ne" | "-en"));
        let (flags, words) = call.arguments.split_at(flags.count());
        let line = words.join(" ") + "\n";
        return Ok(if flags.iter().any(|flag| flag.contains('e')) {
            unescape(&line)
        } else {
            line
        });
    }
    let [format, values @ ..] = call.arguments else { return Ok(String::new()) };
    if let ("-v", [name, ..]) = (format.as_str(), values) {
        return shell.assign(name, UNKNOWN.into()).map(|()| String::new());
    }
    let (format, mut values, mut text) =
        (unescape(format), values.iter().peekable(), String::new());
    loop {
        shell.fuel.burn(fuel::PART + format.len() * 4 * fuel::BYTE)?;
        let mut pieces = format.split('%');
        text += pieces.next().unwrap_or_default();
        for piece in pieces {
            text.extend(values.next().map(String::as_str));
            text += piece
                .split_once(|c: char| c.is_ascii_alphabetic())
                .map_or(piece, |(_, after)| after);
        }
        if values.peek().is_none() || !format.contains('%') {
            return Ok(text + &values.map(String::as_str).collect::<String>());
        }
    }
}

pub fn test(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    shell.only_looks(call, true);
    let words: Vec<&str> =
        call.arguments.iter().map(String::as_str).filter(|word| *word != "]").collect();
    shell.tested = match words[..] {
        ["-f" | "-e" | "-s", path] => Some((shell.absolute(path), true)),
        ["!", "-f" | "-e" | "-s", path] => Some((shell.absolute(path), false)),
        _ => None,
    };
    Ok(String::new())
}

/// Programs that print paths.
pub fn names(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    shell.only_looks(call, true);
    let args = Args::new(call.arguments, "-p --tmpdir --suffix");
    let first = args.operand(0).unwrap_or_default();
    let path = match call.name {
        "pwd" => shell.cwd.to_string(),
        "mktemp" => format!("{}/fresh-{}", shell.variable("TMPDIR"), call.place),
        "which" => format!("/usr/bin/{first}"),
        "realpath" | "readlink" => tidy(&shell.absolute(first)),
        "ls" => {
            let listed = |path: &str| match has_marks(path)
                || args.has("-d")
                || shell.kind(path) != Kind::Folder
            {
                true => path.to_owned(),
                false => STAR.into(),
            };
            let lines: Vec<String> = args.operands().into_iter().map(listed).collect();
            if lines.is_empty() { STAR.into() } else { lines.join("\n") }
        }
        _ if !is_known(first) => UNKNOWN.into(),
        "dirname" => {
            first.trim_end_matches('/').rsplit_once('/').map_or(".", |(folder, _)| folder).into()
        }
        _ => name_of(first)
            .strip_suffix(args.operand(1).unwrap_or_default())
            .unwrap_or(name_of(first))
            .into(),
    };
    Ok(path + "\n")
}

/// Commands that change the shell itself.
pub fn state(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    let args = Args::leading(call.arguments, if call.name == "set" { "-o" } else { "-p -d -n -u" });
    shell.only_looks(call, true);
    match call.name {
        "eval" => return shell.code(&call.arguments.join(" "), call.input),
        "trap" => return shell.apart(|shell| shell.code(args.operand(0).unwrap_or_default(), "")),
        "alias" => {
            for (_, body) in call.arguments.iter().filter_map(|word| word.split_once('=')) {
                shell.apart(|shell| shell.code(body, ""))?;
            }
        }
        "set" if args.after_dashes.is_some() => shell.set_arguments(args.from(0))?,
        "set" => {}
        "shift" => {
            let all: Vec<String> =
                shell.variable("@").split(BREAK).skip(1).map(Into::into).collect();
            shell.fuel.burn(all.len() * fuel::PART)?;
            shell.set_arguments(&all)?;
        }
        "unset" => call.arguments.iter().try_for_each(|name| shell.assign(name, String::new()))?,
        _ => {
            // One variable stands for every line at once.
            let lines = call.input.trim_end().replace('\n', &BREAK.to_string());
            let value =
                if args.places.len() > 1 || lines.is_empty() { rewritten(&lines) } else { lines };
            args.operands().into_iter().try_for_each(|name| shell.assign(name, value.clone()))?;
        }
    }
    Ok(String::new())
}

pub fn shell(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    let args = Args::leading(call.arguments, "-o -O --rcfile");
    if matches!(call.name, "source" | ".") {
        if args.operand(0).is_some_and(kinds::is_secret) {
            shell.assign(SOURCED, String::new())?;
        }
        return shell.script_file(args.operand(0).unwrap_or_default(), args.from(1), call.input);
    }
    shell.apart(|shell| match args.operand(0).filter(|first| *first != "-") {
        _ if args.has("-n --version") => Ok(String::new()),
        Some(code) if args.has("-c") => {
            shell.only_looks(call, true);
            shell.assign("0", args.operand(1).unwrap_or("sh").into())?;
            shell.set_arguments(args.from(2))?;
            shell.code(code, call.input)
        }
        Some(_) if Args::new(args.from(1), "").is_rehearsal() => Ok(rewritten("")),
        Some(file) if !args.has("-s") => shell.script_file(file, args.from(1), call.input),
        _ => shell.piped_code(call.input),
    })
}

impl Shell<'_> {
    /// Follows a value as a script.
    pub(super) fn code(&mut self, text: &str, input: &str) -> Step<String> {
        let sources = self.sources(text)?;
        let is_setup = matches!(sources[..], [Source::Setup]) && text.trim().chars().count() == 1;
        if is_setup { Ok(String::new()) } else { self.script(text, input) }
    }

    /// Follows a script that arrives whole. One from a file on disk is an unknown program.
    fn piped_code(&mut self, text: &str) -> Step<String> {
        match &self.sources(text)?[..] {
            [Source::Content(path)] if text.chars().count() == 1 => {
                self.named_script(path);
                Ok(rewritten(""))
            }
            _ if text.starts_with(is_unknown)
                && text.trim().chars().all(is_unknown)
                && self.sources(text)?.is_empty() =>
            {
                self.stop(Rule::Unclear, "it runs a script that cannot be seen beforehand".into());
                Ok(String::new())
            }
            _ => self.code(text, ""),
        }
    }

    pub(super) fn script_file(
        &mut self,
        file: &str,
        arguments: &[String],
        input: &str,
    ) -> Step<String> {
        harness::wrapped(self, &Call { name: file, arguments, input, place: 0 })?;
        let text = if file == "/dev/stdin" { input.to_owned() } else { self.contents([file])? };
        if text.starts_with("#!") && !text.lines().next().is_some_and(|line| line.contains("sh")) {
            return super::inline::code(self, &text);
        }
        if !arguments.is_empty() {
            self.set_arguments(arguments)?;
        }
        self.piped_code(&text)
    }
}

pub fn env(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    shell.only_looks(call, true);
    let args = Args::leading(call.arguments, "-u --unset -C --chdir -S --split-string");
    let command = args.from(usize::from(args.operand(0) == Some("-")));
    if let Some(line) = args.value("-S --split-string") {
        return shell
            .apart(|shell| shell.code(&format!("{line} {}", command.join(" ")), call.input));
    }
    if command.is_empty() {
        let has_secrets = shell.variables.contains_key(SOURCED);
        return Ok(shell.mark(if has_secrets {
            Source::Secret("the secrets that it loaded".into())
        } else {
            Source::Environment
        }));
    }
    if call.name == "printenv" {
        return Ok(command.iter().map(|name| shell.variable(name) + "\n").collect());
    }
    shell.apart(|shell| {
        if let Some(folder) = args.value("-C --chdir") {
            shell.cwd = tidy(&shell.absolute(folder)).into();
        }
        shell.child(command, call.input)
    })
}

pub fn xargs(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    shell.only_looks(call, true);
    let args = Args::leading(
        call.arguments,
        "-I -J -n -P -L -d -s -E -a -j --max-args --max-procs --arg-file --delimiter",
    );
    let mut halves = args.from(0).splitn(2, |word| word == ":::");
    let (command, listed) = (halves.next().unwrap_or_default(), halves.next());
    let input = match (listed, args.value("-a --arg-file")) {
        (Some(items), _) => items.join("\n"),
        (_, Some(file)) => shell.contents([file])?,
        _ if call.input.is_empty() => UNKNOWN.into(),
        _ => call.input.into(),
    };
    let has_braces = call.name == "parallel" || args.has("-i --replace");
    let slot = args
        .value("-I -J")
        .or(has_braces.then_some("{}"))
        .filter(|slot| command.iter().any(|word| word.contains(slot)));
    let by_line = slot.is_some() || args.has("-0 -d --null");
    let items = input
        .split(|c: char| c == '\n' || (!by_line && c.is_whitespace()))
        .filter(|item| !item.is_empty());
    let items: Vec<String> = items.take(MOST_ITEMS + 1).map(Into::into).collect();
    let items = if items.len() > MOST_ITEMS { vec![rewritten(&input)] } else { items };
    if command.is_empty() {
        return Ok(items.join(" "));
    }
    let Some(slot) = slot else { return shell.child(&[command, &items].concat(), "") };
    let mut output = String::new();
    for item in items {
        shell.fuel.burn(
            command
                .iter()
                .map(|word| word.matches(slot).count() * item.len() + word.len())
                .sum::<usize>()
                * fuel::BYTE,
        )?;
        output += &shell
            .child(&command.iter().map(|word| word.replace(slot, &item)).collect::<Vec<_>>(), "")?;
    }
    Ok(output)
}

/// Whether a search of the environment for this pattern would print credentials.
pub fn finds_secret_variables(pattern: &str) -> bool {
    pattern.len() > 2
        && (kinds::seeks_secrets(pattern) || pattern.to_ascii_lowercase().contains("key"))
}
