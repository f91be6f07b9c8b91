use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Task;
use crate::engine::EngineName;
use crate::{Digest, Files, HarnessId, StatementName, decode_text};

/// The trusted files that a harness's verdicts rest on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Sources {
    /// The first component of every Rocq logical path in the catalog.
    pub namespace: String,
    /// What the statements are built from, by path from the catalog's root.
    #[schema(value_type = BTreeMap<String, Digest>)]
    pub files: Files,
    /// The text of `dune-project`, if the statements are built by the catalog's own rules.
    pub dune_project: Option<String>,
    /// The harness's programs, by file name.
    pub binaries: BTreeMap<String, Pin>,
    /// The file that lists the allowed axioms.
    pub allowed_axioms: Digest,
    /// For a harness of unit proofs or of lemmas.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schema(value_type = Object)]
    pub tasks: BTreeMap<StatementName, Task>,
}

impl Sources {
    /// The one that judges proofs of the harness's statements.
    pub fn engine(&self) -> EngineName {
        self.tasks.values().next().map_or(EngineName::Rocq, Task::engine)
    }

    /// The Rocq module that defines a harness's statements.
    pub fn statements_module(&self, harness: &HarnessId) -> String {
        format!("{}.{}.Statements", self.namespace, harness.rocq_path())
    }

    /// The catalog's share of a verdict's basis.
    pub fn digest(&self) -> Digest {
        match self.engine() {
            EngineName::Rocq => Digest::of_json(self),
            _ => Digest::of_json(&(&self.files, &self.tasks)),
        }
    }
}

/// What a file must be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Pin {
    pub bytes: u64,
    pub sha256: Digest,
}

impl Pin {
    /// Where build rules find one of a harness's binaries, from the catalog's root.
    pub fn path(harness: &HarnessId, file: &str) -> String {
        format!("projects/{}/bin/{}/{file}", harness.project(), harness.name())
    }

    /// Says how the file called `name` differs, if it does. It need not be read past its pinned size.
    pub fn verify(self, name: &str, found: Pin) -> Result<(), String> {
        if found.bytes != self.bytes {
            Err(format!("{name} does not have its pinned size of {} bytes", self.bytes))
        } else if found.sha256 != self.sha256 {
            Err(format!("{name} has the SHA-256 {}, but {} is pinned", found.sha256, self.sha256))
        } else {
            Ok(())
        }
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
