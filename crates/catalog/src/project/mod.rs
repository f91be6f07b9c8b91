//! The format of ordinary Rocq projects: the theorems that end in `Admitted` are the statements, and a solution is the same file, filled in.
//!
//! `docs/projects.md` describes it.

pub mod receipts;

mod build_files;
mod format;
mod listing;
mod names;
mod placement;
mod reading;
mod record;
mod served;
mod settings;

pub use format::Project;
pub use names::{NAME, is_passed_over, is_rocq};
pub use placement::{Rebasing, original_of};
pub use reading::{empty, own_challenge};
