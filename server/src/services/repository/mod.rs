//! Where the catalog comes from.

mod git;
mod merging;
mod source;

pub use git::{Remote, TooLarge};
pub use merging::{Becomes, Difference, Merge};
pub use source::{LastRead, Source};
