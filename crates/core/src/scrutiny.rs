use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::Files;

/// How an engine treats code that differs from the catalog's own.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Scrutiny {
    /// The catalog's code that is gone.
    pub removed: BTreeSet<String>,
    /// Whether a maintainer vouches for it, so that it may change what a proof shows.
    pub is_approved: bool,
    /// Whether a claim is withdrawn if the change does not reach its proof.
    pub only_what_it_reaches: bool,
}

impl Scrutiny {
    /// The catalog's files, after the change.
    pub fn applied(&self, catalog: &Files, changed: &Files) -> Files {
        let kept = catalog.iter().filter(|(path, _)| !self.removed.contains(*path));
        kept.chain(changed).map(|(path, blob)| (path.clone(), *blob)).collect()
    }
}
