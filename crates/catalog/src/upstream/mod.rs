//! The format of repositories like `oss-verify-proofs`: `projects/<project>/<harness>/harness.yaml`, and a folder for each proof.
//!
//! `docs/catalog.md` describes it.

pub mod index;
#[cfg(any(test, feature = "properties"))]
pub mod properties;
pub mod receipts;
pub mod upload;

mod contribution;
mod folder;
mod format;
mod layout;
mod meaning;
mod names;
mod problems;
mod reading;
mod record;
mod review;
mod served;
mod sources;
mod targets;
mod tree;

pub use format::Upstream;
pub use layout::Layout;
pub use names::{
    CONTROL, EXPECTATION, INPUT, PROOF_FILE, harness_id, is_patch, main_file, owner_of, statement_name,
    theorem,
};
pub use served::Served;
pub use tree::Catalog;
