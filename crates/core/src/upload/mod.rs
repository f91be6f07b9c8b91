//! From the files that someone sent to the claims and files of a [`Job`](crate::Job).

mod claims;
mod contents;
mod counterexamples;
mod paths;
mod placement;
mod proof_file;

use bytesize::ByteSize;

pub use claims::{Request, claims};
pub use contents::ContentLint;
pub use counterexamples::{Counterexamples, holds_counterexamples};
pub use paths::{clean_path, is_litter};
pub use placement::{Owner, Placed, is_left_by_a_build, place, rocq_source_owner};
pub use proof_file::{PROOF_FILE, ProofFile};

use crate::Reason;

pub const MAX_FILE: ByteSize = ByteSize::mib(5);
pub const MAX_FILES: usize = 20_000;
pub const MAX_UNPACKED: ByteSize = ByteSize::gib(2);
pub const MAX_CLAIMS: usize = 200;

/// Why a submission is turned away before it is queued.
#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Refusal {
    pub reason: Reason,
    pub detail: String,
    pub too_large: bool,
}

impl Refusal {
    pub fn new(detail: impl ToString) -> Self {
        Self { reason: Reason::BadSubmission, detail: detail.to_string(), too_large: false }
    }

    pub fn stale(detail: impl ToString) -> Self {
        Self { reason: Reason::StaleFingerprint, ..Self::new(detail) }
    }

    pub fn special_file(path: &str) -> Self {
        Self::new(format!("{path} is a link or a special file; send regular files only"))
    }

    pub fn too_large(detail: impl ToString) -> Self {
        Self { too_large: true, ..Self::new(detail) }
    }
}
