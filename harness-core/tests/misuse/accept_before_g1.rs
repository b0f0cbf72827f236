use harness_core::{Person, Terms, standard::{Implementing, Task}};

fn skip_verification(task: Task<Implementing>) {
    let _ = task.accept(Person::asserted("lead"), Terms::default());
}

fn main() {}
