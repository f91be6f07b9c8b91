//! From the files that someone sent to the claims and files of a job.

mod claim_files;
mod claims;
mod contents;
mod counterexamples;
mod expectation;
mod placement;
mod proof_file;

pub(super) use claim_files::{claimed_by, read_claim_files};
pub use claims::claims;
pub(super) use contents::vet;
pub(super) use counterexamples::{Counterexamples, holds_counterexamples};
pub(super) use expectation::read_expectation;
pub use placement::is_left_by_a_build;
pub(super) use placement::{Placed, place};
pub use proof_file::ProofFile;
