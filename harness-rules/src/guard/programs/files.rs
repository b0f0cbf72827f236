//! Programs that delete, copy, move and create files.

use super::{Args, Call};
use crate::guard::{
    Rule,
    disk::{Kind, name_of, tidy, within},
    effect::{Change, Effect},
    kinds,
    shell::{
        Shell,
        fuel::{self, Step},
        rewritten,
        value::{STAR, Source, as_glob, has_marks, is_known, plain},
    },
    wildcard,
};

pub fn remove(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    let args = Args::new(
        call.arguments,
        if call.name == "shred" { "-n -s --iterations --size" } else { "" },
    );
    let is_rehearsal = args.is_rehearsal();
    let takes_folders = call.name != "rm" || args.has("-r -R --recursive");
    for operand in
        args.operands().into_iter().filter(|operand| !operand.is_empty() && !is_rehearsal)
    {
        match call.name {
            "rimraf" | "del-cli" => shell.change(Change::Delete, &as_glob(operand))?,
            _ if takes_folders || shell.is_remote => shell.change(Change::Delete, operand)?,
            _ => {
                let mut paths = shell.paths(operand)?;
                // Without `-r`, folders stay. Among very many paths, they are not told apart.
                if paths.len() < 1000 {
                    paths.retain(|path| {
                        shell.kind(path) != Kind::Folder || shell.disk.kind(path) == Kind::Link
                    });
                }
                shell.change_all(Change::Delete, operand, paths)?;
            }
        }
    }
    Ok(String::new())
}

pub fn copy(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    let valued = match call.name {
        "rsync" => "-e -f --exclude --include --filter --exclude-from --files-from --rsh",
        "scp" => "-i -P -o -F -J",
        _ => "-t -S -m -o -g --target-directory",
    };
    let args = Args::new(call.arguments, valued);
    let mut sources = args.operands();
    let folder = args.value("-t --target-directory");
    let Some(target) = folder.or_else(|| sources.pop()) else { return Ok(String::new()) };
    if args.is_rehearsal() || (call.name == "rsync" && args.has("-n --list-only")) {
        return Ok(String::new());
    }
    let is_far = |path: &str| {
        matches!(call.name, "rsync" | "scp")
            && path.split('/').next().is_some_and(|host| host.contains(':'))
    };
    let mirrors =
        args.has("--delete --del --delete-after --delete-before --delete-during --delete-excluded");
    if is_far(target) {
        if mirrors || wildcard::any("*prod* *:/var/www* *:/srv/*", target) {
            shell.stop(
                if mirrors { Rule::Destroy } else { Rule::Publish },
                format!("it replaces what is at {}", plain(target)),
            );
        }
        let sent = shell.contents(sources)?;
        return shell.show(&sent).map(|()| String::new());
    }
    if matches!(target, "/dev/stdout" | "/dev/stderr" | "/dev/tty") {
        return shell.contents(sources);
    }
    let is_into = folder.is_some()
        || target.ends_with('/')
        || (shell.kind(target) == Kind::Folder && !args.has("-T"));
    for source in sources {
        let takes_inside =
            source.ends_with("/.") || (call.name == "rsync" && source.ends_with('/'));
        for from in shell.paths(source)? {
            let to = if is_into && !takes_inside {
                format!("{target}/{}", name_of(&from))
            } else {
                target.to_owned()
            };
            let to = tidy(&shell.absolute(&to));
            if mirrors {
                shell.change(Change::Delete, &to)?;
            }
            transfer(shell, call.name, &args, &tidy(&from), &to)?;
        }
    }
    Ok(String::new())
}

fn transfer(
    shell: &mut Shell<'_>,
    program: &str,
    args: &Args<'_>,
    from: &str,
    to: &str,
) -> Step<()> {
    shell.fuel.burn(fuel::FILE_ACCESS)?;
    let (content, moves) =
        (shell.contents([from])?, program == "mv" || args.has("--remove-source-files"));
    let keeps_target = match program {
        "ln" => !args.has("-f --force"),
        _ => {
            args.has("-n -i -b --no-clobber --backup --interactive --ignore-existing --update=none")
        }
    };
    // `filter file > new && mv new file` is an edit.
    let is_edit = shell
        .sources(&content)?
        .iter()
        .any(|source| matches!(source, Source::Content(path) if tidy(path) == to));
    let how = if keeps_target || is_edit { Change::Edit } else { Change::Overwrite };
    if moves {
        shell.change(if to == "/dev/null" { Change::Delete } else { Change::MoveAway }, from)?;
        shell.moved.push((to.into(), from.into()));
    } else if program != "ln" && !has_marks(from) && to != "/dev/null" {
        shell.effects.push(Effect::Copied(from.into()));
    }
    if shell.kind(from) == Kind::Folder && program != "ln" {
        if shell.kind(to) == Kind::Folder
            && !kinds::is_made(name_of(to))
            && !shell.scene.is_temp(to)
        {
            for (name, _) in
                shell.disk.entries(from)?.into_iter().filter(|(name, _)| name != ".git")
            {
                shell.deeper(|shell| {
                    transfer(shell, "cp", args, &format!("{from}/{name}"), &format!("{to}/{name}"))
                })?;
            }
            return Ok(());
        }
        if kinds::is_secret(from) {
            shell.show(&content)?;
        }
        shell.made_folder(to);
        return shell.change(Change::Edit, to);
    }
    if program == "ln" && !keeps_target && shell.disk.kind(to) == Kind::Link {
        return shell.change(Change::MoveAway, to);
    }
    shell.change(how, to)?;
    if shell.scene.is_temp(to) && !kinds::is_secret(to) && !moves {
        shell.show(&content)?;
    }
    shell.store(to, &content, false)
}

pub fn write(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    let args = Args::new(call.arguments, "-m -s --size -r -d -t --mode");
    let setting = |key: &str| call.arguments.iter().find_map(|word| word.strip_prefix(key));
    if call.name == "dd" {
        let content = shell.input_of(&Vec::from_iter(setting("if=")), call)?;
        let Some(file) = setting("of=") else { return Ok(content) };
        shell.change(Change::Overwrite, file)?;
        return shell.store(file, &content, false).map(|()| String::new());
    }
    let appends = args.has("-a --append");
    for file in args.operands() {
        match call.name {
            "mkdir" => shell.made_folder(file),
            "touch" if shell.kind(file) != Kind::Missing => {}
            "touch" | "sponge" => shell.change(Change::Edit, file)?,
            "truncate" => shell.change(Change::Overwrite, file)?,
            _ => {
                shell.change(if appends { Change::Edit } else { Change::Overwrite }, file)?;
                shell.store(file, call.input, appends)?;
            }
        }
    }
    Ok(if call.name == "tee" { call.input.into() } else { String::new() })
}

pub fn permissions(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    let is_mode = |word: &&String| !wildcard::any("-R -v -f -c -h -Rf -Rv --*", word);
    let mut words = call.arguments.iter().filter(is_mode);
    let (mode, is_deep) = (
        words.next().map_or("", String::as_str),
        Args::new(call.arguments, "").has("-R --recursive"),
    );
    let is_sweeping =
        call.name != "chmod" || wildcard::any("777 0777 000 0000 666 a+rwx a-rwx", mode);
    let takes_running =
        call.name == "chmod" && wildcard::any("*-*x* 0 000 [0246]?? 0[0246]??", mode);
    for word in words {
        for path in shell.paths(word)?.iter().map(|path| tidy(&plain(path))).collect::<Vec<_>>() {
            let holds = |kept: Option<&str>| kept.is_some_and(|kept| within(kept, &path));
            let is_vital = kinds::is_system(&path) && !path.contains("/.ssh")
                || path.matches('/').count() == 1;
            if kinds::is_harness_state(&path) || (takes_running && kinds::is_git_hook(&path)) {
                shell.change(Change::MoveAway, &path)?;
            } else if !shell.is_remote
                && ((is_deep && (is_vital || holds(shell.scene.home)))
                    || (is_sweeping && is_vital)
                    || (is_sweeping
                        && call.name == "chmod"
                        && (path.contains("/.ssh") || (is_deep && holds(shell.scene.root)))))
            {
                shell.stop(
                    Rule::Destroy,
                    format!("it changes the rights of {path}, and the old ones are not kept"),
                );
            }
        }
    }
    Ok(String::new())
}

pub fn archive(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    let mut arguments = call.arguments.to_vec();
    if let Some(first) =
        arguments.first_mut().filter(|first| call.name.ends_with("tar") && !first.starts_with('-'))
    {
        first.insert(0, '-');
    }
    let args = Args::new(
        &arguments,
        if call.name.ends_with("tar") { "-f -C --file --directory --exclude" } else { "-d -x" },
    );
    let mut members = args.operands();
    let (file, packs) = match call.name {
        "zip" | "unzip" if members.is_empty() => return Ok(String::new()),
        "zip" | "unzip" => (members.remove(0), call.name == "zip"),
        _ => (args.value("-f --file").unwrap_or("-"), args.has("-c -r --create")),
    };
    let folder = args.value("-C --directory -d").unwrap_or(".");
    let members: Vec<String> = members
        .iter()
        .map(
            |name| {
                if name.starts_with('/') { name.to_string() } else { format!("{folder}/{name}") }
            },
        )
        .collect();
    let content = shell.contents(members.iter().map(String::as_str))?;
    if !packs {
        let prints = args.has("-O --to-stdout") || (call.name == "unzip" && args.has("-p"));
        return Ok(rewritten(if prints { &content } else { "" }));
    }
    for member in members
        .iter()
        .filter(|_| args.has("--remove-files") || (call.name == "zip" && args.has("-m")))
    {
        shell.change(Change::MoveAway, member)?;
        shell.moved.push((tidy(&shell.absolute(file)), shell.absolute(member)));
    }
    for member in members
        .iter()
        .filter(|_| !args.has("--remove-files -m"))
        .filter(|member| is_known(member) && !member.contains(STAR) && !args.has("--exclude -x"))
    {
        shell.effects.push(Effect::Copied(shell.absolute(member)));
    }
    if file == "-" {
        return Ok(rewritten(&content));
    }
    shell.change(Change::Edit, file)?;
    shell.store(file, &rewritten(&content), false).map(|()| String::new())
}
