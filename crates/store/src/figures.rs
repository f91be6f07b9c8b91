//! What the service's metrics need, besides the queue.

use std::collections::BTreeMap;

use crate::{Database, Result};

#[derive(Debug)]
pub struct Figures {
    /// How many there have been of each.
    pub verdicts: BTreeMap<String, u64>,
    pub open_alarms: u32,
    /// Unfinished steps that have had a try with no outcome.
    pub retried_steps: u32,
    pub catalog_is_stale: bool,
}

impl Database {
    pub async fn figures(&self) -> Result<Figures> {
        let verdicts = sqlx::query!(
            r#"SELECT verdict AS "verdict!", count(submission) AS "count!"
               FROM unnest('{accepted,rejected,error,cancelled}'::text[]) verdict LEFT JOIN results USING (verdict) GROUP BY 1"#
        );
        let verdicts = verdicts
            .fetch_all(&self.pool)
            .await?
            .into_iter()
            .map(|row| (row.verdict, row.count as u64))
            .collect();
        let row = sqlx::query!(
            r#"SELECT (SELECT count(*) FROM alarms WHERE dismissed_at IS NULL) AS "open_alarms!",
                      (SELECT count(*) FROM steps WHERE (state = 'queued' OR state = 'running') AND losses > 0) AS "retried_steps!",
                      catalog ->> 'error' IS NOT NULL AS "is_stale!"
               FROM service"#
        );
        let row = row.fetch_one(&self.pool).await?;
        Ok(Figures {
            verdicts,
            open_alarms: row.open_alarms as u32,
            retried_steps: row.retried_steps as u32,
            catalog_is_stale: row.is_stale,
        })
    }
}
