//! The vocabulary of Proofhouse, and the file formats that it reads and writes.
//!
//! Nothing here touches a database, the network or Docker.

pub mod catalog;
pub mod counterexample;
pub mod engine;
pub mod finding;
pub mod index;
pub mod pull_request;
pub mod step;
pub mod upload;

mod checker;
mod digest;
mod fraction;
mod names;
mod receipt;
mod schemas;
mod submission;
mod text;
mod verdict;

pub use checker::{Checker, Exporter, ImageId, Rules};
pub use digest::{Digest, Files, Hasher};
pub use fraction::Fraction;
pub use names::{
    AccountName, Citation, CommitId, HarnessId, InvalidName, StatementId, StatementName, SubmissionId,
    is_rocq_identifier, rocq_identifier,
};
pub use receipt::{Export, ExportedClaim, Receipt};
pub use submission::{
    Claim, ClaimKind, ClaimResult, Job, ListedResult, ListedSubmission, Output, Policy, Priority, Progress,
    Purpose, Role, State, StepTime, Submission, Timing,
};
pub use text::{decode_text, is_active, parse_yaml, printable, tail};
pub use verdict::{Diagnostic, Judgement, Position, Reason, SourceLine, Verdict};
