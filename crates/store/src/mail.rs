//! The outbox for mail. A mail is queued with the verdict that it tells of, and stays until everyone has it.

use proofhouse_core::finding::{BuildProblem, Delivery, FindingId};
use proofhouse_core::{AccountName, Digest, HarnessId};
use serde::Deserialize;
use sqlx::types::{Json, Text};
use sqlx::{PgExecutor, PgTransaction};
use uuid::Uuid;

use crate::{Database, Result};

const MAIL_LOCK: i64 = 0x6d61_696c;

#[derive(Debug, Deserialize)]
pub struct Mail {
    pub id: Uuid,
    pub harness: HarnessId,
    #[serde(flatten)]
    pub topic: Topic,
    #[serde(flatten)]
    pub delivery: Delivery,
    pub created_at: chrono::DateTime<chrono::Utc>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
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
    let queue = sqlx::query(
        "WITH outdated AS (DELETE FROM mail WHERE finding = $2 AND state <> 'sent')
         INSERT INTO mail (harness, finding) VALUES ($1, $2) RETURNING pg_notify('proofhouse', 'findings')",
    );
    queue.bind(Text(harness)).bind(finding.0).execute(executor).await.map(drop)
}

/// Of the problems with one `key`, only the first is mailed.
pub(crate) async fn report_build_problem(
    executor: impl PgExecutor<'_>,
    harness: &HarnessId,
    problem: &str,
    key: Digest,
) -> Result<()> {
    let queue = sqlx::query(
        "INSERT INTO mail (harness, problem, problem_key) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING
         RETURNING pg_notify('proofhouse', 'findings')",
    );
    queue
        .bind(Text(harness))
        .bind(problem.replace('\0', ""))
        .bind(key.bytes())
        .execute(executor)
        .await
        .map(drop)
}

impl Database {
    pub async fn report_build_problem(&self, harness: &HarnessId, problem: &str, key: Digest) -> Result<()> {
        report_build_problem(&self.pool, harness, problem, key).await
    }

    /// Newest first.
    pub async fn build_problems(&self, limit: u32) -> Result<Vec<BuildProblem>> {
        let rows = sqlx::query_scalar(
            "SELECT to_jsonb(mail) || jsonb_build_object('delivery', to_jsonb(mail))
             FROM mail WHERE problem IS NOT NULL ORDER BY created_at DESC LIMIT $1",
        );
        Ok(rows
            .bind(i64::from(limit))
            .fetch_all(&self.pool)
            .await?
            .into_iter()
            .map(|Json(row)| row)
            .collect())
    }

    pub async fn note_private_contacts(&self, projects: &[String]) -> Result<()> {
        let note = "INSERT INTO private_contacts SELECT unnest($1::text[]) ORDER BY 1 ON CONFLICT DO NOTHING";
        sqlx::query(note).bind(projects).execute(&self.pool).await.map(drop)
    }

    /// Whether any server has ever had private contacts for it.
    pub async fn has_private_contacts(&self, project: &str) -> Result<bool> {
        let has = sqlx::query_scalar("SELECT EXISTS (SELECT FROM private_contacts WHERE project = $1)");
        has.bind(project).fetch_one(&self.pool).await
    }

    /// Keeps two servers from sending the same mail. The turn ends when it is dropped, or its server dies.
    pub async fn mail_turn(&self) -> Result<Option<PgTransaction<'static>>> {
        let mut transaction = self.pool.begin().await?;
        let lock = sqlx::query_scalar("SELECT pg_try_advisory_xact_lock($1)").bind(MAIL_LOCK);
        let is_ours: bool = lock.fetch_one(&mut *transaction).await?;
        Ok(is_ours.then_some(transaction))
    }

    /// The mail that has been due longest. One about a revoked finding never is.
    pub async fn next_mail(&self) -> Result<Option<Mail>> {
        let next = sqlx::query_scalar(
            "SELECT to_jsonb(mail) FROM mail WHERE state <> 'sent' AND due_at <= now()
               AND NOT EXISTS (SELECT FROM finding_states WHERE id = mail.finding AND (state = 'revoked' OR NOT is_about_the_catalog))
             ORDER BY due_at LIMIT 1",
        );
        Ok(next.fetch_optional(&self.pool).await?.map(|Json(mail)| mail))
    }

    /// Unless it is sent, it is due again after a quarter of its age, and ten minutes at most.
    pub async fn record_mail(&self, mail: &Mail, delivery: &Delivery) -> Result<()> {
        sqlx::query(
            "WITH recorded AS (
                 UPDATE mail SET state = $2, cause = $3, delivered_to = $4,
                        due_at = now() + least(greatest((now() - created_at) / 4, '1s'), '10min')
                 WHERE id = $1 RETURNING harness, finding)
             INSERT INTO audit_log (account, deed, finding)
             SELECT $6, format('has the mail about %s as %s', coalesce('finding ' || finding, 'a build problem of ' || harness), $7), finding
             FROM recorded WHERE $5",
        )
        .bind(mail.id)
        .bind(Text(delivery.state))
        .bind(&delivery.cause)
        .bind(&delivery.delivered_to)
        .bind((delivery.state, &delivery.delivered_to) != (mail.delivery.state, &mail.delivery.delivered_to))
        .bind(AccountName::service().as_str())
        .bind(delivery.to_string())
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Makes all unsent mail due, and has the contacts read again.
    pub async fn retry_mail(&self) -> Result<()> {
        let retry = "WITH due AS (UPDATE mail SET due_at = now() WHERE state <> 'sent') SELECT pg_notify('proofhouse', 'findings')";
        sqlx::query(retry).execute(&self.pool).await.map(drop)
    }
}
