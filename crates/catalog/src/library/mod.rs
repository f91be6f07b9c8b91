//! The formats of C libraries that have unit proofs of their own. The code under test is the repository's.
//!
//! `docs/libraries.md` describes them.

mod conditionals;
mod format;
mod layouts;
mod listing;
mod placement;
mod reading;
mod record;
mod served;
mod settings;
mod walk;

pub use format::{JOBS, STARTER_KIT};
pub use record::is_a_library;
pub use walk::files;
