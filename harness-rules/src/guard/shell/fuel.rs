//! The limit on the work that one command may cause. Costs are in rough nanoseconds.

use std::cell::Cell;

pub const BYTE: usize = 3;
pub const PART: usize = 100;
pub const WORD: usize = 400;
pub const PROGRAM: usize = 5_000;
pub const FOLDER_ENTRY: usize = 500;
pub const FILE_ACCESS: usize = 4_000;
pub const GIT: usize = 2_500_000;
const TANK: usize = 32_000_000;

/// Why the analysis cannot go on.
#[derive(Clone, Copy, Debug)]
pub struct Stuck(pub &'static str);

pub type Step<T> = Result<T, Stuck>;

#[derive(Default)]
pub struct Fuel(Cell<usize>);

impl Fuel {
    pub fn burn(&self, cost: usize) -> Step<()> {
        self.0.set(self.0.get().saturating_add(cost));
        if self.0.get() > TANK { Err(Stuck("it does too much to follow")) } else { Ok(()) }
    }

    /// Whether there is enough left for work that can be done more roughly.
    pub fn is_ample(&self) -> bool {
        self.0.get() < TANK / 2
    }
}
