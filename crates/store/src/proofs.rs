//! What is kept of accepted proofs.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use proofhouse_core::{Checker, Diagnostic, Digest, Files, Job, StatementId, SubmissionId, Verdict};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::{Database, Result};

#[derive(Debug, Serialize, Deserialize)]
pub struct Evidence {
    /// The files under `lib/` that the proof loads.
    pub library: Vec<String>,
    /// Files that the check made, by path from the harness's proof folder.
    #[serde(default)]
    pub kept: Files,
    pub checker: Checker,
    pub open_kernel_bugs: Option<Vec<u32>>,
}

/// An acceptance, or the rejection of code that fails on some input.
#[derive(Debug, Deserialize)]
pub struct Record {
    pub statement: StatementId,
    pub verdict: Verdict,
    pub diagnostics: Vec<Diagnostic>,
    pub axioms: Vec<String>,
    pub universe_constraints: Vec<String>,
    pub settles: Vec<StatementId>,
    pub basis: Digest,
    pub decided_at: DateTime<Utc>,
    pub evidence: Evidence,
    /// Whether the table has ever shown it, which made it public.
    pub published: bool,
    /// Whether the same proof is accepted under the current basis.
    pub stands: bool,
    /// Whether a finding keeps it from changing its statement's row, which its submitter can see for themselves.
    pub held: bool,
}

impl Record {
    /// What becomes public with it, of the files of its `job` and those that the check made.
    pub fn files(&self, job: &Job) -> Files {
        let folder = format!("{}/", self.statement.name);
        let library = HashSet::<_>::from_iter(&self.evidence.library);
        let all = job.files.iter().chain(&self.evidence.kept);
        let own = all.filter(|(path, _)| path.starts_with(&folder) || library.contains(path));
        own.map(|(path, blob)| (path.clone(), *blob)).collect()
    }
}

/// Orders the writing of verdicts and their revoking, so that neither misses the other.
pub(crate) async fn lock_verdicts(connection: &mut PgConnection) -> Result<()> {
    sqlx::query("SELECT FROM service FOR UPDATE").execute(connection).await.map(drop)
}

impl Database {
    pub async fn job(&self, id: SubmissionId) -> Result<Job> {
        let job = sqlx::query_scalar("SELECT job FROM submissions WHERE id = $1").bind(id.0);
        job.fetch_one(&self.pool).await.map(|Json(job)| job)
    }

    /// A submission's records, less any that were revoked.
    pub async fn records(&self, id: SubmissionId) -> Result<Vec<Record>> {
        let records: Vec<Json<Record>> = sqlx::query_scalar(
            "SELECT json_build_object(
                 'statement', statement, 'axioms', axioms, 'basis', basis(results), 'decided_at', decided_at, 'evidence', evidence,
                 'universe_constraints', universe_constraints,
                 'verdict', verdict, 'diagnostics', diagnostics, 'settles', settles, 'published', published, 'stands', EXISTS (
                     SELECT FROM acceptances
                     WHERE (statement, content) = (results.statement, results.content) AND is_current AND revoked IS NULL),
                 'held', EXISTS (
                     SELECT FROM valid_results own JOIN statements shown ON id = statement
                     WHERE (submission, statement) = (results.submission, results.statement) AND claim = 'proves' AND NOT own.in_repository
                       AND (shown.proof IS NULL OR rank_of_bound(own.bound) < rank_of_bound(shown.bound))
                       AND is_held_back(own.project, own.harness, statement, own.proof)))
             FROM results WHERE submission = $1 AND content IS NOT NULL AND revoked IS NULL",
        )
        .bind(id.0)
        .fetch_all(&self.pool)
        .await?;
        Ok(records.into_iter().map(|record| record.0).collect())
    }

    /// Of a submission's first claim, whatever its verdict.
    pub async fn evidence(&self, id: SubmissionId) -> Result<Option<Evidence>> {
        let evidence: Option<Json<Evidence>> = sqlx::query_scalar(
            "SELECT evidence FROM results WHERE submission = $1 AND evidence IS NOT NULL ORDER BY statement",
        )
        .bind(id.0)
        .fetch_optional(&self.pool)
        .await?;
        Ok(evidence.map(|evidence| evidence.0))
    }
}
