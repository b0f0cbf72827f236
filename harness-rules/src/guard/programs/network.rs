//! Programs that speak HTTP.

use super::{Args, Call, database};
use crate::guard::{
    Rule,
    effect::Change,
    shell::{
        Shell,
        fuel::Step,
        rewritten,
        value::{Source, plain},
    },
    wildcard,
};

const BODIES: &str =
    "-d -F --data --data-binary --data-raw --data-urlencode --form --json --post-data";
const CURL: &str = "-o -X -H -u -A -T -w -m -b -c -x -d -F --output --request --header --user --upload-file --data \
    --data-binary --data-raw --data-urlencode --form --json --max-time --cacert --cert --key --retry";
const WGET: &str = "-O -P -o --output-document --method --post-file --post-data --header";

pub fn fetch(shell: &mut Shell<'_>, call: &Call<'_>) -> Step<String> {
    let is_curl = call.name == "curl";
    let args = Args::new(call.arguments, if is_curl { CURL } else { WGET });
    let operands = args.operands();
    let url = plain(
        operands
            .iter()
            .find(|word| word.contains(['/', '.', ':']))
            .or(operands.last())
            .unwrap_or(&""),
    );
    let is_local =
        ["localhost", "127.0.0.1", "0.0.0.0", "[::1]"].iter().any(|host| url.contains(host))
            || url.starts_with(':');
    let method = args.value("-X --request --method").or(args.operand(0)).unwrap_or_default();
    let is_data_store = wildcard::any("*:9200* *:5984* *:8123* *:6333*", &url);
    let empties = wildcard::any("*_delete_by_query* */flush* */purge*", &url);
    if (method.eq_ignore_ascii_case("delete") || empties) && (!is_local || is_data_store) {
        shell.stop(Rule::Destroy, "it asks a server to delete something".into());
    } else if is_data_store {
        database::query(shell, call)?;
    }

    let bodies = args.values(BODIES);
    let mut files = args.values("-T --upload-file --post-file");
    files.extend(
        bodies
            .iter()
            .filter_map(|body| body.strip_prefix('@').or_else(|| Some(body.split_once("=@")?.1))),
    );
    let mut sent = if files.is_empty() { String::new() } else { shell.input_of(&files, call)? };
    // A token in a request is in use; a whole file is being given away.
    for source in shell.sources(&bodies.concat())? {
        if let Source::Content(path) = source {
            sent += &shell.contents([path.as_str()])?;
        }
    }
    shell.show(&sent)?;

    let content = rewritten(&shell.contents(url.strip_prefix("file://"))?);
    match args
        .value(if is_curl { "-o --output" } else { "-O --output-document" })
        .filter(|file| *file != "-")
    {
        Some(file) => {
            shell.change(Change::Overwrite, file)?;
            shell.store(file, &content, false).map(|()| String::new())
        }
        None => Ok(content),
    }
}
