//! What a format is asked about a pull request, and what it answers.

use std::collections::HashMap;

use anyhow::Result;
use async_trait::async_trait;

use crate::pull_request::BaseProof;
use crate::{ClaimKind, Diagnostic, Digest, HarnessId, Job, StatementId, StatementName, Status};

pub enum PathClass<'a> {
    /// A contributor's, with the path from that folder.
    Contributed(Folder, &'a str),
    /// A file of the catalog, that a contributor may change in part, as by filling it in. The function says whether a change does no more.
    FilledIn(Folder, fn(&[u8], &[u8]) -> bool),
    /// No verdict rests on it.
    Harmless,
    /// Only some parts are a contributor's. The function says whether the others are the same before and after.
    Shared(fn(&[u8], &[u8]) -> bool),
    Trusted,
}

/// One that holds a harness's proofs, or its counterexamples.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Folder {
    pub harness: HarnessId,
    pub kind: ClaimKind,
    /// From the repository's root.
    pub path: String,
}

/// The repository as it would be after the merge.
#[async_trait]
pub trait Tree: Sync {
    async fn has(&self, path: &str) -> Result<bool>;

    /// Empty if there is no such file.
    async fn read(&self, path: &str) -> Result<Vec<u8>>;
}

pub struct Change<'a> {
    pub folder: &'a Folder,
    /// The files that it adds or alters, by path from the folder.
    pub written: &'a [&'a str],
    /// Those of the whole pull request, by path from the root.
    pub all_written: &'a [&'a str],
    pub all_removed: &'a [&'a str],
    /// Whether a maintainer has to approve it, and whether one has. The second is known only to the review [of a library](Review::is_of_a_library).
    pub is_held: bool,
    pub is_approved: bool,
    pub tree: &'a dyn Tree,
    /// How the harness's statements stand in the table.
    pub standing: HashMap<StatementName, Standing>,
    /// Those of each committed proof that has been accepted.
    pub axioms: HashMap<StatementId, Vec<String>>,
}

#[derive(Clone, Copy)]
pub struct Standing {
    pub status: Status,
    /// `None` if no verdict gives the status.
    pub is_in_the_repository: Option<bool>,
}

pub struct Review {
    pub faults: Vec<Diagnostic>,
    /// What the base branch claims.
    pub before: Vec<BaseProof>,
    /// The statements that the folder has to hold a claim about.
    pub expected: Vec<StatementName>,
    /// The digests of the base's code that has no status, whatever the cause. Unchanged, it is not checked in public.
    pub left_out: Vec<Digest>,
    /// The files that a [`Proposal`] is made from, by path from the root, if not those of the folder.
    pub sent: Option<Vec<String>>,
    /// As in a [`HarnessPlan`](crate::pull_request::HarnessPlan).
    pub is_of_a_library: bool,
    /// Covers all that a [`Proposal`] depends on, beside the folder itself.
    pub inputs: Digest,
}

pub struct Proposal {
    /// `None` if there is no claim to check.
    pub job: Option<Job>,
    pub refusals: Vec<Diagnostic>,
}
