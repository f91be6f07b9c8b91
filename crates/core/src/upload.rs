//! What someone sends, its limits, and why it may be turned away.

use std::collections::BTreeSet;
use std::time::Duration;

use async_trait::async_trait;
use bytesize::ByteSize;

use crate::{Citation, Claim, Digest, Files, Fraction, HarnessId, Reason, Statement, StatementId};

pub const MAX_FILE: ByteSize = ByteSize::mib(5);
pub const MAX_FILES: usize = 20_000;
pub const MAX_UNPACKED: ByteSize = ByteSize::gib(2);
pub const MAX_CLAIMS: usize = 200;

/// Why a submission is turned away before it is queued.
#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Refusal {
    pub reason: Reason,
    pub detail: String,
    pub too_large: bool,
}

impl Refusal {
    pub fn new(detail: impl ToString) -> Self {
        Self { reason: Reason::BadSubmission, detail: detail.to_string(), too_large: false }
    }

    pub fn stale(detail: impl ToString) -> Self {
        Self { reason: Reason::StaleFingerprint, ..Self::new(detail) }
    }

    pub fn special_file(path: &str) -> Self {
        Self::new(format!("{path} is a link or a special file; send regular files only"))
    }

    pub fn too_large(detail: impl ToString) -> Self {
        Self { too_large: true, ..Self::new(detail) }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum IntakeError {
    /// The submitter's fault.
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

pub type Intake<T> = Result<T, IntakeError>;

/// Files by the paths that they were sent under, for a format to place.
#[derive(Clone, Copy)]
pub struct Sent<'a> {
    pub files: &'a Files,
    pub contents: &'a dyn Contents,
}

#[async_trait]
pub trait Contents: Sync {
    async fn read(&self, blob: Digest) -> anyhow::Result<Vec<u8>>;

    /// One of the catalog's files, which need not be stored yet.
    async fn read_original(&self, _path: &str, blob: Digest) -> anyhow::Result<Vec<u8>> {
        self.read(blob).await
    }
}

/// What a submitter says beside the files.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// When empty, the files decide.
    pub statements: BTreeSet<StatementId>,
    /// Those of them that were given with a revision.
    pub cited: Vec<Citation>,
    pub bound: Option<Fraction>,
    /// For each step, in place of the service's longer limit.
    pub timeout: Option<Duration>,
}

impl Request {
    /// For the statements of earlier claims.
    pub fn of(claims: &[Claim]) -> Self {
        Self { statements: claims.iter().map(|claim| claim.statement.clone()).collect(), ..Self::default() }
    }

    pub fn add(&mut self, citation: Citation) {
        self.statements.insert(citation.id.clone());
        self.cited.extend(citation.revision.is_some().then_some(citation));
    }

    /// Picks its statements from those of its harness.
    pub fn select<'a>(&self, known: &'a [Statement]) -> Result<Vec<&'a Statement>, Refusal> {
        let selected =
            Vec::from_iter(known.iter().filter(|statement| self.statements.contains(&statement.id)));
        for statement in &selected {
            let mut cited = self.cited.iter().filter(|citation| citation.id == statement.id);
            cited
                .try_for_each(|citation| statement.check_revision(citation.revision))
                .map_err(Refusal::stale)?;
        }
        Ok(selected)
    }

    /// The one harness that the statements belong to.
    pub fn harness(&self) -> Result<&HarnessId, Refusal> {
        let (Some(first), Some(last)) = (self.statements.first(), self.statements.last()) else {
            return Err(Refusal::new("nothing is claimed: send a `statement` field"));
        };
        if first.harness != last.harness {
            return Err(Refusal::new(format!(
                "{first} and {last} belong to different harnesses; send one submission for each"
            )));
        }
        if self.statements.len() > MAX_CLAIMS {
            return Err(Refusal::too_large(format!(
                "a submission can claim at most {MAX_CLAIMS} statements"
            )));
        }
        Ok(&first.harness)
    }
}
