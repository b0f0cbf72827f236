//! `harness run`: the runner, with any program as its agent.

use std::num::NonZeroUsize;

use harness::{
    Activity, CommandAgent, End, Error, Event, Harness, Pause, Problem, Result, Runner, TaskId,
    Waiting,
};
use serde_json::{Value, json};

use crate::{
    output::{BOLD, DIM, Exit, Output, PLAIN, Text},
    progress::Progress,
    render,
    session::Session,
};

#[derive(clap::Args)]
pub struct Run {
    /// claude, codex or gemini, with any arguments for it. Or a shell command that reads a brief and prints a reply, both as JSON;
    /// with `{prompt}` in it, it gets the brief as that argument and answers in plain text
    #[arg(long, value_name = "COMMAND")]
    agent: String,
    /// The shell command that reviews each verified change
    #[arg(long, value_name = "COMMAND")]
    reviewer: Option<String>,
    /// Give the commands a prompt on standard input, not JSON
    #[arg(long)]
    prompt_only: bool,
    /// Run up to N tasks at once, each in its own worktree and branch beside this repository
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run every open task
    #[arg(long, conflicts_with = "tasks")]
    all: bool,
    /// The tasks to run, if not the current one. Several get a worktree each
    #[arg(value_name = "TASK")]
    tasks: Vec<String>,
}

impl Run {
    /// What `--agent` or `--reviewer` stands for. Every name and command is resolved here.
    fn program(&self, command: &str) -> Result<CommandAgent> {
        let words = shlex::split(command).unwrap_or_default();
        let is_own_command = self.prompt_only || command.contains("{prompt}");
        if let Some((Ok(host), arguments)) =
            words.split_first().map(|(name, rest)| (name.parse(), rest))
            && !is_own_command
        {
            return CommandAgent::host(host, arguments);
        }
        let program = CommandAgent::new(command)?;
        Ok(if self.prompt_only { program.prompt_only() } else { program })
    }

    pub fn run(self, session: &Session) -> Result<Output> {
        let agent = self.program(&self.agent)?;
        let reviewer = self.reviewer.as_deref().map(|command| self.program(command)).transpose()?;
        let runner = |harness: &Harness| -> Runner<'_> {
            reviewer.iter().cloned().fold(harness.runner(agent.clone()), Runner::reviewer)
        };
        let builder = session.cancellable()?.subscribe(tell);
        let tasks = self.tasks(session)?;
        match (&tasks[..], self.jobs) {
            ([task], None) if !self.all => {
                let harness = builder.subscribe(Progress::default()).build();
                outcome(&harness, task, runner(&harness).drive(task)?, true)
            }
            (_, jobs) => {
                let harness = builder.build();
                let pauses = harness.drive_each(&tasks, jobs.map_or(1, usize::from), runner);
                Ok(outcomes(&harness, &tasks, pauses))
            }
        }
    }

    fn tasks(&self, session: &Session) -> Result<Vec<TaskId>> {
        let harness = session.harness()?;
        if self.all && session.task.is_some() {
            return Err(
                Problem::new("`--all` and `--task` disagree", "give only one of them").into()
            );
        }
        let named = session.task.iter().chain(&self.tasks).map(|part| harness.find(Some(part)));
        let mut tasks = named.collect::<Result<Vec<_>>>()?;
        if self.all {
            let open = harness.list()?.into_iter().filter(|task| task.waiting != Waiting::Nobody);
            tasks.extend(open.map(|summary| summary.task));
        } else if tasks.is_empty() {
            tasks.push(harness.find(None)?);
        }
        let mut seen = std::collections::BTreeSet::new();
        tasks.retain(|task| seen.insert(task.clone()));
        Ok(tasks)
    }
}

/// A line on standard error for each step, since a run can take long.
fn tell(task: &TaskId, activity: Activity<'_>) {
    let Activity::Stored(entry) = activity else { return };
    let mut text = Text::default();
    for event in &entry.events {
        if matches!(
            event,
            Event::Turned { .. } | Event::Refused(_) | Event::Reviewed(_) | Event::Moved { .. }
        ) {
            let words = event.to_string();
            text.add(DIM, format!("{task} ")).line(PLAIN, words.lines().next().unwrap_or_default());
        }
        if let Event::Turned { reply, .. } = event {
            for note in &reply.notes {
                text.add(DIM, format!("{task} {}: ", note.kind)).line(PLAIN, &note.text);
            }
        }
    }
    text.eprint();
}

fn outcome(harness: &Harness, task: &TaskId, pause: Pause, in_full: bool) -> Result<Output> {
    let (state, there) = (harness.state(task)?, harness.worktree_of(task)?);
    let stopped = matches!(pause, Pause::Escalated(_)) || state.end == Some(End::Abandoned);
    let mut status = harness.status_as_stored(&state)?;
    // What an earlier attempt was refused for matters only if the run stopped on it.
    status.refusals.retain(|_| stopped);
    if harness.current()?.as_ref() != Some(task) {
        status.next.iter_mut().for_each(|next| *next += &format!(" --task {task}"));
    }
    let mut text = match &pause {
        Pause::AtGate(report) | Pause::Ended(report) if in_full => render::report(report),
        _ => Text::default(),
    };
    render::position(text.refusals(&status.refusals), &status);
    let worktree = there.root().display().to_string();
    if there.root() != harness.root() {
        text.add(DIM, "the work is in ").line(PLAIN, &worktree);
    }
    let mut output = Output::new(text, status).refused_if(stopped);
    output.json["worktree"] = json!(worktree);
    Ok(output)
}

/// Every task's outcome, and the worst of their exit statuses. With one task, its fields too.
fn outcomes(harness: &Harness, tasks: &[TaskId], pauses: Vec<Result<Pause>>) -> Output {
    let (mut text, mut each, mut exit) = (Text::default(), Vec::new(), Exit::Done);
    for (task, pause) in tasks.iter().zip(pauses) {
        let output = pause.and_then(|pause| outcome(harness, task, pause, false)).unwrap_or_else(
            |error: Error| {
                text.line(BOLD, task);
                let mut output = Output::from(error);
                output.json["task"] = json!(task);
                output
            },
        );
        text.append(&output.text);
        exit = exit.max(output.exit);
        each.push(output.json);
    }
    if tasks.is_empty() {
        text.line(PLAIN, "No task is open.");
    }
    let mut json: Value = if let [only] = &each[..] { only.clone() } else { json!({}) };
    json["tasks"] = json!(each);
    Output { text, json, exit }
}
