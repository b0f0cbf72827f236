//! One function for each command.

pub mod adr;
pub mod claims;
pub mod context;
mod demo;
pub mod evidence;
pub mod gates;
pub mod guard;
pub mod hosts;
pub mod import;
pub mod inspect;
pub mod learning;
pub mod rule;
pub mod run;
pub mod setup;
mod stats;
pub mod steps;
pub mod team;
pub mod testimony;
pub mod workflow;

use harness::Result;

use crate::{args::Command, output::Output, session::Session};

pub fn run(command: Command, session: &Session) -> Result<Output> {
    match command {
        Command::Init(init) => init.run(session),
        Command::Uninstall(uninstall) => uninstall.run(session),
        Command::Hook { .. } | Command::Mcp => unreachable!("`main` runs it"),
        Command::Demo => demo::run(),
        Command::Completions(completions) => Ok(completions.run()),
        Command::Man => setup::manual(),
        Command::Start(start) => start.run(session),
        Command::Import(import) => import.run(session),
        Command::Baseline => session.execute(harness::Command::Baseline),
        Command::Verify(verify) => verify.run(session),
        Command::Report(report) => report.run(session),
        Command::Next(next) => next.run(session),
        Command::Step(step) => step.run(session),
        Command::Run(run) => run.run(session),
        Command::Note(note) => note.run(session),
        Command::Observe(observe) => observe.run(session),
        Command::Amend(amend) => amend.run(session),
        Command::Waive(waive) => waive.run(session),
        Command::Escalate(escalate) => escalate.run(session),
        Command::Abandon(reason) => session.execute(harness::Command::Abandon(reason.text())),
        Command::Opinion(opinion) => opinion.run(session),
        Command::Approve(confirm) => gates::approve(session, &confirm),
        Command::Accept(accept) => accept.run(session),
        Command::Reject(ruling) => ruling.reject(session),
        Command::Resume(ruling) => ruling.resume(session),
        Command::Close(ruling) => ruling.close(session),
        Command::Status => inspect::status(session),
        Command::Review(review) => review.run(session),
        Command::Brief(brief) => brief.run(session),
        Command::Stats => stats::run(session),
        Command::Mistake(mistake) => mistake.run(session),
        Command::Retro => learning::retro(session),
        Command::Audit => learning::audit(session),
        Command::Promote(promote) => promote.run(session),
        Command::Log(log) => log.run(session),
        Command::List => inspect::list(session),
        Command::Switch(switch) => switch.run(session),
        Command::Triage(start) => start.triage(session),
        Command::Share(share) => share.run(session),
        Command::Ci(ci) => ci.run(session),
        Command::Recover => team::recover(session),
        Command::Check(check) => check.run(session),
        Command::Claims => claims::find(session),
        Command::Guard(guard) => guard.run(session),
        Command::Context(context) => context.run(session),
        Command::Rule(rule) => rule.run(session),
        Command::Adr(adr) => adr.run(session),
        Command::Doctor(doctor) => doctor.run(session),
        Command::Evidence(evidence) => evidence.run(session),
        Command::Workflow(workflow) => workflow.run(session),
        Command::Schema(schema) => Ok(schema.run()),
    }
}
