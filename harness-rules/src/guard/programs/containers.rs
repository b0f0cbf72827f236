//! `docker run`, whose command reaches the host's files through its mounts.

use super::{Args, Call};
use crate::guard::{
    disk::{tidy, within},
    effect::Effect,
    shell::{
        Shell,
        fuel::{self, Step},
        rewritten,
    },
};

const VALUED: &str = "-v -e -u -w -p -m -h -l --volume --mount --env --env-file --user --workdir --publish --name \
    --network --entrypoint --platform --memory --cpus --gpus --label --add-host --restart --cap-add --tmpfs";

pub fn run(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    let args = Args::leading(&call.arguments[1..], VALUED);
    let mut mounts = Vec::new();
    for mount in args.values("-v --volume") {
        let mut sides = mount.split(':');
        if let (Some(host), Some(inside)) = (sides.next(), sides.next()) {
            // A named volume is data that no repository holds.
            let host = if host.starts_with(['/', '.']) {
                shell.absolute(host)
            } else {
                format!("/volumes/{host}")
            };
            mounts.push((inside.trim_end_matches('/'), tidy(&host)));
        }
    }
    shell.fuel.burn(
        mounts.len() * call.arguments.iter().map(|word| fuel::PART + word.len()).sum::<usize>(),
    )?;
    let on_host = |path: &str| {
        let mount = mounts.iter().find(|(inside, _)| !inside.is_empty() && within(path, inside));
        mount.map(|(inside, host)| format!("{host}{}", &path[inside.len()..]))
    };
    let translated = |word: &str| {
        let parts = word.split(' ').map(|part| on_host(part).unwrap_or_else(|| part.into()));
        parts.collect::<Vec<_>>().join(" ")
    };
    let words =
        args.value("--entrypoint").into_iter().chain(args.from(1).iter().map(String::as_str));
    let command: Vec<String> = words.map(translated).collect();
    shell.apart(|shell| {
        let scratch = shell.variable("TMPDIR") + "/container";
        shell.cwd = args.value("-w --workdir").and_then(on_host).unwrap_or(scratch).into();
        let start = shell.effects.len();
        let output = shell.child(&command, call.input)?;
        // The container's own files go with it anyway.
        let is_own = |path: &str| !mounts.iter().any(|(_, host)| within(path, host));
        let mut effects = shell.effects.split_off(start);
        effects.retain(|effect| !matches!(effect, Effect::Change(_, path) if is_own(path)));
        shell.effects.append(&mut effects);
        Ok(rewritten(&output))
    })
}
