//! Findings: verdicts that may reveal a vulnerability, and the mail that tells a project of them.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{ClaimKind, Digest, Files, HarnessId, StatementId, SubmissionId, printable};

/// Of a report's files, and of its patches.
pub const MAX_REPORTED_FILES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FindingId(pub Uuid);

impl FromStr for FindingId {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, uuid::Error> {
        text.parse().map(Self)
    }
}

impl fmt::Display for FindingId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FindingState {
    /// Only in this state does it hold back proofs.
    Private,
    Published,
    /// The catalog has it now.
    Committed,
    Revoked,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    pub id: FindingId,
    pub statement: StatementId,
    pub claim: ClaimKind,
    pub state: FindingState,
    /// Whether it holds back the new proofs of its whole project, and not only those of its harness.
    pub holds_project: bool,
    /// The first that showed it. It never changes, and only its files can be published.
    pub submission: SubmissionId,
    /// The one that has the report's patches, which may have come later.
    pub patches_from: SubmissionId,
    /// All that are merged into it, oldest first.
    pub submissions: Vec<SubmissionId>,
    #[serde(flatten)]
    pub report: FindingReport,
    /// Of the newest mail about it.
    pub delivery: Delivery,
    pub created_at: DateTime<Utc>,
    pub published_at: Option<DateTime<Utc>>,
}

/// What a project is told. It is stored, so its JSON form is a format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FindingReport {
    pub summary: String,
    pub builds: Vec<Build>,
    /// How to reproduce it.
    pub steps: Vec<String>,
    /// The values on which the code fails.
    #[serde(default)]
    pub inputs: Option<String>,
    /// The submitter's own words.
    pub note: Option<String>,
    /// The input or the refutation, by file name.
    #[schema(value_type = BTreeMap<String, Digest>)]
    pub files: Files,
    #[schema(value_type = BTreeMap<String, Digest>)]
    pub patches: Files,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Build {
    pub name: String,
    pub file: String,
    pub sha256: Digest,
}

impl fmt::Display for FindingReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", printable(&self.summary))?;
        if let Some(inputs) = &self.inputs {
            writeln!(f, "\n{}", printable(inputs))?;
        }
        for Build { name, file, sha256 } in &self.builds {
            writeln!(f, "\nBuild:   {}\nBinary:  {file}\nSHA-256: {sha256}", printable(name))?;
        }
        writeln!(f, "\nTo reproduce it:")?;
        (1..).zip(&self.steps).try_for_each(|(number, step)| writeln!(f, "{number}. {}", printable(step)))?;
        if let Some(note) = &self.note {
            writeln!(f, "\nThe submitter's note, which nobody has checked:")?;
            note.lines().try_for_each(|line| writeln!(f, "> {}", printable(line)))?;
        }
        let mut patches = self.patches.keys();
        patches.try_for_each(|name| {
            writeln!(f, "\nIt came with a patch, which nobody has checked: {}", printable(name))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DeliveryState {
    /// For its turn, or for the service to be given an SMTP server.
    Waiting,
    /// The SMTP server has not taken it yet.
    Retrying,
    /// A key or an address cannot be used.
    Held,
    NoContact,
    Sent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    pub state: DeliveryState,
    /// Why it is not sent.
    pub cause: Option<String>,
    pub delivered_to: Vec<String>,
}

impl fmt::Display for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.state.to_string().replace('_', " "))?;
        self.cause.iter().try_for_each(|cause| write!(f, ": {cause}"))?;
        match self.delivered_to.join(", ") {
            nobody if nobody.is_empty() => Ok(()),
            addresses => write!(f, " (delivered to {addresses})"),
        }
    }
}

/// Statements that do not build, or a binary that fails its hash.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BuildProblem {
    pub harness: HarnessId,
    pub problem: String,
    pub delivery: Delivery,
    pub created_at: DateTime<Utc>,
}
