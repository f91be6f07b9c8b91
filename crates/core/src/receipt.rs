//! What leaves the service of an accepted proof: its receipt, and the list of its files.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Claim, Digest, Files, SubmissionId, Toolchain};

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
    /// The trusted files, in the terms of the catalog's format.
    #[schema(value_type = Object)]
    pub catalog: serde_json::Value,
    /// The binaries that the statements were built with.
    #[schema(value_type = BTreeMap<String, Digest>)]
    pub binaries: Files,
    pub checker: Toolchain,
    pub axioms: Vec<String>,
    /// Those that the proof adds between the statement's own universes.
    #[serde(default)]
    pub universe_constraints: Vec<String>,
    /// The bugs of Rocq's kernel that the verdict is exposed to, by Rocq issue. Only receipts of 0.1.0 have any.
    pub open_kernel_bugs: Option<Vec<u32>>,
}

impl Receipt {
    pub const FORMAT: u32 = 1;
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
    /// The shared files that it loads, if it was accepted.
    pub library: Vec<String>,
    /// The files that its check has made, such as a program that reproduces a failure.
    #[serde(default)]
    pub made: Vec<String>,
    /// The one that the catalog publishes now.
    pub fingerprint: Option<Digest>,
}
