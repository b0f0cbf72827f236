//! Programs that search, rewrite and patch text.

use super::{Args, Call, builtins::finds_secret_variables};
use crate::guard::{
    Rule,
    disk::name_of,
    effect::{Change, Effect, Work},
    kinds,
    shell::{
        Shell,
        fuel::{self, Step},
        rewritten,
        value::{Source, is_known, plain},
    },
    wildcard,
};

pub fn grep(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    const VALUED: &str = "-e -f -m -A -B -C -g -t --regexp --include --exclude --exclude-dir --glob --type --max-count";
    shell.only_looks(call, true);
    let (args, is_grep) = (Args::new(call.arguments, VALUED), call.name.ends_with("grep"));
    let (mut files, mut patterns) = (args.operands(), args.values("-e --regexp -f"));
    if patterns.is_empty() && !files.is_empty() && !args.has("--files") {
        patterns.push(files.remove(0));
    }
    let is_deep = if is_grep { args.has("-r -R --recursive") } else { call.input.is_empty() };
    if args.has("-l -L --files --files-with-matches --files-without-match") {
        let mut command = vec!["find".to_owned()];
        command.extend(
            files
                .iter()
                .map(|file| file.to_string())
                .chain(["-type", "f", "!", "-path", "*/.*"].map(Into::into)),
        );
        return shell.program(&command, "");
    }
    let names_only =
        args.has("-o --only-matching") && patterns.iter().all(|pattern| is_name_pattern(pattern));
    if args.has("-q -c --quiet --count --silent") || names_only {
        return Ok(rewritten(""));
    }
    let seeks_secrets = patterns.iter().any(|pattern| kinds::seeks_secrets(pattern));
    if matches!(shell.sources(call.input)?[..], [Source::Environment])
        && !args.has("-v")
        && patterns.iter().any(|p| finds_secret_variables(p))
    {
        return Ok(shell.mark(Source::Secret("credentials from the environment".into())));
    }
    // A search through many files prints secrets only if it looks for them.
    let has_files = !files.is_empty();
    files.retain(|file| seeks_secrets || is_known(file));
    let mut output =
        if has_files && files.is_empty() { rewritten("") } else { shell.input_of(&files, call)? };
    let sees_hidden = is_grep
        || args.has("--unrestricted -uu -uuu")
        || (args.has("--hidden") && args.has("--no-ignore -u"));
    let only = args.values("--include -g --glob");
    let is_aimed = only.iter().any(|glob| kinds::is_secret(glob.trim_matches('*')));
    if is_deep && ((seeks_secrets && sees_hidden) || is_aimed) {
        let roots = if has_files { files } else { vec!["."] };
        let command: Vec<String> =
            ["find"].into_iter().chain(roots).chain(["-type", "f"]).map(Into::into).collect();
        let (found, excluded) =
            (shell.program(&command, "")?, args.values("--exclude --exclude-dir"));
        for path in shell.paths(found.trim_end())? {
            shell.fuel.burn(fuel::WORD * (1 + only.len() + excluded.len()))?;
            let is_named =
                |glob: &&str| path.split('/').any(|part| wildcard::matches(&plain(glob), part));
            if (only.is_empty() || only.iter().any(is_named))
                && !excluded.iter().any(is_named)
                && kinds::is_secret(&path)
            {
                output += &shell.contents([path.as_str()])?;
            }
        }
    }
    Ok(output)
}

/// Whether a pattern can match only the name in a line of `NAME=value`.
fn is_name_pattern(pattern: &str) -> bool {
    pattern.starts_with('^')
        && !pattern.contains('.')
        && !pattern.replace("[^=]", "").trim_end_matches('=').contains('=')
}

pub fn transform(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    let (is_sed, is_awk) = (call.name.ends_with("sed"), call.name.ends_with("awk"));
    let valued = match call.name {
        "cut" => "-d -f -c -b --delimiter --fields",
        _ if is_sed => "-e -f --expression --file",
        _ if is_awk => "-F -v -f -i",
        _ => "-f --indent",
    };
    let args = Args::new(call.arguments, valued);
    let mut files: Vec<&str> =
        args.operands().into_iter().filter(|word| !word.is_empty()).collect();
    let mut scripts =
        if is_sed { args.values("-e -f --expression --file") } else { args.values("-f") };
    if scripts.is_empty() && !files.is_empty() {
        scripts.push(files.remove(0));
    }
    let script = scripts.join(";");
    if call.name != "jq" && args.has("-i --in-place --inplace") {
        let empties = is_sed
            && (wildcard::any("d 1,$d", &script) || (args.has("-n") && !script.contains('p')));
        let how = if empties && !args.has("-i.bak") { Change::Overwrite } else { Change::Edit };
        return files
            .into_iter()
            .try_for_each(|file| shell.change(how, file))
            .map(|()| String::new());
    }
    if is_awk && (script.contains("system(") || script.contains("system (")) {
        super::inline::code(shell, &script)?;
    }
    shell.only_looks(call, true);
    let squeezed: String = script.chars().filter(|c| !c.is_whitespace()).take(200).collect();
    let hides_values = match call.name {
        "cut" => {
            args.value("-d --delimiter") == Some("=") && args.value("-f --fields") == Some("1")
        }
        _ if is_sed => {
            (squeezed.contains("=.*") && !squeezed.contains(['&', '\\', ';'])) || squeezed == "$="
        }
        _ if is_awk => args.value("-F") == Some("=") && squeezed.ends_with("{print$1}"),
        _ => wildcard::any("keys keys[] length empty", &squeezed),
    };
    let text = shell.input_of(&files, call)?;
    Ok(rewritten(if hides_values { "" } else { &text }))
}

pub fn patch(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    let args = Args::new(call.arguments, "-p -i -d -o --input");
    if !args.is_rehearsal() {
        let text = shell.input_of(&args.values("-i --input"), call)? + &call.arguments.join("\n");
        shell.patch(&text, args.has("-R --reverse"))?;
    }
    Ok(rewritten(""))
}

impl Shell<'_> {
    /// Follows a patch: a unified diff, or the `*** Update File:` kind.
    pub(super) fn patch(&mut self, text: &str, is_reversed: bool) -> Step<()> {
        self.fuel.burn(text.len() * fuel::BYTE)?;
        for source in self.sources(text)? {
            if let (Source::Patch(path), true) = (source, is_reversed) {
                self.effects.push(Effect::Discard {
                    work: Work::Unstaged,
                    path,
                    except: Vec::new(),
                });
            }
        }
        for line in text.lines().filter(|line| line.starts_with(['*', '+'])) {
            let after = |marks: &[&str]| marks.iter().find_map(|mark| line.strip_prefix(mark));
            if let Some(file) = after(&["*** Delete File: "]) {
                self.change(Change::Delete, file.trim())?;
            } else if let Some(file) =
                after(&["*** Update File: ", "*** Add File: ", "*** Move to: ", "+++ b/"])
            {
                self.change(Change::Tool, file.split('\t').next().unwrap_or(file).trim())?;
            }
        }
        Ok(())
    }

    /// Notes that a program is handed a secret file to keep where others can read it.
    pub(super) fn expose(&mut self, file: &str, act: &str) -> Step<()> {
        if let Some(path) =
            self.paths(file)?.into_iter().find(|path| kinds::is_secret(&plain(path)))
        {
            self.stop(
                Rule::Secret,
                format!("it {act} {}, which holds secrets", plain(name_of(&path))),
            );
        }
        Ok(())
    }
}
