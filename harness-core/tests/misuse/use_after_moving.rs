use harness_core::standard::{AwaitingReport, Task};

fn report_twice(task: Task<AwaitingReport>) {
    let _ = task.report("Done");
    let _ = task.report("Done again");
}

fn main() {}
