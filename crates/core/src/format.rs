//! The interface of a catalog's format. It reads a repository, places uploads, and turns jobs into problems.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use async_trait::async_trait;
use serde_json::Value;

use crate::attempt::Filled;
use crate::catalog::{Archive, CatalogError, Document, Download, Reading, Snapshot};
use crate::review::{Change, PathClass, Proposal, Review};
use crate::upload::{Contents, Intake, Refusal, Request, Sent};
use crate::{
    Claim, Digest, Files, Filing, FormatName, Fraction, HarnessId, Job, Policy, Problem, Statement,
    StatementId,
};

/// Wherever a method takes a `layout`, that is the catalog's [present one](Reading::layout).
#[async_trait]
pub trait Format: Sync {
    fn name(&self) -> FormatName;

    /// Whether a folder is meant to be a catalog in this format, sound or not.
    fn recognises(&self, root: &Path) -> bool;

    /// `left_out` are solutions that are being checked, which may lie within the catalog's folder.
    fn reader(&self, left_out: &[PathBuf]) -> Box<dyn Reader>;

    /// Whether it needs the [listing](Reading::listing) wherever a method takes one. Otherwise that is empty.
    fn needs_its_listing(&self) -> bool {
        false
    }

    fn harness(
        &self,
        definition: &Document,
        layout: Option<&str>,
        listing: &Document,
    ) -> Result<Box<dyn Harness>>;

    /// Whether `error` is why the catalog lacks a harness.
    fn is_about(&self, _error: &CatalogError, _harness: &HarnessId) -> bool {
        false
    }

    /// The statements that an upload claims by itself, if its request names none.
    async fn claimed_by(&self, sent: Sent<'_>, listing: &Document) -> Intake<BTreeSet<StatementId>>;

    fn problem(&self, job: &Job) -> Result<Problem>;

    fn filing(&self, job: &Job) -> Result<Filing>;

    /// Takes out of `files` those that only `claim` needs.
    fn drop_files_of(&self, _claim: &Claim, _files: &mut Files) {}

    /// Where a job's files belong in the repository.
    fn folder(&self, job: &Job, layout: Option<&str>) -> Result<String>;

    /// What a receipt holds of the catalog and of the `public` files of a claim. `None` if the job gets no receipts.
    fn cite(&self, job: &Job, public: Files) -> Result<Option<(Value, Files)>>;

    /// Each with the name under which it is served.
    fn tables(&self, snapshot: Snapshot) -> Result<Vec<(String, String)>>;

    /// What a statement lets go wrong, in words.
    fn allowances(&self, _statement: &Statement) -> Option<String> {
        None
    }

    /// The folder of the repository that has a `<project>/project.yaml` with each project's contacts.
    fn contacts_folder(&self) -> Option<&'static str> {
        None
    }

    /// The layout that a pull request which changes `paths` is held to.
    fn layout_after(&self, layout: Option<&str>, _paths: &[&str]) -> Option<String> {
        layout.map(Into::into)
    }

    fn classifier(&self, layout: Option<&str>, listing: &Document) -> Result<Classifier>;
}

/// Says whether a contributor may change a path with no maintainer looking.
pub type Classifier = Box<dyn Fn(&str) -> PathClass<'_> + Send + Sync>;

/// It remembers what it has read, so that the next reading costs only what has changed.
pub trait Reader: Send {
    /// `stored` has the digest of each harness's definition. This blocks.
    fn read(&mut self, root: &Path, stored: &HashMap<HarnessId, Digest>) -> Result<Reading, CatalogError>;
}

/// Statements that share their trusted files, as the catalog has them now. Its jobs lack their binaries, which the service adds.
#[async_trait]
pub trait Harness: Send + Sync {
    fn id(&self) -> &HarnessId;

    /// In table order.
    fn statements(&self) -> &[Statement];

    /// The repository's files that state them, by path from the root.
    fn trusted(&self) -> Files;

    /// Those, and the other files that it takes to understand them.
    fn context(&self) -> Files {
        self.trusted()
    }

    fn downloads(&self) -> Vec<Download> {
        Vec::new()
    }

    /// Where those are published.
    fn archive(&self, _listing: &Document) -> Result<Option<Archive>> {
        Ok(None)
    }

    fn explain(&self, statement: &Statement) -> Explanation;

    /// The [file to send](Explanation::file_to_send), with `script` as its proof. `stating` is the statement's own file.
    fn fill_in(
        &self,
        statement: &Statement,
        bound: Option<&Fraction>,
        stating: &[u8],
        script: &str,
    ) -> Result<Filled, Refusal>;

    /// The repository's own proofs or counterexamples for `request`, by path from the root.
    fn committed(&self, request: &Request, are_counterexamples: bool) -> Files;

    async fn place(&self, request: &Request, sent: Sent<'_>, policy: Policy) -> Intake<Job>;

    /// An earlier job's claims and files, under the rules that sending them now would meet.
    async fn place_again(&self, old: Job, contents: &dyn Contents, policy: Policy) -> Intake<Job>;

    /// The same, with no rule applied. What was accepted is always judged again.
    fn renew(&self, old: Job, policy: Policy) -> Result<Job>;

    /// What can be said of a pull request's change to one of its folders, short of checking that.
    async fn review(&self, change: &Change<'_>) -> Result<Review>;

    /// Claims all that the folder holds after the change. One claim that is refused does not hide the others.
    async fn propose(
        &self,
        change: &Change<'_>,
        review: &Review,
        sent: Sent<'_>,
        policy: Policy,
    ) -> Intake<Proposal>;
}

/// What people are told of a statement.
pub struct Explanation {
    /// Where it stands in its file, from 1, if the format knows.
    pub lines: Option<Range<usize>>,
    /// The module that a proof imports to name it, if there is one.
    pub module: Option<String>,
    /// Where its proof belongs, from the repository's root. `None` if that is the statement's own file, filled in.
    pub folder: Option<String>,
    /// The files of the catalog that its file loads, if a solution may fill those in too.
    pub loads: Vec<String>,
    /// The name of the file to send, if it takes only one.
    pub file_to_send: String,
    pub meaning: Option<String>,
    /// What the meaning depends on, each with a label.
    pub conditions: Vec<(&'static str, String)>,
}
