//! Four runners share twenty tasks, and a person passes their gates. Each thread stands for a machine.
//!
//! It claims whatever it finds, so give it an empty database:
//! `.ci/postgres cargo run -p gated-harness-postgres --example fleet`.

use std::{collections::HashMap, error::Error, sync::Arc, thread, time::Duration};

use harness::{
    Brief, Builder, Command, Contract, Criterion, Kind, Person, Reply, Store, TaskId, Terms,
    Waiting, testing::MemoryWorkspace,
};
use harness_postgres::PostgresStore;

/// Each task's files. Real runners have a shared volume, or fetch a branch.
type Worktrees = HashMap<TaskId, MemoryWorkspace>;

fn builder(files: &MemoryWorkspace, store: Arc<dyn Store>) -> Builder {
    let checks = files.executor(|_, read| read("src/refund").as_deref() == Some("10.05"));
    Builder::new(files.clone(), checks).store(store)
}

fn runner(url: &str, name: &str, worktrees: &Worktrees) -> harness::Result<()> {
    let queue = PostgresStore::connect(url)?;
    while let Some(lease) = queue.claim(name, Duration::from_secs(30))? {
        let files = &worktrees[lease.task()];
        let harness = builder(files, lease.store()).cancel(lease.lost()).build();
        let agent = |brief: &Brief| {
            println!("{name} works on {}", brief.task);
            files.write("src/refund", "10.05");
            Ok(Reply::done("Rounds half up"))
        };
        harness.runner(agent).drive(lease.task())?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let url = std::env::var("HARNESS_POSTGRES_URL").map_err(|_| "set HARNESS_POSTGRES_URL")?;
    let store = Arc::new(PostgresStore::connect(&url)?);
    assert!(store.tasks()?.is_empty(), "this example needs an empty database");

    let mut worktrees = Worktrees::new();
    for _ in 0..20 {
        let files = MemoryWorkspace::new([
            ("harness.toml", "checks.test.run = 'test'"),
            ("src/refund", "10.04"),
        ]);
        let contract =
            Contract::new(Kind::Bug, "Refunds round down", "10.045 is refunded as 10.04")
                .scope(["src/**"])
                .criterion(Criterion::new("Half cents round up").check("test"));
        let harness = builder(&files, store.clone()).build();
        let task = harness.start(contract)?.id().clone();
        harness.execute(&task, Command::Approve(Person::asserted("lead")))?.into_result()?;
        worktrees.insert(task, files);
    }

    thread::scope(|threads| {
        let (url, worktrees) = (&url, &worktrees);
        let runners =
            ["a", "b", "c", "d"].map(|name| threads.spawn(move || runner(url, name, worktrees)));
        runners.into_iter().try_for_each(|runner| runner.join().expect("no runner panics"))
    })?;

    for (task, files) in &worktrees {
        let harness = builder(files, store.clone()).build();
        harness
            .execute(task, Command::Accept(Person::asserted("lead"), Terms::default()))?
            .into_result()?;
        assert_eq!(harness.summary(task)?.waiting, Waiting::Nobody);
    }
    println!("{} tasks accepted", worktrees.len());
    Ok(())
}
