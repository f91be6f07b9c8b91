//! The outbox for mail. A mail is queued with the verdict that it tells of, and stays until everyone has it.

use proofhouse_core::finding::{BuildProblem, Delivery, DeliveryState, FindingId};
use proofhouse_core::{AccountName, Digest, HarnessId};
use sqlx::{PgExecutor, PgTransaction};
use uuid::Uuid;

use crate::{Database, Result};

const MAIL_LOCK: i64 = 0x6d61_696c;

#[derive(Debug)]
pub struct Mail {
    pub id: Uuid,
    pub harness: HarnessId,
    pub topic: Topic,
    pub delivery: Delivery,
    pub created_at: chrono::DateTime<chrono::Utc>,
}

#[derive(Debug)]
pub enum Topic {
    Finding { finding: FindingId },
    BuildProblem { problem: String },
}

/// It takes the place of any mail about that finding which is not sent yet.
pub(crate) async fn report_finding(
    executor: impl PgExecutor<'_>,
    harness: &HarnessId,
    finding: FindingId,
) -> Result<()> {
    let queue = sqlx::query!(
        "WITH outdated AS (DELETE FROM mail WHERE finding = $2 AND state <> 'sent')
         INSERT INTO mail (harness, finding) VALUES ($1, $2) RETURNING pg_notify('proofhouse', 'findings')",
        harness as _,
        finding.0
    );
    queue.execute(executor).await.map(drop)
}

/// Of the problems with one `key`, only the first is mailed.
pub(crate) async fn report_build_problem(
    executor: impl PgExecutor<'_>,
    harness: &HarnessId,
    problem: &str,
    key: Digest,
) -> Result<()> {
    let queue = sqlx::query!(
        "INSERT INTO mail (harness, problem, problem_key) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING
         RETURNING pg_notify('proofhouse', 'findings')",
        harness as _,
        problem.replace('\0', ""),
        key as _
    );
    queue.execute(executor).await.map(drop)
}

impl Database {
    pub async fn report_build_problem(&self, harness: &HarnessId, problem: &str, key: Digest) -> Result<()> {
        report_build_problem(&self.pool, harness, problem, key).await
    }

    /// Newest first.
    pub async fn build_problems(&self, limit: u32) -> Result<Vec<BuildProblem>> {
        let rows = sqlx::query!(
            r#"SELECT harness AS "harness: HarnessId", problem AS "problem!", state AS "state: DeliveryState", cause, delivered_to, created_at
               FROM mail WHERE problem IS NOT NULL ORDER BY created_at DESC LIMIT $1"#,
            i64::from(limit),
        );
        let problems = rows.map(|row| BuildProblem {
            harness: row.harness,
            problem: row.problem,
            delivery: Delivery { state: row.state, cause: row.cause, delivered_to: row.delivered_to },
            created_at: row.created_at,
        });
        problems.fetch_all(&self.pool).await
    }

    pub async fn note_private_contacts(&self, projects: &[String]) -> Result<()> {
        let note = sqlx::query!(
            "INSERT INTO private_contacts SELECT unnest($1::text[]) ORDER BY 1 ON CONFLICT DO NOTHING",
            projects
        );
        note.execute(&self.pool).await.map(drop)
    }

    /// Whether any server has ever had private contacts for it.
    pub async fn has_private_contacts(&self, project: &str) -> Result<bool> {
        let noted = sqlx::query_scalar!("SELECT project FROM private_contacts WHERE project = $1", project);
        Ok(noted.fetch_optional(&self.pool).await?.is_some())
    }

    /// Keeps two servers from sending the same mail. The turn ends when it is dropped, or its server dies.
    pub async fn mail_turn(&self) -> Result<Option<PgTransaction<'static>>> {
        let mut transaction = self.pool.begin().await?;
        let lock = sqlx::query_scalar!(r#"SELECT pg_try_advisory_xact_lock($1) AS "is_ours!""#, MAIL_LOCK);
        let is_ours: bool = lock.fetch_one(&mut *transaction).await?;
        Ok(is_ours.then_some(transaction))
    }

    /// The mail that has been due longest. One about a revoked finding never is.
    pub async fn next_mail(&self) -> Result<Option<Mail>> {
        let next = sqlx::query!(
            r#"SELECT id, harness AS "harness: HarnessId", finding AS "finding: FindingId", problem, state AS "state: DeliveryState",
                      cause, delivered_to, created_at
               FROM mail WHERE state <> 'sent' AND due_at <= now()
                 AND NOT EXISTS (SELECT FROM finding_states WHERE id = mail.finding AND (state = 'revoked' OR NOT is_about_the_catalog))
               ORDER BY due_at LIMIT 1"#
        );
        let mail = next.map(|row| Mail {
            id: row.id,
            harness: row.harness,
            topic: match row.finding {
                Some(finding) => Topic::Finding { finding },
                None => Topic::BuildProblem { problem: row.problem.unwrap_or_default() },
            },
            delivery: Delivery { state: row.state, cause: row.cause, delivered_to: row.delivered_to },
            created_at: row.created_at,
        });
        mail.fetch_optional(&self.pool).await
    }

    /// Unless it is sent, it is due again after a quarter of its age, and ten minutes at most.
    pub async fn record_mail(&self, mail: &Mail, delivery: &Delivery) -> Result<()> {
        sqlx::query!(
            "WITH recorded AS (
                 UPDATE mail SET state = $2, cause = $3, delivered_to = $4,
                        due_at = now() + least(greatest((now() - created_at) / 4, '1s'), '10min')
                 WHERE id = $1 RETURNING harness, finding)
             INSERT INTO audit_log (account, deed, finding)
             SELECT $6, format('has the mail about %s as %s', coalesce('finding ' || finding, 'a build problem of ' || harness), $7::text), finding
             FROM recorded WHERE $5",
            mail.id,
            delivery.state as _,
            delivery.cause,
            &delivery.delivered_to,
            (delivery.state, &delivery.delivered_to) != (mail.delivery.state, &mail.delivery.delivered_to),
            AccountName::service() as _,
            delivery.to_string(),
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Makes all unsent mail due, and has the contacts read again.
    pub async fn retry_mail(&self) -> Result<()> {
        let retry = sqlx::query!(
            "WITH due AS (UPDATE mail SET due_at = now() WHERE state <> 'sent') SELECT pg_notify('proofhouse', 'findings')"
        );
        retry.execute(&self.pool).await.map(drop)
    }
}
