//! The typed API alone. A call out of order does not compile; a refused one hands the task back.

use harness::{
    Builder, Contract, Criterion, End, Halt, Kind, Person, Terms, standard::*,
    testing::MemoryWorkspace,
};

fn main() -> harness::Result<()> {
    let files = MemoryWorkspace::new([
        ("harness.toml", "checks.test.run = 'test'"),
        ("src/refund", "10.04"),
    ]);
    let checks = files.executor(|_, read| read("src/refund").as_deref() == Some("10.05"));
    let harness = Builder::new(files.clone(), checks).build();

    let contract = Contract::new(Kind::Bug, "Refunds round down", "10.045 is refunded as 10.04")
        .scope(["src/**"])
        .criterion(Criterion::new("Half cents round up").check("test"));
    let AnyTask::AwaitingApproval(task) = harness.start(contract)? else { panic!("not at G0") };
    let Approved::AwaitingBaseline(task) = task.approve(Person::asserted("lead"))? else {
        panic!("a new task has no baseline");
    };
    let task: Task<Implementing> = task.baseline()?;

    files.write("src/refund", "10.06");
    let Err(Halt::Refused { task, refusals }) = task.verify() else { panic!("10.06 passed") };
    println!("refused: {}", refusals[0].message);

    files.write("src/refund", "10.05");
    let Reported::AwaitingAcceptance(task) = task.verify()?.report("Rounds half up")? else {
        panic!("not at G1");
    };
    let task: Task<Accepted> = task.accept(Person::asserted("lead"), Terms::default())?;
    assert_eq!(task.state().end, Some(End::Accepted));
    println!("{task:?}");
    Ok(())
}
