//! What is kept of accepted proofs, and the revoking of their verdicts.

use chrono::{DateTime, Utc};
use proofhouse_model::{Checker, Digest, Job, StatementId, SubmissionId};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use crate::{Database, Result};

#[derive(Debug, Serialize, Deserialize)]
pub struct Evidence {
    /// The files under `lib/` that the proof loads.
    pub library: Vec<String>,
    pub checker: Checker,
    pub open_kernel_bugs: Option<Vec<u32>>,
}

/// An accepted verdict.
#[derive(Debug, Deserialize)]
pub struct Record {
    pub statement: StatementId,
    pub axioms: Vec<String>,
    pub basis: Digest,
    pub decided_at: DateTime<Utc>,
    pub evidence: Evidence,
    /// Whether it is the one that the table shows, which makes it public.
    pub counts: bool,
}

impl Database {
    pub async fn job(&self, id: SubmissionId) -> Result<Job> {
        let job = sqlx::query_scalar("SELECT job FROM submissions WHERE id = $1").bind(id.0);
        job.fetch_one(&self.pool).await.map(|Json(job)| job)
    }

    /// A submission's accepted verdicts, less any that were revoked.
    pub async fn records(&self, id: SubmissionId) -> Result<Vec<Record>> {
        let records: Vec<Json<Record>> = sqlx::query_scalar(
            "SELECT json_build_object(
                 'statement', statement, 'axioms', axioms, 'basis', basis(results), 'decided_at', decided_at, 'evidence', evidence,
                 'counts', EXISTS (SELECT FROM statements WHERE id = statement AND statements.proof = submission))
             FROM results WHERE submission = $1 AND verdict = 'accepted' AND revoked IS NULL",
        )
        .bind(id.0)
        .fetch_all(&self.pool)
        .await?;
        Ok(records.into_iter().map(|record| record.0).collect())
    }

    /// Revokes a submission's acceptance of one statement, or of all, and with it every other verdict
    /// on the very same proof. Returns whether there was any.
    pub async fn revoke(
        &self,
        id: SubmissionId,
        statement: Option<&StatementId>,
        reason: &str,
    ) -> Result<bool> {
        // Upkeep must not queue a proof that it read just before this.
        let mut transaction = self.upkeep_turn().await?;
        let revoked = sqlx::query(
            "UPDATE results SET revoked = coalesce(revoked, $3)
             WHERE (verdict = 'accepted' OR verdict IS NULL) AND (statement, proof) IN (
                 SELECT statement, proof FROM results
                 WHERE submission = $1 AND verdict = 'accepted' AND coalesce(statement = $2, true))",
        )
        .bind(id.0)
        .bind(statement.map(ToString::to_string))
        .bind(reason.replace('\0', ""))
        .execute(&mut *transaction)
        .await?;
        sqlx::query("SELECT refresh_statuses(ARRAY[harness]) FROM submissions WHERE id = $1")
            .bind(id.0)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(revoked.rows_affected() > 0)
    }
}
