//! The tools. Each is a type, whose fields are its arguments, and a line in [`all`].
//! None may take a [`harness::Person`]: gates are not the agent's.

use std::sync::Arc;

use harness::{
    Cause, Command, Contract, Escalation, Harness, Note, NoteKind, PathSet, Problem, Response,
    Result, StartOptions, TaskId,
    learning::{Mistake, MistakeCause},
};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    commands::{
        adr,
        context::{routed, task_at_hand},
        rule,
    },
    output::{Output, Text},
    render,
};

pub fn all() -> Vec<Tool> {
    vec![
        Tool::new(
            "propose",
            "Open a task with a contract, before changing any file. A person approves it, unless it is light.",
            propose,
        ),
        Tool::new("status", "Where the task stands, and the next step.", status).read_only(),
        Tool::new(
            "baseline",
            "Run the checks before the change. For a bug, they must show it.",
            |at, Nothing {}| at.execute(Command::Baseline),
        ),
        Tool::new(
            "verify",
            "Run the checks on the change. Only this is evidence that they pass.",
            |at, Verify { fresh }| at.execute(Command::Verify { fresh }),
        ),
        Tool::new(
            "note",
            "Record an observation, an assumption, a deviation or something left undone.",
            |at, note: Note| at.execute(Command::Note(note)),
        ),
        Tool::new("ask", "Suspend the task with a question for a person. Then end your turn.", ask),
        Tool::new("report", "Hand in the verified work.", report),
        Tool::new("brief", "All that is needed to go on with the task after losing its context.", brief).read_only(),
        Tool::new("mistake", "Record a mistake, so that a person can turn it into a check. Reuse a slug when it recurs.", mistake),
Tool::new("context", "The rules, instructions and decisions for some paths, or for the task. Read it before you design a change.", context).read_only(),
Tool::new("rules", "Every rule of the project.", |at, Nothing {}| rule::list(&at.harness)).read_only(),
Tool::new("decisions", "Every decision record or, for one, what it rejected and why.", decisions).read_only(),
    ]
}

type Run = dyn Fn(&Worktree, JsonObject) -> Result<Output> + Send + Sync;

pub struct Tool {
    pub listing: rmcp::model::Tool,
    pub run: Arc<Run>,
}

impl Tool {
    fn new<A: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        about: &'static str,
        run: fn(&Worktree, A) -> Result<Output>,
    ) -> Self {
        // Some models cannot follow a reference in a schema.
        let settings = SchemaSettings::draft2020_12()
            .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
        let mut schema = settings.into_generator().into_root_schema_for::<A>();
        let schema = schema.ensure_object();
        schema.retain(|key, _| key != "title" && key != "description");
        schema.entry("properties").or_insert(JsonObject::new().into());
        let run = move |at: &Worktree, arguments: JsonObject| {
            let arguments = serde_json::from_value(arguments.into());
            run(
                at,
                arguments.map_err(|fault| {
                    Problem::new(fault.to_string(), format!("see the input schema of `{name}`"))
                })?,
            )
        };
        Self { listing: rmcp::model::Tool::new(name, about, schema.clone()), run: Arc::new(run) }
    }

    fn read_only(self) -> Self {
        Self { listing: self.listing.annotate(ToolAnnotations::new().read_only(true)), ..self }
    }
}

/// Where a tool acts.
pub struct Worktree {
    pub harness: Harness,
    /// What `--task` said.
    pub task: Option<String>,
}

impl Worktree {
    fn task(&self) -> Result<TaskId> {
        self.harness.find(self.task.as_deref())
    }

    fn execute(&self, command: Command) -> Result<Output> {
        let task = self.task()?;
        let seq = self.harness.state(&task)?.seq;
        render::response(&self.harness, seq, self.harness.execute(&task, command)?)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Nothing {}

fn propose(at: &Worktree, contract: Contract) -> Result<Output> {
    let task = at.harness.start_with(contract, &StartOptions::default())?;
    render::response(&at.harness, 0, Response { state: task.state().clone(), refusals: Vec::new() })
}

fn status(at: &Worktree, _: Nothing) -> Result<Output> {
    let (status, mut text) = (at.harness.status(&at.task()?)?, Text::default());
    render::position(text.refusals(&status.refusals), &status);
    Ok(Output::new(text, status))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Verify {
    /// Run every check, even where an earlier result still holds.
    #[serde(default)]
    fresh: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ask {
    /// What the person is asked.
    question: String,
    /// Whether you cannot go on at all without it.
    #[serde(default)]
    blocked: bool,
}

fn ask(at: &Worktree, Ask { question, blocked }: Ask) -> Result<Output> {
    at.execute(Command::Escalate(Escalation {
        cause: if blocked { Cause::Blocked } else { Cause::Question },
        question,
    }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Report {
    /// What was done. Its claims are held against the evidence.
    summary: String,
    /// What was left undone.
    #[serde(default)]
    not_done: Vec<String>,
    /// Departures from the contract or its plan.
    #[serde(default)]
    deviations: Vec<String>,
    /// What the person has to decide.
    #[serde(default)]
    decisions: Vec<String>,
}

fn report(at: &Worktree, report: Report) -> Result<Output> {
    let notes = [
        (NoteKind::NotDone, report.not_done),
        (NoteKind::Deviation, report.deviations),
        (NoteKind::Decision, report.decisions),
    ];
    crate::commands::steps::note_once(&at.harness, &at.task()?, notes)?;
    at.execute(Command::Report(report.summary))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Context {
    /// Files, folders or globs, from the repository's root. By default, the task's scope.
    #[serde(default)]
    paths: Vec<String>,
    /// The most bytes to return.
    budget: Option<usize>,
}

fn context(at: &Worktree, Context { paths, budget }: Context) -> Result<Output> {
    let harness = &at.harness;
    let paths = paths.iter().map(|path| harness.relative(&harness.root().join(path)));
    let task = task_at_hand(harness, at.task.as_deref())?;
    let mut query = harness.query(task.as_ref(), &paths.collect::<Result<Vec<_>>>()?)?;
    query.budget = budget.unwrap_or(query.budget);
    // Some hosts give the model the JSON, which must keep the budget too.
    Ok(Output::document("context", &routed(harness, task, &query)?.text.plain()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Decisions {
    /// One record's path, as the list gives it.
    path: Option<String>,
}

fn decisions(at: &Worktree, Decisions { path }: Decisions) -> Result<Output> {
    let Some(path) = path else { return adr::list(&at.harness) };
    let found = at.harness.adrs()?.into_iter().find(|adr| adr.path == path);
    let unknown =
        || Problem::new(format!("`{path}` is no record"), "leave `path` out for the list");
    Ok(adr::show(&found.ok_or_else(unknown)?))
}

fn brief(at: &Worktree, _: Nothing) -> Result<Output> {
    let handoff = at.harness.handoff(&at.task()?)?;
    Ok(Output { json: serde_json::json!(handoff), ..Output::document("", &handoff.to_string()) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewMistake {
    /// A short name.
    slug: String,
    /// What it is about, such as `billing` or `git`.
    category: String,
    /// What happened.
    what: String,
    /// Why.
    cause: MistakeCause,
    /// Whether it is likely to happen again.
    likely_again: bool,
    /// Whether it is costly.
    costly: bool,
    /// Whether a program could notice it.
    detectable: bool,
    /// Where it happened.
    #[serde(default)]
    paths: PathSet,
}

fn mistake(at: &Worktree, new: NewMistake) -> Result<Output> {
    let NewMistake { slug, category, what, cause, likely_again, costly, detectable, paths } = new;
    let (date, task) = (at.harness.today(), at.task().ok());
    let mistake = Mistake {
        slug,
        category,
        what,
        cause,
        likely_again,
        costly,
        detectable,
        date,
        paths,
        task,
        settled: None,
    };
    Ok(Output::document("file", &at.harness.add_mistake(mistake)?.display().to_string()))
}
