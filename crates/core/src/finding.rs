//! Findings: verdicts that may reveal a vulnerability, and the mail that tells a project of them.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    Claim, ClaimKind, Diagnostic, Digest, Files, HarnessId, Job, StatementId, SubmissionId, printable,
};

/// Of a report's files, and of its patches.
const MAX_FILES: usize = 20;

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

pub fn is_patch(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| ["patch", "diff"].contains(&&*end.to_ascii_lowercase()))
}

impl FindingReport {
    /// With the claim's builds and patches, and those files of its folder that are `wanted`.
    pub fn about(job: &Job, claim: &Claim, wanted: impl Fn(&str) -> bool) -> Self {
        let folder = format!("{}/", claim.statement.name);
        let own = || job.files.iter().filter_map(|(path, blob)| Some((path.strip_prefix(&folder)?, *blob)));
        let beside = job.files.iter().filter(|(path, _)| !path.contains('/'));
        let patches = own().chain(beside.map(|(path, blob)| (path.as_str(), *blob)));
        let owned = |(name, blob): (&str, Digest)| (name.to_owned(), blob);
        Self {
            builds: job.builds.get(&claim.statement.name).cloned().unwrap_or_default(),
            files: own().filter(|(name, _)| wanted(name)).take(MAX_FILES).map(owned).collect(),
            patches: patches.filter(|(name, _)| is_patch(name)).take(MAX_FILES).map(owned).collect(),
            ..Self::default()
        }
    }

    /// Of code or definitions, the files `used`, that fail as `diagnostics` say.
    pub fn of_failure(job: &Job, claim: &Claim, used: &[String], diagnostics: &[Diagnostic]) -> Self {
        let (folder, first) = (job.folder(job.layout), diagnostics.first());
        let fault =
            first.map(|first| Diagnostic { inputs: None, ..first.clone() }.to_string()).unwrap_or_default();
        let files = used.iter().filter_map(|path| Some((path.clone(), *job.files.get(path)?)));
        Self {
            summary: format!(
                "The catalog's code for {} fails. It may differ from any release.\n{fault}",
                claim.statement
            ),
            inputs: first.and_then(|first| first.inputs.clone()),
            steps: vec![format!(
                "In a checkout of the catalog, run `proofhouse check --catalog . {folder}/{}`. It prints the failing values.",
                claim.statement.name
            )],
            files: files.take(MAX_FILES).collect(),
            ..Self::about(job, claim, |_| false)
        }
    }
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
