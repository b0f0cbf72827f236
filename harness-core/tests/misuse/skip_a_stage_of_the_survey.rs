use harness_core::{Person, survey::{Discovering, Task}};

fn confirm_without_a_plan(task: Task<Discovering>) {
    let _ = task.approve(Person::asserted("lead"));
}

fn main() {}
