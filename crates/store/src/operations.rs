//! The queue as maintainers see and steer it, and the record of what they did.

use chrono::{DateTime, Utc};
use proofhouse_core::{Priority, SubmissionId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Database, Result};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Queue)]
pub struct QueueState {
    pub queued_submissions: u32,
    pub running_submissions: u32,
    /// Of all batches.
    #[serde(default)]
    pub unfinished_attempts: u32,
    pub queued_steps: u32,
    pub running_steps: u32,
    /// Of the submissions that are still queued.
    pub longest_wait_seconds: Option<f64>,
    /// From arrival to start, of those that arrived in the last day.
    pub median_wait_seconds: Option<f64>,
    pub workers: Vec<WorkerState>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct WorkerState {
    pub id: Uuid,
    pub name: String,
    pub slots: u32,
    pub running_steps: u32,
    pub memory_bytes: u64,
    pub alive: bool,
    pub draining: bool,
    /// Why it takes no work, such as a full disk.
    pub trouble: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AuditEntry {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub account: String,
    pub deed: String,
}

impl Database {
    pub async fn queue_state(&self) -> Result<QueueState> {
        let workers = sqlx::query!(
            r#"SELECT id, name, slots, memory, alive_until > now() AS "alive!", draining, trouble,
                      (SELECT count(*) FROM steps WHERE state = 'running' AND worker = name) AS "running_steps!"
               FROM workers ORDER BY name"#
        );
        let workers = workers.map(|row| WorkerState {
            id: row.id,
            name: row.name,
            slots: row.slots as u32,
            running_steps: row.running_steps as u32,
            memory_bytes: row.memory as u64,
            alive: row.alive,
            draining: row.draining,
            trouble: row.trouble,
        });
        let row = sqlx::query!(
            r#"SELECT count(*) AS "queued_submissions!", extract(epoch FROM now() - min(created_at))::float8 AS longest_wait,
                      (SELECT count(*) FROM submissions WHERE state = 'running' AND batch IS NULL) AS "running_submissions!",
                      (SELECT coalesce(sum(total - ended), 0) FROM batches WHERE finished_at IS NULL) AS "unfinished_attempts!",
                      (SELECT count(*) FROM steps WHERE state = 'queued') AS "queued_steps!",
                      (SELECT count(*) FROM steps WHERE state = 'running') AS "running_steps!",
                      (SELECT extract(epoch FROM percentile_disc(0.5) WITHIN GROUP (ORDER BY started_at - created_at))::float8
                       FROM submissions WHERE created_at > now() - interval '1 day' AND batch IS NULL) AS median_wait
               FROM submissions WHERE state = 'queued' AND batch IS NULL"#
        );
        let row = row.fetch_one(&self.pool).await?;
        Ok(QueueState {
            queued_submissions: row.queued_submissions as u32,
            running_submissions: row.running_submissions as u32,
            unfinished_attempts: row.unfinished_attempts as u32,
            queued_steps: row.queued_steps as u32,
            running_steps: row.running_steps as u32,
            longest_wait_seconds: row.longest_wait,
            median_wait_seconds: row.median_wait,
            workers: workers.fetch_all(&self.pool).await?,
        })
    }

    pub async fn set_priority(&self, id: SubmissionId, priority: Priority) -> Result<()> {
        let set = sqlx::query!(
            "UPDATE submissions SET priority = $2 WHERE id = $1 RETURNING pg_notify('proofhouse', 'submission-queued')",
            id.0,
            priority as i32
        );
        set.execute(&self.pool).await?;
        sqlx::query!(
            "UPDATE steps SET priority = (
                 SELECT max(priority) FROM submission_steps JOIN submissions ON submissions.id = submission WHERE step = steps.id)
             WHERE id IN (SELECT id FROM submission_steps JOIN steps ON id = step
                          WHERE submission = $1 AND state = 'queued' FOR UPDATE OF steps SKIP LOCKED)",
            id.0,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// `deed` goes on from the account's name, as in "cancelled submission …".
    pub async fn audit(&self, account: &str, deed: &str) -> Result<()> {
        let record = sqlx::query!(
            "INSERT INTO audit_log (account, deed) VALUES ($1, $2)",
            account,
            deed.replace('\0', "")
        );
        record.execute(&self.pool).await.map(drop)
    }

    /// Newest first.
    pub async fn audit_log(&self, before: Option<i64>, limit: u32) -> Result<Vec<AuditEntry>> {
        let (before, limit) = (before.unwrap_or(i64::MAX), i64::from(limit));
        let entries = sqlx::query_as!(
            AuditEntry,
            "SELECT id, at, account, deed FROM audit_log WHERE id < $1 ORDER BY id DESC LIMIT $2",
            before,
            limit
        );
        entries.fetch_all(&self.pool).await
    }
}
