//! What a maintainer must look at. The same alarm is raised only once.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Database, Result};

#[derive(Debug, Serialize, sqlx::FromRow, ToSchema)]
pub struct Alarm {
    pub id: i64,
    pub kind: String,
    pub subject: String,
    pub message: String,
    pub raised_at: DateTime<Utc>,
}

impl Database {
    pub async fn raise_alarm(&self, kind: &str, subject: &str, message: &str) -> Result<()> {
        let raise = sqlx::query(
            "INSERT INTO alarms (kind, subject, message) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        );
        raise.bind(kind).bind(subject).bind(message).execute(&self.pool).await.map(drop)
    }

    /// Those that are not dismissed, oldest first.
    pub async fn alarms(&self) -> Result<Vec<Alarm>> {
        sqlx::query_as("SELECT * FROM alarms WHERE dismissed_at IS NULL ORDER BY id")
            .fetch_all(&self.pool)
            .await
    }

    /// Returns whether there is such an alarm.
    pub async fn dismiss_alarm(&self, id: i64) -> Result<bool> {
        let dismiss =
            sqlx::query("UPDATE alarms SET dismissed_at = coalesce(dismissed_at, now()) WHERE id = $1");
        Ok(dismiss.bind(id).execute(&self.pool).await?.rows_affected() > 0)
    }
}
