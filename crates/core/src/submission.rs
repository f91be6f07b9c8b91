use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;

use crate::step::{Progress, StepKind};
use crate::{
    AccountName, ClaimKind, Diagnostic, Digest, EngineName, Figures, Filling, Fraction, Reason, StatementId,
    Status, SubmissionId, Terms, Timing, Verdict, figures_in_words,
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
pub enum State {
    Queued,
    Running,
    Done,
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
    /// It is the check of an [attempt](crate::attempt), and goes when that has ended. No list shows it.
    Attempt,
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
    /// The status that an acceptance shows. Uploaded code is a private try, and does not get it.
    #[serde(default)]
    pub gives: Option<Status>,
    /// Such as a unit proof's `unwinding_bound`.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, u64>)]
    pub figures: Figures,
    #[serde(default, skip_serializing_if = "Terms::is_empty")]
    pub terms: Terms,
    pub bound: Option<Fraction>,
    /// `None` until the submission is done.
    pub verdict: Option<Verdict>,
    pub reason: Option<Reason>,
    pub axioms: Vec<String>,
    /// For an accepted proof: the constraints that it adds between the statement's own universes.
    #[serde(default)]
    pub universe_constraints: Vec<String>,
    /// For an accepted solution: the open definitions that the statement is about, as it has filled them in.
    #[serde(default)]
    pub definitions: Vec<Filling>,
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
    /// Whether it is rejected or revoked.
    pub fn is_refused(&self) -> bool {
        self.verdict == Some(Verdict::Rejected) || self.revoked.is_some()
    }

    /// What there is to say beside the verdict.
    pub fn notes(&self) -> Vec<String> {
        let is_accepted = self.verdict == Some(Verdict::Accepted) && self.claim == ClaimKind::Proves;
        let weaker = self.gives.filter(|status| is_accepted && !status.is_from_a_proof());
        let notes = [
            self.reason.map(|reason| reason.to_string()),
            weaker.map(|status| status.to_string()),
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
        self.terms.in_words().iter().try_for_each(|(label, text)| write!(f, "\n  {label}: {text}"))?;
        self.settles.iter().try_for_each(|agreement| write!(f, "\n  also settles {agreement}"))?;
        self.axioms.iter().try_for_each(|axiom| write!(f, "\n  uses the axiom {axiom}"))?;
        for Filling { name, text } in &self.definitions {
            write!(f, "\n  defines {name} as\n    {}", text.replace('\n', "\n    "))?;
        }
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
