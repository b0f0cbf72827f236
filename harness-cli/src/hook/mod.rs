//! `harness hook HOST`: answers an agent host in its own format. It runs before every tool call,
//! so it is dispatched before the command line is parsed.

mod claude;

use std::{
    io::{Read, Write},
    path::PathBuf,
    process::ExitCode,
};

use harness::guard::Place;

/// Runs the hook, if that is what the command line asks for.
pub fn dispatch() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next()? != "hook" {
        return None;
    }
    if arguments.next().is_none_or(|host| host != "claude") {
        eprintln!("usage: harness hook claude");
        return Some(ExitCode::from(2));
    }
    let mut payload = Vec::with_capacity(4096);
    // A payload that was cut short is no JSON, and so asks.
    let _ = std::io::stdin().lock().read_to_end(&mut payload);
    let written = claude::reply(&payload)
        .map_or(Ok(()), |reply| std::io::stdout().write_all((reply + "\n").as_bytes()));
    Some(if written.is_ok() { ExitCode::SUCCESS } else { ExitCode::from(2) })
}

/// The place of a working directory, with what this process's environment says of it.
pub fn place(cwd: Option<PathBuf>) -> Place {
    let mut place =
        Place::new(cwd.filter(|cwd| !cwd.as_os_str().is_empty()).unwrap_or_else(|| ".".into()));
    place.home =
        std::env::var_os("HOME").or_else(|| std::env::var_os("USERPROFILE")).map(Into::into);
    let own = std::env::var_os("TMPDIR").and_then(|temp| std::fs::canonicalize(temp).ok());
    place.temp.splice(..0, own);
    place
}
