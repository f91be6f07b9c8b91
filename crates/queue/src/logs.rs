//! Which of a submission's steps may have printed something.

use chrono::{DateTime, Utc};
use proofhouse_core::step::StepKind;
use proofhouse_core::{Digest, SubmissionId};
use sqlx::Result;

use crate::{Queue, StepRun};

#[derive(Debug)]
pub struct StepLog {
    pub run: StepRun,
    pub kind: StepKind,
    pub subject: String,
    /// Both are `None` while it runs.
    pub finished_at: Option<DateTime<Utc>>,
    pub log: Option<Digest>,
}

#[derive(Debug)]
pub struct Logs {
    /// In the order in which they ended, and then those that are running.
    pub steps: Vec<StepLog>,
    pub is_done: bool,
    pub now: DateTime<Utc>,
}

impl Queue {
    /// Leaves out the steps that ended before `since`.
    pub async fn logs(&self, submission: SubmissionId, since: DateTime<Utc>) -> Result<Logs> {
        // This comes first, so that no step is missing from the logs of one that is done.
        let submitted = sqlx::query!(
            r#"SELECT state = 'done' AS "is_done!", now() AS "now!" FROM submissions WHERE id = $1"#,
            submission.0
        );
        let submitted = submitted.fetch_one(&self.durable).await?;
        let steps = sqlx::query!(
            r#"SELECT attempt(steps) AS "run!", kind AS "kind!: StepKind", subject AS "subject!", finished_at,
                      decode(outcome ->> 'log', 'hex') AS "log: Digest"
               FROM submission_steps JOIN steps ON id = step
               WHERE submission = $1 AND kind <> 'statements' AND (state = 'running' OR finished_at >= $2 AND outcome ->> 'log' IS NOT NULL)
               ORDER BY finished_at, started_at"#,
            submission.0,
            since,
        );
        let steps = steps.map(|row| StepLog {
            run: StepRun(row.run),
            kind: row.kind,
            subject: row.subject,
            finished_at: row.finished_at,
            log: row.log,
        });
        Ok(Logs {
            steps: steps.fetch_all(&self.durable).await?,
            is_done: submitted.is_done,
            now: submitted.now,
        })
    }
}
