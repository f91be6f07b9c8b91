//! What GitHub has told us and we have yet to act on, and which server talks to it.

use std::time::Duration;

use proofhouse_core::pull_request::Subject;
use proofhouse_core::{CommitId, Digest};
use sqlx::{Connection, PgConnection};

use crate::checks::add_tasks;
use crate::{Database, Result, checks};

const LEAD_LOCK: i64 = 0x6769_7468_7562;

/// What a delivery asks of us. Deliveries come late and out of order, so none says how anything stands.
#[derive(Debug, PartialEq)]
pub enum Notice {
    Changed(Subject),
    Reopened(Subject),
    Rerun(CommitId),
    /// A merge group is given up at this commit.
    Dropped(Subject, CommitId),
    Pushed,
}

#[derive(Debug)]
pub struct Task {
    pub subject: Subject,
    /// Whether to check again what has been checked.
    pub rerun: bool,
    pub failures: u32,
    version: i64,
}

/// The right to talk to GitHub. It ends with its connection.
pub struct Lead(PgConnection);

impl Lead {
    pub async fn confirm(&mut self) -> Result<()> {
        self.0.ping().await
    }
}

impl Database {
    /// A delivery that was recorded before does nothing.
    pub async fn record_delivery(&self, delivery: Digest, notice: &Notice) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        let record =
            sqlx::query!("INSERT INTO github_deliveries VALUES ($1) ON CONFLICT DO NOTHING", delivery as _);
        if record.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(());
        }
        match notice {
            Notice::Changed(subject) => add_tasks(&mut *transaction, [subject], false).await?,
            Notice::Reopened(subject) => add_tasks(&mut *transaction, [subject], true).await?,
            Notice::Rerun(head) => checks::look_again(&mut transaction, head, true).await?,
            Notice::Dropped(subject, head) => checks::close(&mut transaction, subject, Some(head)).await?,
            Notice::Pushed => {
                sqlx::query!("NOTIFY proofhouse, 'pushed'").execute(&mut *transaction).await.map(drop)?
            }
        }
        transaction.commit().await
    }

    /// GitHub redelivers for a week at most.
    pub async fn forget_old_deliveries(&self) -> Result<()> {
        sqlx::query!("DELETE FROM github_deliveries WHERE received_at < now() - interval '8 days'")
            .execute(&self.pool)
            .await
            .map(drop)
    }

    pub async fn add_tasks(&self, subjects: &[Subject]) -> Result<()> {
        add_tasks(&self.pool, subjects, false).await
    }

    /// The one that has been due longest, of subjects other than `busy`.
    pub async fn next_task(&self, busy: &[Subject]) -> Result<Option<Task>> {
        let next = sqlx::query!(
            r#"SELECT subject AS "subject: Subject", rerun, failures, version FROM github_tasks
               WHERE due_at <= now() AND subject <> ALL ($1) ORDER BY due_at LIMIT 1"#,
            busy as _,
        );
        let task = next.map(|row| Task {
            subject: row.subject,
            rerun: row.rerun,
            failures: row.failures as u32,
            version: row.version,
        });
        task.fetch_optional(&self.pool).await
    }

    pub async fn finish_task(&self, task: &Task) -> Result<()> {
        sqlx::query!(
            "WITH done AS (DELETE FROM github_tasks WHERE subject = $1 AND version = $2)
             UPDATE github_tasks SET rerun = false WHERE subject = $1 AND version <> $2 AND $3",
            task.subject as _,
            task.version,
            task.rerun
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Each failure doubles the wait, up to about eight minutes.
    pub async fn postpone_task(&self, task: &Task) -> Result<()> {
        sqlx::query!(
            "UPDATE github_tasks SET failures = failures + 1, due_at = now() + interval '1s' * 2 ^ least(failures, 9)
             WHERE subject = $1 AND version = $2",
            task.subject as _,
            task.version,
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// `None` while another server has it.
    pub async fn take_lead(&self) -> Result<Option<Lead>> {
        let mut connection = self.pool.acquire().await?.detach();
        let lock = sqlx::query_scalar!(r#"SELECT pg_try_advisory_lock($1) AS "is_ours!""#, LEAD_LOCK);
        if !lock.fetch_one(&mut connection).await? {
            return connection.close().await.map(|()| None);
        }
        // A new start may have mended what failed.
        sqlx::query!("UPDATE checks SET retry_at = now() WHERE NOT settled").execute(&mut connection).await?;
        Ok(Some(Lead(connection)))
    }

    pub async fn pause_github(&self, time: Duration) -> Result<()> {
        sqlx::query!(
            "INSERT INTO github_pause VALUES (true, now() + $1)
             ON CONFLICT (singleton) DO UPDATE SET until = greatest(github_pause.until, excluded.until)",
            Duration::from_secs(time.as_secs()) as _
        )
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// How long GitHub still wants to be left alone.
    pub async fn github_pause(&self) -> Result<Option<Duration>> {
        let left = sqlx::query_scalar!(
            r#"SELECT extract(epoch FROM until - now())::float8 AS "left!" FROM github_pause WHERE until > now()"#
        );
        Ok(left.fetch_optional(&self.pool).await?.map(Duration::from_secs_f64))
    }
}
