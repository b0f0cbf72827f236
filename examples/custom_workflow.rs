//! A workflow and a guard of your own: a hotfix has one gate, and must be in the changelog.

use harness::{
    Builder, Context, Contract, Criterion, End, Guards, Halt, Kind, Person, Refusal, StartOptions,
    Terms, testing::MemoryWorkspace,
};

harness::workflow! {
    /// Work first, then one sign-off.
    mod hotfix {
        tracks { Standard: Working, gates [SigningOff]; }

        /// The agent is at work.
        Working("work").writes(Writes::Scope).goal("Mend it, and say so in the changelog.") {
            verify -> SigningOff.when(["in-scope", "checks-pass", "in-changelog"]);
        }
        /// A person must sign off.
        SigningOff("sign_off").gate("accept") {
            accept -> Shipped.when("fresh");
            reject -> Working;
        }
        /// It is done.
        Shipped("shipped").end(End::Accepted) {}
    }
}

fn in_changelog(context: &Context<'_>) -> Option<Refusal> {
    let is_there = context.facts.change.files.iter().any(|file| file.path == "CHANGELOG.md");
    (!is_there)
        .then(|| Refusal::new("no-changelog", "the changelog is untouched", "add a line to it"))
}

fn main() -> harness::Result<()> {
    let files = MemoryWorkspace::new([
        ("harness.toml", "checks.test.run = 'test'"),
        ("src/refund", "10.04"),
    ]);
    let checks = files.executor(|_, read| read("src/refund").as_deref() == Some("10.05"));
    let workflow =
        hotfix::definition().build(&Guards::default().with("in-changelog", in_changelog))?;
    println!("{}", workflow.to_mermaid());
    let harness = Builder::new(files.clone(), checks).workflow(workflow).build();

    let contract = Contract::new(Kind::Bug, "Refunds round down", "10.045 is refunded as 10.04")
        .scope(["src/**", "CHANGELOG.md"])
        .criterion(Criterion::new("Half cents round up").check("test"));
    let hotfix::AnyTask::Working(task) =
        harness.start_with(contract, &StartOptions::default())?.try_into()?
    else {
        panic!("a hotfix begins at work");
    };

    files.write("src/refund", "10.05");
    let Err(Halt::Refused { task, refusals }) = task.verify() else {
        panic!("the guard let it by")
    };
    assert_eq!(refusals[0].code, "no-changelog");

    files.write("CHANGELOG.md", "Half cents round up.");
    let task = task.verify()?.accept(Person::asserted("on-call"), Terms::default())?;
    assert_eq!(task.state().end, Some(End::Accepted));
    Ok(())
}
