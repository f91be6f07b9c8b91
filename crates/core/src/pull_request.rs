//! The check of a pull request, or of a merge queue's group, at one commit.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    AccountName, Claim, ClaimResult, CommitId, Diagnostic, Digest, EngineName, HarnessId, InvalidName,
    Progress, Reason, State, StatementId, Status, Submission, SubmissionId, Verdict,
};

pub const MERGE_QUEUES: &str = "refs/heads/gh-readonly-queue";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CheckId(pub Uuid);

impl CheckId {
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }
}

impl fmt::Display for CheckId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What is checked. It is written as its git reference.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerializeDisplay, DeserializeFromStr)]
pub enum Subject {
    PullRequest(u64),
    /// `last` is the pull request that the group adds to those ahead of it.
    MergeGroup {
        branch: String,
        last: u64,
        parent: CommitId,
    },
}

impl FromStr for Subject {
    type Err = InvalidName;

    fn from_str(text: &str) -> Result<Self, InvalidName> {
        let pull =
            || Some(Self::PullRequest(text.strip_prefix("refs/pull/")?.strip_suffix("/head")?.parse().ok()?));
        let group = || {
            let (branch, name) = text.strip_prefix(MERGE_QUEUES)?.strip_prefix('/')?.rsplit_once("/pr-")?;
            let (last, parent) = name.split_once('-')?;
            Some(Self::MergeGroup {
                branch: branch.into(),
                last: last.parse().ok()?,
                parent: parent.parse().ok()?,
            })
        };
        let subject = pull().or_else(group).filter(|_| !text.contains(char::is_control));
        subject.ok_or_else(|| InvalidName::new(text, "the reference of a pull request or a merge group"))
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PullRequest(number) => write!(f, "refs/pull/{number}/head"),
            Self::MergeGroup { branch, last, parent } => {
                write!(f, "{MERGE_QUEUES}/{branch}/pr-{last}-{parent}")
            }
        }
    }
}

/// All that is known of a commit before any step has run. It is stored, so its JSON form is a format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Plan {
    /// The changed paths that are not a contributor's, and the ids of the `altered` proofs, in order.
    pub held: Vec<String>,
    /// The unit proofs whose meaning the changed code alters, as an earlier check of this commit has found.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    #[schema(value_type = Vec<StatementId>)]
    pub altered: BTreeSet<StatementId>,
    pub approved_by: Option<AccountName>,
    /// What is wrong with the change.
    pub faults: Vec<Diagnostic>,
    /// Why we cannot judge it.
    pub obstacle: Option<String>,
    /// One for each harness's folder of proofs, or of counterexamples, that changes.
    pub harnesses: Vec<HarnessPlan>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HarnessPlan {
    pub harness: HarnessId,
    /// While this stays the same, so does `proofs`.
    pub inputs: Digest,
    /// What the base branch claims.
    pub before: Vec<BaseProof>,
    pub proofs: PlannedProofs,
    /// Whether the change is to the code under test. A proof that it does not reach then has no result, and stands as before.
    #[serde(default)]
    pub is_of_a_library: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PlannedProofs {
    /// Why some of them cannot be checked.
    pub refusals: Vec<Diagnostic>,
    /// The check of the others.
    pub submission: Option<SubmissionId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct BaseProof {
    pub claim: Claim,
    #[serde(default)]
    pub engine: EngineName,
    /// The status that it shows.
    pub gives: Status,
    pub axioms: Vec<String>,
}

impl Plan {
    pub fn is_held(&self) -> bool {
        !self.held.is_empty() && self.approved_by.is_none()
    }

    pub fn submissions(&self) -> impl Iterator<Item = SubmissionId> {
        self.harnesses.iter().filter_map(|harness| harness.proofs.submission)
    }

    /// The faults of the change, and of its harnesses.
    pub fn all_faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.faults.iter().chain(self.harnesses.iter().flat_map(|harness| &harness.proofs.refusals))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CheckState {
    Pending,
    Passed,
    /// The contributor's fault.
    Failed,
    /// It waits for a maintainer.
    Held,
    /// Our fault, or someone cancelled it.
    NotJudged,
    /// A newer check has taken its place, or its subject is closed.
    Superseded,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Check {
    pub id: CheckId,
    pub subject: Subject,
    pub head: CommitId,
    pub plan: Plan,
    /// Whether it is its subject's newest, and the subject is open.
    pub current: bool,
    pub created_at: DateTime<Utc>,
    /// Those of the plan.
    pub submissions: Vec<Submission>,
}

impl Check {
    pub fn results(&self) -> impl Iterator<Item = &ClaimResult> {
        self.submissions.iter().flat_map(|submission| &submission.results)
    }

    /// Those of its plan, and those that its results have shown since.
    pub fn altered(&self) -> BTreeSet<StatementId> {
        let objections = self.results().filter(|result| result.reason == Some(Reason::NeedsApproval));
        objections.map(|result| &result.statement).chain(&self.plan.altered).cloned().collect()
    }

    /// Whether a new check is about to take its place, with more that is held.
    pub fn awaits_a_new_plan(&self) -> bool {
        self.current && self.altered() != self.plan.altered
    }

    pub fn progress(&self) -> Progress {
        let mut steps = Progress::default();
        self.submissions.iter().for_each(|submission| steps += submission.steps);
        steps
    }

    pub fn state(&self) -> CheckState {
        if !self.current {
            CheckState::Superseded
        } else if self.submissions.iter().any(|submission| submission.state != State::Done)
            || self.awaits_a_new_plan()
        {
            CheckState::Pending
        } else if self.plan.is_held() {
            CheckState::Held
        } else if self.plan.all_faults().next().is_some() || self.results().any(ClaimResult::is_refused) {
            CheckState::Failed
        } else if self.plan.obstacle.is_none()
            && self.submissions.len() == self.plan.submissions().count()
            && self.results().all(|result| result.verdict == Some(Verdict::Accepted))
        {
            CheckState::Passed
        } else {
            CheckState::NotJudged
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_is_its_git_reference() {
        let group = format!("{MERGE_QUEUES}/release/pr-1/pr-104-{}", "a".repeat(40));
        assert!(
            matches!(group.parse(), Ok(Subject::MergeGroup { branch, last: 104, .. }) if branch == "release/pr-1")
        );
        for text in ["refs/pull/7/head", &group] {
            assert_eq!(text.parse::<Subject>().unwrap().to_string(), text);
        }
        for text in ["refs/pull/7/merge", "refs/heads/main", "--upload-pack=x", &group[..group.len() - 1]] {
            assert!(text.parse::<Subject>().is_err(), "{text}");
        }
    }
}
