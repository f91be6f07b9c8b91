//! Which of a submission's steps may have printed something.

use chrono::{DateTime, Utc};
use proofhouse_core::step::StepKind;
use proofhouse_core::{Digest, SubmissionId};
use serde::Deserialize;
use sqlx::types::Json;

use crate::{Attempt, Database, Result};

#[derive(Debug, Deserialize)]
pub struct StepLog {
    pub attempt: Attempt,
    pub kind: StepKind,
    pub subject: String,
    /// Both are `None` while it runs.
    pub finished_at: Option<DateTime<Utc>>,
    pub log: Option<Digest>,
}

#[derive(Debug, Deserialize)]
pub struct Logs {
    /// In the order in which they ended, and then those that are running.
    pub steps: Vec<StepLog>,
    pub is_done: bool,
    pub now: DateTime<Utc>,
}

impl Database {
    /// Leaves out the steps that ended before `since`.
    pub async fn logs(&self, submission: SubmissionId, since: DateTime<Utc>) -> Result<Logs> {
        let logs = sqlx::query_scalar(
            "SELECT jsonb_build_object('is_done', state = 'done', 'now', now(), 'steps', ARRAY(
                 SELECT jsonb_build_object('attempt', attempt(steps), 'kind', kind, 'subject', subject,
                                           'finished_at', steps.finished_at, 'log', outcome -> 'log')
                 FROM submission_steps JOIN steps ON steps.id = step
                 WHERE submission = $1 AND kind <> 'statements'
                   AND (steps.state = 'running' OR steps.finished_at >= $2 AND outcome ->> 'log' IS NOT NULL)
                 ORDER BY steps.finished_at, steps.started_at))
             FROM submissions WHERE id = $1",
        );
        logs.bind(submission.0).bind(since).fetch_one(&self.pool).await.map(|Json(logs)| logs)
    }
}
