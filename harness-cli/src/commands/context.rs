//! What some work needs to know, and what is wrong with what there is to know.

use std::path::{Path, PathBuf};

use harness::{
    Harness, Kind, PathSet, Problem, Result, Waiting,
    knowledge::{Query, Severity},
};

use crate::{
    output::{BAD, CAUTION, DIM, GOOD, Output, PLAIN, Text},
    session::Session,
};

/// A path or glob as typed in the working directory, relative to the root.
pub fn from_root(harness: &Harness, typed: &Path) -> Result<String> {
    let whole = std::env::current_dir().unwrap_or_default().join(typed);
    let real = || {
        whole.ancestors().find_map(|known| {
            Some(known.canonicalize().ok()?.join(whole.strip_prefix(known).ok()?))
        })
    };
    let inside =
        |path: &Path| Some(format!("./{}", path.strip_prefix(harness.root()).ok()?.display()));
    let paths = PathSet::new(inside(&whole).or_else(|| inside(&real()?)));
    Problem::none(paths.problems("path"))?;
    let outside = || {
        Problem::new(
            format!("{} is outside the repository", typed.display()),
            "give a path inside it",
        )
        .into()
    };
    paths.patterns().first().cloned().ok_or_else(outside)
}

#[derive(clap::Args)]
pub struct Context {
    /// Files, folders or globs. By default the open task's scope, or else this folder
    paths: Vec<PathBuf>,
    /// The most bytes to print
    #[arg(long, value_name = "BYTES", default_value_t = Query::BUDGET)]
    budget: usize,
    /// The kind of work. By default the open task's
    #[arg(long)]
    kind: Option<Kind>,
}

impl Context {
    pub fn run(self, session: &Session) -> Result<Output> {
        let harness = session.harness()?;
        let task = match &session.task {
            Some(part) => Some(harness.find(Some(part))?),
            None => harness
                .current()?
                .filter(|task| harness.summary(task).is_ok_and(|it| it.waiting != Waiting::Nobody)),
        };
        let of_task = task
            .as_ref()
            .map(|task| harness.state(task))
            .transpose()?
            .map(|state| harness.work_of(&state));
        let kind = self.kind.or(of_task.as_ref().and_then(|work| work.kind));
        let typed =
            self.paths.iter().map(|path| from_root(&harness, path)).collect::<Result<Vec<_>>>()?;
        let mut query = Query::new(match of_task {
            _ if !typed.is_empty() => harness.work(typed),
            Some(work) => work,
            None => harness.work(
                from_root(&harness, Path::new(".")).into_iter().filter(|folder| folder != "**"),
            ),
        });
        (query.work.kind, query.budget) = (kind, self.budget);
        let routed = task
            .map_or_else(|| harness.context(&query), |task| harness.task_context(&task, &query))?;

        let (document, signal) = (routed.to_string(), routed.signal);
        let mut text = Text::default();
        text.document(&document);
        let mut output = Output::new(text, &routed);
        output.json["bytes"] = document.len().into();
        let summary = format!(
            "{} of {} bytes; signal-to-noise {:.2} ({} of {} instructions apply); {} left out, {} do not apply",
            document.len(),
            self.budget,
            signal.ratio,
            signal.applying,
            signal.loaded,
            routed.left_out.len(),
            signal.not_applying
        );
        // The budget is for all that is printed, so a full page has its figures on the other stream.
        match document.len() + summary.len() < self.budget {
            true => drop(output.text.line(DIM, summary)),
            false => Text::default().line(DIM, summary).eprint(),
        }
        Ok(output)
    }
}

#[derive(clap::Args)]
pub struct Doctor {
    /// Also name rules that have no owner, or that never fire
    #[arg(long)]
    all: bool,
    /// Print SARIF
    #[arg(long)]
    sarif: bool,
}

impl Doctor {
    pub fn run(self, session: &Session) -> Result<Output> {
        let diagnosis = session.harness()?.doctor(self.all)?;
        if self.sarif {
            let log = diagnosis.to_sarif();
            return Ok(Output { json: log.clone(), ..Output::document("", &format!("{log:#}")) }
                .refused_if(diagnosis.has_errors()));
        }
        let mut text = Text::default();
        for finding in &diagnosis.findings {
            let (style, mark) =
                if finding.severity == Severity::Error { (BAD, "✗ ") } else { (CAUTION, "! ") };
            let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
            text.add(style, mark)
                .add(PLAIN, format!("{}{line}: {}", finding.path, finding.message))
                .line(DIM, format!(" [{}]", finding.code));
            text.line(PLAIN, format!("  → {}", finding.hint));
        }
        if diagnosis.findings.is_empty() {
            text.add(GOOD, "✓ ").line(PLAIN, "nothing to mend");
        }
        for answer in &diagnosis.questions {
            text.add(PLAIN, format!("{:<27}", answer.question));
            text.add(
                if answer.yes { GOOD } else { CAUTION },
                if answer.yes { "yes" } else { "no" },
            )
            .line(DIM, format!(": {}", answer.detail));
        }
        Ok(Output::new(text, &diagnosis).refused_if(diagnosis.has_errors()))
    }
}
