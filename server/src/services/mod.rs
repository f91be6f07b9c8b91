//! What the service does, whichever door a request has come through.

mod caller;
mod catalog;
mod checks;
mod failure;
mod housekeeping;
mod intake;
mod limits;
mod logs;
mod maintainer;
mod proofs;
mod pull_requests;
mod repository;
mod searches;
mod service;
mod settings;
mod statements;
mod storing;
mod tables;
mod turns;
mod upkeep;
mod upload;

pub use caller::Caller;
pub use checks::{Changes, changes, faults, title};
pub use failure::{Failure, FailureKind};
pub use limits::queue_is_full;
pub use logs::Follower;
pub use maintainer::{AuditPage, FindingDetail, Maintainer};
pub use proofs::View;
pub use pull_requests::Draft;
pub use repository::{Remote, Source};
pub use searches::{FindingSearch, Older, StatementSearch, SubmissionSearch, given, page_size};
pub use service::{PATIENCE, Service, within_hours};
pub use settings::{Access, AccountLimits, Housekeeping, Releases, Schedule, Settings, downloader};
pub use upload::Upload;
