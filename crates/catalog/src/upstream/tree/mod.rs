//! Reads a repository's files.

mod catalog;
mod committed;
mod counterexamples;
mod dune;
mod facts;
mod fingerprints;
mod harness;
mod project;
mod tasks;

pub use catalog::Catalog;
pub use counterexamples::{Expectation, settled_by};
pub use dune::{PROJECT_FILE, without_proof_packages};
pub use facts::BuildCounts;
pub use fingerprints::{Fingerprints, TABLE};
pub use harness::Harness;
pub use project::Project;
