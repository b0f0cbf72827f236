//! The runner, on real repositories.

mod limits;
mod project;
mod resuming;
mod reviewing;
mod turns;
