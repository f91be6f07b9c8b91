//! What the service's metrics need, besides the queue.

use std::collections::BTreeMap;

use serde::Deserialize;
use sqlx::types::Json;

use crate::{Database, Result};

#[derive(Debug, Deserialize)]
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
        let figures = sqlx::query_scalar(
            "SELECT jsonb_build_object(
                 'verdicts', (
                     SELECT '{\"accepted\": 0, \"rejected\": 0, \"error\": 0, \"cancelled\": 0}'
                            || coalesce(jsonb_object_agg(verdict, count), '{}')
                     FROM (SELECT verdict, count(*) FROM results WHERE verdict IS NOT NULL GROUP BY 1) counts),
                 'open_alarms', (SELECT count(*) FROM alarms WHERE dismissed_at IS NULL),
                 'retried_steps', (SELECT count(*) FROM steps WHERE (state = 'queued' OR state = 'running') AND losses > 0),
                 'catalog_is_stale', catalog ->> 'error' IS NOT NULL)
             FROM service",
        );
        figures.fetch_one(&self.pool).await.map(|Json(figures)| figures)
    }
}
