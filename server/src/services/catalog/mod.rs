//! Brings the catalog from its folder or repository into Postgres and blob storage.

mod binaries;
mod files;
mod git;
mod merging;
mod source;
mod sync;

pub use files::Outdated;
pub use git::{Remote, TooLarge};
pub use merging::{Becomes, Difference, Merge};
pub use source::{LastRead, Source};
pub use sync::BrokenCommit;
