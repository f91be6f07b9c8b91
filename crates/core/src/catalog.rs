//! What the service keeps of a catalog, whatever its format.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Digest, HarnessId, Statement, Status, SubmissionId};

/// A file of the catalog that cannot be used, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, ToSchema)]
#[error("{path}: {cause}")]
pub struct CatalogError {
    pub path: String,
    pub cause: String,
}

impl CatalogError {
    pub fn new(path: &str, cause: impl ToString) -> Self {
        Self { path: path.into(), cause: cause.to_string().replace('\0', "") }
    }
}

/// JSON that a format has written for itself. The service stores it, and hands it back.
#[derive(Clone, Debug)]
pub struct Document(pub String);

impl Document {
    pub fn of(value: &impl Serialize) -> Self {
        Self(serde_json::to_string(value).expect("stored values have string keys"))
    }

    pub fn read<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&self.0)
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.0)
    }
}

/// How a catalog differs from what is stored.
pub struct Reading {
    /// The format's word for how this repository is laid out, if it has several ways.
    pub layout: Option<String>,
    /// The image that the catalog pins.
    pub image: Option<String>,
    /// What the format needs later of the catalog as a whole.
    pub listing: Document,
    /// Why some harnesses are left out.
    pub problems: Vec<CatalogError>,
    /// The folders of the catalog that lie outside its root, by the names that they have there.
    pub elsewhere: BTreeMap<String, PathBuf>,
    pub changed: Vec<HarnessEntry>,
    pub removed: Vec<HarnessId>,
}

/// Where a catalog is on this machine.
#[derive(Clone, Default)]
pub struct Folders {
    pub root: Option<PathBuf>,
    /// As in a [`Reading`].
    pub elsewhere: BTreeMap<String, PathBuf>,
}

impl Folders {
    pub fn locate(&self, path: &str) -> Option<PathBuf> {
        let outside = path.split_once('/').and_then(|(top, rest)| Some(self.elsewhere.get(top)?.join(rest)));
        outside.or_else(|| Some(self.root.as_ref()?.join(path)))
    }
}

pub struct HarnessEntry {
    pub id: HarnessId,
    pub definition: Document,
    /// The little of it that the tables need.
    pub summary: Document,
    /// The catalog's share of a proof's basis.
    pub sources: Digest,
    /// In table order.
    pub statements: Vec<StatementEntry>,
}

/// A statement, and what the catalog's own files hold about it.
pub struct StatementEntry {
    pub statement: Statement,
    /// The status that they say it has.
    pub claimed: Status,
    /// These two are as in [`FiledClaim::proof`](crate::FiledClaim::proof).
    pub proof: Option<Digest>,
    pub counterexample: Option<Digest>,
    /// As a finding with the same input would have it.
    pub counterexample_content: Option<Digest>,
    /// Why either cannot be checked.
    pub refusal: Option<String>,
    /// The catalog's share of a counterexample's basis.
    pub run_sources: Digest,
    /// The path of the counterexample that would settle it.
    pub settled_by: Option<String>,
}

impl StatementEntry {
    /// For one of which they hold nothing.
    pub fn open(statement: Statement, sources: Digest) -> Self {
        let (proof, counterexample, counterexample_content, refusal, settled_by) = Default::default();
        let (claimed, run_sources) = (Status::Open, sources);
        Self {
            statement,
            claimed,
            proof,
            counterexample,
            counterexample_content,
            refusal,
            run_sources,
            settled_by,
        }
    }
}

/// All that the tables are rendered from, as of one moment.
pub struct Snapshot {
    pub layout: Option<String>,
    pub listing: Document,
    pub summaries: BTreeMap<HarnessId, Document>,
    /// In table order.
    pub rows: Vec<Row>,
}

pub struct Row {
    /// With the status that the table is to show.
    pub statement: Statement,
    pub proof: Option<ProofPlace>,
}

/// Where the proof or refutation that settles a statement can be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProofPlace {
    Repository,
    Submission(SubmissionId),
}

/// What a file must be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub bytes: u64,
    pub sha256: Digest,
}

impl Pin {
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

/// A trusted file that is pinned, and that the repository need not hold.
#[derive(Clone)]
pub struct Download {
    /// From the catalog's root.
    pub path: String,
    /// Its path in the [`Archive`].
    pub member: String,
    pub pin: Pin,
}

/// The zstd-compressed tar file of a project's binaries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Archive {
    /// The tag of the release that it is attached to.
    #[serde(default)]
    pub release: String,
    pub file: String,
    bytes: u64,
    sha256: Digest,
}

impl Archive {
    pub fn pin(&self) -> Pin {
        Pin { bytes: self.bytes, sha256: self.sha256 }
    }
}
