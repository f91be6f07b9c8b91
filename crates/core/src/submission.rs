use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;

use crate::catalog::{Layout, Sources, Status};
use crate::counterexample::{EXPECTATION, INPUT, Target};
use crate::engine::{EngineName, Figures, figures_in_words};
use crate::finding::Build;
use crate::step::{Limits, StepKind};
use crate::upload::{Refusal, rocq_source_owner};
use crate::{
    AccountName, Diagnostic, Digest, Files, Fraction, HarnessId, Judgement, Reason, StatementId,
    StatementName, SubmissionId, Verdict,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Contributor,
    Maintainer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ClaimKind {
    Proves,
    Refutes,
    Counterexample,
}

impl ClaimKind {
    /// The folder of a harness's claims of this kind, from the repository's root.
    pub fn folder(self, layout: Layout, harness: &HarnessId) -> String {
        if self == Self::Counterexample { layout.counterexamples(harness) } else { layout.proofs(harness) }
    }
}

/// What a submission says of one statement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Claim {
    pub statement: StatementId,
    pub kind: ClaimKind,
    pub bound: Option<Fraction>,
}

impl Claim {
    /// The file that holds the theorem or the expected runs, from the harness's folder of such claims.
    pub fn main_file(&self) -> String {
        let file = match self.kind {
            ClaimKind::Proves => "Proof.v",
            ClaimKind::Refutes => "Refutation.v",
            ClaimKind::Counterexample => EXPECTATION,
        };
        format!("{}/{file}", self.statement.name)
    }

    /// Those of a harness's proof files that are in this claim's own folder.
    pub fn own_files<'a>(
        &self,
        files: &'a Files,
    ) -> impl Iterator<Item = (&'a String, &'a Digest)> + use<'a> {
        in_folder(files, self.statement.name.as_str())
    }

    /// Identifies a proof, whoever sent it and whatever was sent beside it.
    pub fn proof_digest(&self, files: &Files) -> Digest {
        let files = in_folder(files, "lib").chain(self.own_files(files));
        Digest::of_json(&(self, Vec::from_iter(files.filter(|(path, _)| !path.ends_with("/dune")))))
    }

    /// Identifies a proof by the Rocq files that it rests on: its own, and those of `library`.
    /// A counterexample is its input.
    pub fn content_digest(&self, files: &Files, library: &[String]) -> Digest {
        let own = self.own_files(files).filter(|(path, _)| match self.kind {
            ClaimKind::Counterexample => **path == format!("{}/{INPUT}", self.statement.name),
            _ => rocq_source_owner(path).is_some(),
        });
        let loaded = library.iter().filter_map(|path| files.get_key_value(path));
        Digest::of_json(&(self, BTreeMap::from_iter(own.chain(loaded))))
    }

    pub fn theorem(&self) -> String {
        match self.kind {
            ClaimKind::Proves => format!("{}_holds", self.statement.name),
            ClaimKind::Refutes | ClaimKind::Counterexample => format!("{}_refuted", self.statement.name),
        }
    }
}

fn in_folder<'a>(files: &'a Files, folder: &str) -> impl Iterator<Item = (&'a String, &'a Digest)> + use<'a> {
    // `0` is the character after `/`.
    files.range(format!("{folder}/")..format!("{folder}0"))
}

/// How the service checks. It travels with each submission, so every worker applies the same.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Policy {
    pub lint: bool,
    pub limits: Limits,
    /// The service's own, if the submitter asked for less. Work on the catalog is everyone's, and keeps these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub catalog_limits: Option<Limits>,
    /// The most that the submission's steps may run between them.
    pub total_time: Option<Duration>,
    /// Whether to keep, for each claim, the exports with which it can be checked elsewhere.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub packs: bool,
}

impl Policy {
    /// With a shorter time limit for each step of the submission's own.
    pub fn with_timeout(self, time: Duration) -> Result<Self, Refusal> {
        if !(Duration::from_secs(1)..=self.limits.time).contains(&time) {
            let most = humantime::format_duration(self.limits.time);
            return Err(Refusal::new(format!(
                "`timeout` must be between 1s and {most}, which is this service's limit"
            )));
        }
        Ok(Self { limits: Limits { time, ..self.limits }, catalog_limits: Some(self.limits), ..self })
    }

    pub fn limits_for(&self, kind: StepKind) -> Limits {
        self.catalog_limits.filter(|_| kind == StepKind::Statements).unwrap_or(self.limits)
    }
}

/// All that a worker needs to judge a submission. It is stored, so its JSON form is a format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub harness: HarnessId,
    /// The trusted side, as it stood when the submission arrived.
    pub sources: Sources,
    /// Those of its pinned binaries that are published, by path from the catalog's root.
    pub binaries: Files,
    /// Why nothing can be judged, such as a binary that does not match its pin.
    pub obstacle: Option<String>,
    pub claims: Vec<Claim>,
    /// For each claim of a counterexample: what is to be run, or why no run can decide it.
    pub targets: BTreeMap<StatementName, Result<Target, String>>,
    /// For each claim: the published builds that its statement is about.
    #[serde(default)]
    pub builds: BTreeMap<StatementName, Vec<Build>>,
    /// The untrusted side, by path from [`Job::folder`].
    pub files: Files,
    /// The layout that the files were sent in, which messages use to name them.
    pub layout: Layout,
    pub policy: Policy,
}

impl Job {
    /// Drops the claims that are not `wanted`, and their folders.
    pub fn retain_claims(&mut self, wanted: impl Fn(&Claim) -> bool) {
        for dropped in self.claims.extract_if(.., |claim| !wanted(claim)) {
            let folder = format!("{}/", dropped.statement.name);
            self.files.retain(|path, _| !path.starts_with(&folder));
        }
    }

    /// The catalog's files that the job needs. They are public.
    pub fn trusted_blobs(&self) -> impl Iterator<Item = Digest> {
        self.sources
            .files
            .values()
            .chain(self.binaries.values())
            .chain([&self.sources.allowed_axioms])
            .copied()
    }

    /// The path from the repository's root of one of [`Job::files`].
    pub fn submitted_path(&self, file: &str) -> String {
        format!("{}/{file}", self.folder(self.layout))
    }

    /// The harness's folder of proofs, or of counterexamples if the job has those.
    pub fn folder(&self, layout: Layout) -> String {
        self.claims.first().map_or(ClaimKind::Proves, |claim| claim.kind).folder(layout, &self.harness)
    }

    /// For each claim: the catalog's share of its verdict's basis.
    pub fn sources_digests(&self) -> impl Iterator<Item = Digest> {
        let sources = self.sources.digest();
        let targets = self.claims.iter().map(|claim| self.targets.get(&claim.statement.name));
        targets.map(move |target| target.map_or(sources, |target| Target::sources_digest(target, sources)))
    }

    /// One engine judges all of its claims.
    pub fn engine(&self) -> EngineName {
        let has_counterexamples = self.claims.iter().any(|claim| claim.kind == ClaimKind::Counterexample);
        if has_counterexamples { EngineName::Runs } else { self.sources.engine() }
    }

    /// What a judgement shows of a claim's statement, if anything: the status, and a digest of the files that show it.
    pub fn shown(&self, claim: &Claim, judgement: &Judgement) -> Option<(Status, Digest)> {
        let content = || claim.content_digest(&self.files, judgement.library());
        match judgement {
            Judgement::Accepted { .. } | Judgement::Reproduced { .. } => {
                Some((self.engine().status(claim.kind), content()))
            }
            // Under another harness the same code may pass, or fail in another way. Neither is this finding.
            Judgement::Falsified { diagnostics, .. } => {
                let failure = diagnostics.first().map(|first| (&first.message, &first.inputs));
                Some((Status::Falsified, Digest::of_json(&(content(), failure))))
            }
            Judgement::Rejected { .. } | Judgement::Error(_) => None,
        }
    }

    /// Where the files are that stand for a claim's code, by preference. [`Claim::proof_digest`] covers them all.
    pub fn code_for<'a>(&'a self, claim: &Claim) -> impl Iterator<Item = (&'a String, &'a Digest)> + use<'a> {
        claim.own_files(&self.files).chain(in_folder(&self.files, "lib"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Queued,
    Running,
    Done,
}

/// Counts one compile and one re-check for each file, and one judging for each claim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub total: u32,
    pub done: u32,
    pub cached: u32,
}

impl std::ops::AddAssign for Progress {
    fn add_assign(&mut self, other: Self) {
        *self = Self {
            total: self.total + other.total,
            done: self.done + other.done,
            cached: self.cached + other.cached,
        };
    }
}

/// Why a submission exists. Nobody waits for the last three kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Purpose {
    /// Someone asked for it.
    Request,
    /// It is part of a pull request's check, and never counts in the table.
    PullRequest,
    /// A committed or accepted proof has no verdict under the current basis.
    Upkeep,
    /// A try with an image that is not the active one.
    Preview,
    /// A second opinion, with no cache.
    Sweep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Priority {
    Low = -1,
    Normal = 0,
    High = 1,
}

/// A submission, as its submitter sees it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Submission {
    pub id: SubmissionId,
    pub account: AccountName,
    pub purpose: Purpose,
    pub priority: Priority,
    pub state: State,
    pub steps: Progress,
    pub results: Vec<ClaimResult>,
    pub timing: Option<Timing>,
    pub created_at: DateTime<Utc>,
    /// While it runs: when it should be done, if no other work is in its way.
    pub expected_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ClaimResult {
    pub statement: StatementId,
    pub claim: ClaimKind,
    /// What judges it. Only an acceptance by `rocq` is a proof.
    #[serde(default)]
    pub engine: EngineName,
    /// Such as a unit proof's `unwinding_bound`.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, u64>)]
    pub figures: Figures,
    pub bound: Option<Fraction>,
    /// `None` until the submission is done.
    pub verdict: Option<Verdict>,
    pub reason: Option<Reason>,
    pub axioms: Vec<String>,
    /// For an accepted proof: the constraints that it adds between the statement's own universes.
    #[serde(default)]
    pub universe_constraints: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// For an accepted counterexample: the agreements that it shows false as well.
    pub settles: Vec<StatementId>,
    /// For an accepted proof: whether its terms were guarded against the bugs of Rocq's kernel. Ours always does that.
    pub screened: Option<bool>,
    /// The digest of all that the verdict rests on.
    pub basis: Option<Digest>,
    /// Why the verdict no longer counts, if it was revoked.
    pub revoked: Option<String>,
}

impl ClaimResult {
    /// For a judgement of our kernel's that no service has stored, and so has no basis.
    pub fn of(claim: &Claim, judgement: &Judgement) -> Self {
        Self {
            statement: claim.statement.clone(),
            claim: claim.kind,
            engine: EngineName::Rocq,
            figures: Figures::new(),
            bound: claim.bound.clone(),
            verdict: Some(judgement.verdict()),
            reason: judgement.reason(),
            axioms: judgement.axioms().into(),
            universe_constraints: judgement.universe_constraints().into(),
            diagnostics: judgement.diagnostics().into(),
            settles: Vec::new(),
            screened: (judgement.verdict() == Verdict::Accepted).then_some(true),
            basis: None,
            revoked: None,
        }
    }

    /// Whether it is rejected or revoked.
    pub fn is_refused(&self) -> bool {
        self.verdict == Some(Verdict::Rejected) || self.revoked.is_some()
    }

    /// What there is to say beside the verdict.
    pub fn notes(&self) -> Vec<String> {
        let is_weaker = self.verdict == Some(Verdict::Accepted)
            && self.claim == ClaimKind::Proves
            && self.engine != EngineName::Rocq;
        let notes = [
            self.reason.map(|reason| reason.to_string()),
            is_weaker.then(|| self.engine.status(self.claim).to_string()),
            (self.claim == ClaimKind::Refutes).then(|| "a refutation".into()),
            (self.claim == ClaimKind::Counterexample).then(|| "a counterexample".into()),
            self.bound.as_ref().map(|bound| format!("bound {bound}")),
            self.bound.as_ref().filter(|bound| bound.is_trivial()).map(|_| "trivial".into()),
            self.revoked.as_ref().map(|_| "revoked".into()),
            (self.screened == Some(false)).then(|| "not screened for kernel bugs".into()),
        ];
        notes.into_iter().flatten().chain(figures_in_words(&self.figures)).collect()
    }
}

impl fmt::Display for ClaimResult {
    /// The verdict in a line, and then each diagnostic as a compiler would print it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.statement)?;
        self.verdict.map_or(Ok(()), |verdict| verdict.fmt(f))?;
        let notes = self.notes();
        if !notes.is_empty() {
            write!(f, " ({})", notes.join(", "))?;
        }
        self.settles.iter().try_for_each(|agreement| write!(f, "\n  also settles {agreement}"))?;
        self.axioms.iter().try_for_each(|axiom| write!(f, "\n  uses the axiom {axiom}"))?;
        self.universe_constraints
            .iter()
            .try_for_each(|added| write!(f, "\n  needs the universe constraint {added}"))?;
        self.diagnostics
            .iter()
            .try_for_each(|diagnostic| write!(f, "\n  {}", diagnostic.to_string().replace('\n', "\n    ")))
    }
}

/// A submission, as a list shows it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ListedSubmission {
    pub id: SubmissionId,
    pub account: AccountName,
    pub purpose: Purpose,
    pub priority: Priority,
    pub state: State,
    pub steps: Progress,
    pub results: Vec<ListedResult>,
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ListedResult {
    pub statement: StatementId,
    pub claim: ClaimKind,
    #[serde(default)]
    pub engine: EngineName,
    pub verdict: Option<Verdict>,
    pub reason: Option<Reason>,
    pub revoked: bool,
}

/// A piece of what a step has printed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Output {
    pub kind: StepKind,
    pub subject: String,
    pub text: String,
}

/// Where a submission's time went. Cached steps took none.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Timing {
    /// The longest chain of dependent steps: no number of workers would have been faster.
    pub critical_path: Vec<StepTime>,
    pub slowest_files: Vec<StepTime>,
    pub peak_memory_bytes: u64,
    pub compile_ms: u64,
    pub recheck_ms: u64,
    pub judge_ms: u64,
    pub files_compiled: u32,
    pub files_cached: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct StepTime {
    pub kind: StepKind,
    pub subject: String,
    pub duration_ms: u64,
    pub peak_memory_bytes: u64,
}
