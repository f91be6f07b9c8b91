use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Digest, Files, decode_text};

/// The trusted files that a harness's verdicts rest on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sources {
    /// The first component of every Rocq logical path in the catalog.
    pub namespace: String,
    /// What the statements are built from, by path from the catalog's root.
    pub files: Files,
    /// The file that lists the allowed axioms.
    pub allowed_axioms: Digest,
}

impl Sources {
    /// The catalog's share of a verdict's basis.
    pub fn digest(&self) -> Digest {
        Digest::of_json(self)
    }
}

/// The fully qualified names in `allowed-axioms.txt`.
pub fn parse_allowed_axioms(file: &[u8]) -> BTreeSet<String> {
    let text = decode_text(file);
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(Into::into)
        .collect()
}
