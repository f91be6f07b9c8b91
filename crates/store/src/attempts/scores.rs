//! What a batch's results come to so far.

use proofhouse_core::attempt::BatchId;

use crate::{Database, Result};

pub struct Scores {
    /// The hardest first.
    pub subjects: Vec<SubjectScore>,
    /// How many were not accepted for each reason, or else with each verdict. The commonest is first.
    pub reasons: Vec<(String, u32)>,
    /// Of those that were accepted, or ran a step.
    pub seconds: Vec<f64>,
}

pub struct SubjectScore {
    pub subject: String,
    pub attempts: u32,
    pub accepted: u32,
}

impl Database {
    pub async fn scores(&self, batch: BatchId) -> Result<Scores> {
        let subjects = sqlx::query!(
            r#"SELECT subject AS "subject!", count(*) AS "attempts!", count(*) FILTER (WHERE verdict = 'accepted') AS "accepted!"
               FROM attempt_results WHERE batch = $1 AND subject IS NOT NULL
               GROUP BY 1 ORDER BY avg((verdict = 'accepted')::integer), 1"#,
            batch.0,
        );
        let subjects = subjects.map(|row| SubjectScore {
            subject: row.subject,
            attempts: row.attempts as u32,
            accepted: row.accepted as u32,
        });
        let reasons = sqlx::query!(
            r#"SELECT coalesce(reason, verdict) AS "reason!", count(*) AS "count!" FROM attempt_results
               WHERE batch = $1 AND verdict <> 'accepted' GROUP BY 1 ORDER BY 2 DESC, 1"#,
            batch.0,
        );
        let seconds = sqlx::query_scalar!(
            "SELECT seconds FROM attempt_results WHERE batch = $1 AND (verdict = 'accepted' OR seconds > 0)",
            batch.0
        );
        Ok(Scores {
            subjects: subjects.fetch_all(&self.pool).await?,
            reasons: reasons.map(|row| (row.reason, row.count as u32)).fetch_all(&self.pool).await?,
            seconds: seconds.fetch_all(&self.pool).await?,
        })
    }
}
