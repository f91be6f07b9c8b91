//! C libraries that have unit proofs of their own.

mod conditionals;
mod format;
mod layouts;
mod reading;
mod settings;

pub use format::{JOBS, STARTER_KIT};
