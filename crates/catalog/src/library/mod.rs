//! The formats of repositories that hold both their code and what is claimed of it.
//!
//! `docs/libraries.md` describes those for C, and `docs/go.md` the one for Go.

mod c;
mod format;
mod go;
mod language;
mod listing;
mod placement;
mod reading;
mod record;
mod served;
mod walk;

use proofhouse_core::FormatName;

pub use c::{JOBS, STARTER_KIT};
pub use go::GO_MODULE;
pub use proofhouse_go::BRANCHES;
pub use walk::files;

/// For one of these formats: which files can be its code.
pub fn sources_of(format: &FormatName) -> Option<fn(&str) -> bool> {
    STARTER_KIT.sources_if(format).or(JOBS.sources_if(format)).or(GO_MODULE.sources_if(format))
}
