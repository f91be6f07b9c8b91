//! What is kept of accepted proofs.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use proofhouse_core::{
    Diagnostic, Digest, Files, Filling, Job, StatementId, SubmissionId, Terms, Toolchain, Verdict,
};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use crate::{Database, Result};

#[derive(Debug, Serialize, Deserialize)]
pub struct Evidence {
    /// The shared files that the proof loads.
    pub library: Vec<String>,
    /// Files that the check made, placed as the submitted ones are.
    #[serde(default)]
    pub kept: Files,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub definitions: Vec<Filling>,
    #[serde(rename = "checker")]
    pub toolchain: Toolchain,
    pub open_kernel_bugs: Option<Vec<u32>>,
}

/// An acceptance, or the rejection of code that fails on some input.
#[derive(Debug)]
pub struct Record {
    pub statement: StatementId,
    pub verdict: Verdict,
    pub diagnostics: Vec<Diagnostic>,
    pub terms: Terms,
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

impl Database {
    pub async fn job(&self, id: SubmissionId) -> Result<Job> {
        let job =
            sqlx::query_scalar!(r#"SELECT job AS "job: Json<Job>" FROM submissions WHERE id = $1"#, id.0);
        Ok(job.fetch_one(&self.pool).await?.0)
    }

    /// A submission's records, less any that were revoked.
    pub async fn records(&self, id: SubmissionId) -> Result<Vec<Record>> {
        let rows = sqlx::query!(
            r#"SELECT statement AS "statement: StatementId", verdict AS "verdict!: Verdict", diagnostics AS "diagnostics: Json<Vec<Diagnostic>>",
                      axioms, universe_constraints, settles AS "settles: Vec<StatementId>", decode(basis(results), 'hex') AS "basis!: Digest",
                      decided_at AS "decided_at!", evidence AS "evidence!: Json<Evidence>", published, terms AS "terms: Json<Terms>",
                      EXISTS (SELECT FROM acceptances
                              WHERE (statement, content) = (results.statement, results.content) AND is_current AND revoked IS NULL) AS "stands!",
                      EXISTS (SELECT FROM valid_results own JOIN statements shown ON id = statement
                              WHERE (submission, statement) = (results.submission, results.statement) AND claim = 'proves' AND NOT own.in_repository
                                AND (shown.proof IS NULL OR rank_of_bound(own.bound) < rank_of_bound(shown.bound))
                                AND is_held_back(own.project, own.harness, statement, own.proof)) AS "held!"
               FROM results WHERE submission = $1 AND content IS NOT NULL AND revoked IS NULL"#,
            id.0,
        );
        let records = rows.map(|row| Record {
            statement: row.statement,
            verdict: row.verdict,
            diagnostics: row.diagnostics.0,
            terms: row.terms.unwrap_or_default().0,
            axioms: row.axioms,
            universe_constraints: row.universe_constraints,
            settles: row.settles,
            basis: row.basis,
            decided_at: row.decided_at,
            evidence: row.evidence.0,
            published: row.published,
            stands: row.stands,
            held: row.held,
        });
        records.fetch_all(&self.pool).await
    }

    /// Of a submission's first claim, whatever its verdict.
    pub async fn evidence(&self, id: SubmissionId) -> Result<Option<Evidence>> {
        let evidence = sqlx::query_scalar!(
            r#"SELECT evidence AS "evidence!: Json<Evidence>" FROM results WHERE submission = $1 AND evidence IS NOT NULL ORDER BY statement"#,
            id.0,
        );
        Ok(evidence.fetch_optional(&self.pool).await?.map(|evidence| evidence.0))
    }
}
