//! What leaves the service of an accepted proof: its receipt, and the list of its files.

use anyhow::ensure;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::catalog::{Layout, Pin, Sources};
use crate::names::is_namespace;
use crate::upload::{clean_path, place};
use crate::{Checker, Claim, ClaimKind, Digest, Files, Job, Policy, SubmissionId};

/// All that an accepted verdict rests on, by hash. Users keep it, so its JSON form is a format.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Receipt {
    pub format: u32,
    /// The service that gave it, which also has the files.
    pub service: Option<String>,
    pub submission: SubmissionId,
    #[serde(flatten)]
    pub claim: Claim,
    pub decided_at: DateTime<Utc>,
    pub basis: Digest,
    /// The proof's Rocq files, by path from the harness's proof folder.
    #[schema(value_type = BTreeMap<String, Digest>)]
    pub files: Files,
    pub catalog: Sources,
    /// The binaries that the statements were built with.
    #[schema(value_type = BTreeMap<String, Digest>)]
    pub binaries: Files,
    pub checker: Checker,
    pub axioms: Vec<String>,
    /// Those that the proof adds between the statement's own universes.
    #[serde(default)]
    pub universe_constraints: Vec<String>,
    /// The bugs of Rocq's kernel that the verdict is exposed to, by Rocq issue. Only receipts of 0.1.0 have any.
    pub open_kernel_bugs: Option<Vec<u32>>,
}

impl Receipt {
    pub const FORMAT: u32 = 1;

    /// A receipt may come from anyone, and its names go into commands and Rocq files.
    pub fn check_is_well_formed(&self) -> anyhow::Result<()> {
        ensure!(
            self.claim.kind != ClaimKind::Counterexample && self.catalog.tasks.is_empty(),
            "it is of no proof"
        );
        ensure!(is_namespace(&self.catalog.namespace), "its namespace is not a Rocq identifier");
        for path in self.files.keys().chain(self.catalog.files.keys()).chain(self.binaries.keys()) {
            ensure!(clean_path(path)?.as_ref() == Some(path), "the path {path:?} is not plain");
        }
        let (id, pinned) = (&self.claim.statement, &self.catalog.binaries);
        let folder = Layout::default().proofs(&id.harness);
        let sent = self.files.iter().map(|(path, blob)| (format!("{folder}/{path}"), *blob)).collect();
        place(&sent, &id.harness, &[id.name.clone()].into())?;
        ensure!(self.files.contains_key(&self.claim.main_file()), "it has no {}", self.claim.main_file());
        let pinned =
            Files::from_iter(pinned.iter().map(|(name, pin)| (Pin::path(&id.harness, name), pin.sha256)));
        ensure!(
            self.binaries.iter().all(|(path, blob)| pinned.get(path) == Some(blob)),
            "it has a binary that is not pinned"
        );
        Ok(())
    }

    /// The job that gives the verdict again.
    pub fn job(&self, policy: Policy) -> Job {
        Job {
            harness: self.claim.statement.harness.clone(),
            sources: self.catalog.clone(),
            binaries: self.binaries.clone(),
            obstacle: None,
            claims: vec![self.claim.clone()],
            targets: Default::default(),
            builds: Default::default(),
            files: self.files.clone(),
            layout: Layout::default(),
            policy,
        }
    }
}

/// A submission's files, as far as the caller may see them.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Export {
    pub submission: SubmissionId,
    /// The harness's proof folder, in the repository's layout.
    pub folder: String,
    pub claims: Vec<ExportedClaim>,
    /// By path from that folder.
    #[schema(value_type = BTreeMap<String, Digest>)]
    pub files: Files,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ExportedClaim {
    #[serde(flatten)]
    pub claim: Claim,
    pub accepted: bool,
    /// Whether it is accepted under the current basis too.
    pub stands: bool,
    /// Whether it would count in the table, but is held back. Making it public could then point to a finding.
    #[serde(default)]
    pub held: bool,
    /// The files under `lib/` that it loads, if it was accepted.
    pub library: Vec<String>,
    /// The one that the catalog publishes now.
    pub fingerprint: Option<Digest>,
}
