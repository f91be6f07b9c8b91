//! A revocation covers every verdict on the same proof, past or future: the same files, or the same term.

use proofhouse_core::{HarnessId, StatementId, SubmissionId};
use sqlx::PgTransaction;

use crate::{Database, Result, checks, locks};

impl Database {
    /// Revokes a submission's acceptance or finding for one statement, or of all. With no `reason`, it restores them.
    /// Returns whether there was any.
    pub async fn set_revoked(
        &self,
        id: SubmissionId,
        statement: Option<&StatementId>,
        reason: Option<&str>,
    ) -> Result<bool> {
        let mut transaction = self.pool.begin().await?;
        let harness = sqlx::query_scalar!(
            r#"SELECT harness AS "harness: HarnessId" FROM submissions WHERE id = $1"#,
            id.0
        );
        let Some(harness) = harness.fetch_optional(&mut *transaction).await? else { return Ok(false) };
        locks::project(&mut transaction, harness.project()).await?;
        let was_any = spread(&mut transaction, id, statement, reason).await?;
        sqlx::query!("SELECT refresh_projects(ARRAY[$1])", harness as _).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(was_any)
    }
}

/// As [`Database::set_revoked`], under one of the [`locks`]. The statuses are left to the caller.
pub(crate) async fn spread(
    transaction: &mut PgTransaction<'_>,
    id: SubmissionId,
    statement: Option<&StatementId>,
    reason: Option<&str>,
) -> Result<bool> {
    let verdicts = sqlx::query!(
        r#"WITH named AS (
             SELECT statement, names_of_proof(submission, statement) AS names FROM results
             WHERE submission = $1 AND content IS NOT NULL AND coalesce(statement = $2, true)
         ),
         remembered AS (INSERT INTO revocations SELECT unnest(names), $3::text FROM named WHERE $3 IS NOT NULL ON CONFLICT DO NOTHING),
         forgotten AS (DELETE FROM revocations WHERE $3 IS NULL AND content IN (SELECT unnest(names) FROM named)),
         same AS (
             SELECT submission, statement, (revoked IS NULL) <> ($3 IS NULL) AS changes
             FROM named JOIN results USING (statement) WHERE content = ANY (names)
         ),
         changed AS (UPDATE results SET revoked = $3 WHERE (submission, statement) IN (SELECT submission, statement FROM same WHERE changes))
         SELECT submission AS "submission!", changes AS "changes!" FROM same"#, id.0, statement.map(ToString::to_string), reason.map(|reason| reason.replace('\0', "")))
    .fetch_all(&mut **transaction)
    .await?;
    let changed = Vec::from_iter(verdicts.iter().filter(|row| row.changes).map(|row| row.submission));
    checks::rerun_those_with(transaction, &changed).await?;
    Ok(!verdicts.is_empty())
}
