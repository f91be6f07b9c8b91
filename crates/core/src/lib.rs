//! The vocabulary of Proofhouse, and the interfaces of [formats](format::Format) and [engines](engine::Engine).
//!
//! Nothing here touches a database, the network or Docker.

pub mod attempt;
pub mod catalog;
pub mod engine;
pub mod fake;
pub mod finding;
pub mod format;
pub mod pull_request;
pub mod review;
pub mod step;
pub mod upload;
pub mod warm;

mod claim;
mod command;
mod digest;
mod figures;
mod fraction;
mod inputs;
mod job;
mod names;
mod paths;
mod policy;
mod problem;
mod reach;
mod receipt;
mod report;
mod rounds;
mod schemas;
mod scrutiny;
#[cfg(feature = "sql")]
mod sql;
mod statement;
mod submission;
mod text;
mod timing;
mod toolchain;
mod verdict;

pub use claim::{Claim, ClaimKind, Owner, in_folder};
pub use command::{Command, Program};
pub use digest::{BlobLost, Digest, Files, Hasher};
pub use figures::{Figures, Terms, figures_in_words};
pub use fraction::Fraction;
pub use job::{FiledClaim, Filing, Job};
pub use names::{
    AccountName, Citation, CommitId, EngineName, FormatName, HarnessId, InvalidName, StatementId,
    StatementName, SubmissionId,
};
pub use paths::{clean_path, is_file_name, is_litter, is_plain_path};
pub use policy::Policy;
pub use problem::{Problem, Stake, content_digest};
pub use reach::reached;
pub use receipt::{Export, ExportedClaim, Receipt};
pub use report::{Details, Report, Stop};
pub use rounds::Rounds;
pub use scrutiny::Scrutiny;
pub use statement::{Kind, Statement, Status};
pub use step::Progress;
pub use submission::{
    ClaimResult, ListedResult, ListedSubmission, Output, Priority, Purpose, Role, State, Submission,
};
pub use text::{decode_text, in_words, is_active, parse_yaml, printable, tail};
pub use timing::{StepTime, Timing};
pub use toolchain::{ImageId, Rules, Toolchain, ToolchainName};
pub use verdict::{Diagnostic, Filling, Judgement, Position, Reason, SourceLine, TracedLine, Verdict};
