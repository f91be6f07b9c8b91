//! The queue as maintainers see and steer it, and the record of what they did.

use chrono::{DateTime, Utc};
use proofhouse_core::{Priority, SubmissionId};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Database, Result};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Queue {
    pub queued_submissions: u32,
    pub running_submissions: u32,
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

#[derive(Debug, Serialize, sqlx::FromRow, ToSchema)]
pub struct AuditEntry {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub account: String,
    pub deed: String,
}

impl Database {
    pub async fn queue(&self) -> Result<Queue> {
        let queue = sqlx::query_scalar(
            "SELECT jsonb_build_object(
                 'queued_submissions', count(*),
                 'longest_wait_seconds', extract(epoch FROM now() - min(created_at)),
                 'running_submissions', (SELECT count(*) FROM submissions WHERE state = 'running'),
                 'queued_steps', (SELECT count(*) FROM steps WHERE state = 'queued'),
                 'running_steps', (SELECT count(*) FROM steps WHERE state = 'running'),
                 'median_wait_seconds', (
                     SELECT extract(epoch FROM percentile_disc(0.5) WITHIN GROUP (ORDER BY started_at - created_at))
                     FROM submissions WHERE created_at > now() - interval '1 day'),
                 'workers', ARRAY(
                     SELECT jsonb_build_object(
                         'id', id, 'name', name, 'slots', slots, 'memory_bytes', memory, 'alive', alive_until > now(), 'draining', draining,
                         'trouble', trouble, 'running_steps', (SELECT count(*) FROM steps WHERE state = 'running' AND worker = name))
                     FROM workers ORDER BY name))
             FROM submissions WHERE state = 'queued'",
        );
        queue.fetch_one(&self.pool).await.map(|Json(queue)| queue)
    }

    /// Returns the worker's name, if there is such a worker.
    pub async fn set_draining(&self, worker: Uuid, draining: bool) -> Result<Option<String>> {
        let set = "UPDATE workers SET draining = $2 WHERE id = $1 RETURNING name, pg_notify('proofhouse', 'withdrawn')";
        sqlx::query_scalar(set).bind(worker).bind(draining).fetch_optional(&self.pool).await
    }

    pub async fn set_priority(&self, id: SubmissionId, priority: Priority) -> Result<()> {
        let set = sqlx::query(
            "UPDATE submissions SET priority = $2 WHERE id = $1 RETURNING pg_notify('proofhouse', 'submission-queued')",
        );
        set.bind(id.0).bind(priority as i32).execute(&self.pool).await?;
        sqlx::query(
            "UPDATE steps SET priority = (
                 SELECT max(priority) FROM submission_steps JOIN submissions ON submissions.id = submission WHERE step = steps.id)
             WHERE id IN (SELECT id FROM submission_steps JOIN steps ON id = step
                          WHERE submission = $1 AND state = 'queued' FOR UPDATE OF steps SKIP LOCKED)",
        )
        .bind(id.0)
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// `deed` goes on from the account's name, as in "cancelled submission …".
    pub async fn audit(&self, account: &str, deed: &str) -> Result<()> {
        let record = sqlx::query("INSERT INTO audit_log (account, deed) VALUES ($1, $2)");
        record.bind(account).bind(deed.replace('\0', "")).execute(&self.pool).await.map(drop)
    }

    /// Newest first.
    pub async fn audit_log(&self, before: Option<i64>, limit: u32) -> Result<Vec<AuditEntry>> {
        let entries = sqlx::query_as("SELECT * FROM audit_log WHERE id < $1 ORDER BY id DESC LIMIT $2");
        entries.bind(before.unwrap_or(i64::MAX)).bind(i64::from(limit)).fetch_all(&self.pool).await
    }
}
