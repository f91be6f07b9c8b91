//! Public counts of statements.

use chrono::{DateTime, Utc};
use proofhouse_core::StatementId;
use proofhouse_core::catalog::{Kind, Status};
use sqlx::types::Text;

use crate::{Database, Result};

#[derive(Debug)]
pub struct Total {
    pub kind: String,
    pub status: Status,
    pub count: i64,
}

/// Withdrawn statements, and those about submitted code, are not counted, as in `STATUS.md`.
#[derive(Debug, sqlx::FromRow)]
pub struct ProjectTotal {
    pub name: String,
    pub harnesses: i64,
    pub statements: i64,
    pub proved: i64,
}

impl Database {
    pub async fn totals(&self) -> Result<Vec<Total>> {
        let rows: Vec<(String, Text<Status>, i64)> =
            sqlx::query_as("SELECT kind, status, count(*) FROM statements GROUP BY 1, 2 ORDER BY 1")
                .fetch_all(&self.pool)
                .await?;
        Ok(rows.into_iter().map(|(kind, status, count)| Total { kind, status: status.0, count }).collect())
    }

    /// Of all projects, or of one.
    pub async fn project_totals(&self, name: Option<&str>) -> Result<Vec<ProjectTotal>> {
        sqlx::query_as(
            "SELECT project AS name, count(DISTINCT harness) AS harnesses, count(*)
                    FILTER (WHERE status <> 'withdrawn' AND kind <> ALL ($2)) AS statements, count(*) FILTER (WHERE status = 'proved') AS proved
             FROM statements WHERE $1::text IS NULL OR project = $1 GROUP BY 1 ORDER BY 1",
        )
        .bind(name)
        .bind(Kind::OF_CODE.map(|kind| kind.to_string()))
        .fetch_all(&self.pool)
        .await
    }

    /// The proved statements, in the order in which a proof of each first counted.
    pub async fn proved_at(&self) -> Result<Vec<(StatementId, DateTime<Utc>)>> {
        let rows: Vec<(Text<StatementId>, DateTime<Utc>)> = sqlx::query_as(
            "SELECT id, min(decided_at) FROM statements JOIN results ON statement = id
             WHERE statements.status = 'proved' AND published AND claim = 'proves' GROUP BY 1 ORDER BY 2, 1",
        )
        .fetch_all(&self.pool)
        .await?;
        Ok(rows.into_iter().map(|(id, at)| (id.0, at)).collect())
    }
}
