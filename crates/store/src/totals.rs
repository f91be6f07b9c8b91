//! Public counts of statements.

use chrono::{DateTime, Utc};
use proofhouse_core::{StatementId, Status};

use crate::{Database, Result};

#[derive(Debug)]
pub struct Total {
    pub kind: String,
    pub status: Status,
    pub count: i64,
}

/// Withdrawn statements, and those about submitted code, are not counted.
#[derive(Debug)]
pub struct ProjectTotal {
    pub name: String,
    pub harnesses: i64,
    pub statements: i64,
    pub proved: i64,
}

impl Database {
    pub async fn totals(&self) -> Result<Vec<Total>> {
        let totals = sqlx::query_as!(
            Total,
            r#"SELECT kind, status AS "status: Status", count(*) AS "count!" FROM statements GROUP BY 1, 2 ORDER BY 1"#
        );
        totals.fetch_all(&self.pool).await
    }

    /// Of all projects, or of one.
    pub async fn project_totals(&self, name: Option<&str>) -> Result<Vec<ProjectTotal>> {
        let totals = sqlx::query_as!(
            ProjectTotal,
            r#"SELECT project AS name, count(DISTINCT harness) AS "harnesses!", count(*) FILTER (WHERE status = 'proved') AS "proved!",
                      count(*) FILTER (WHERE status <> 'withdrawn' AND NOT is_code) AS "statements!"
               FROM statements WHERE $1::text IS NULL OR project = $1 GROUP BY 1 ORDER BY 1"#,
            name,
        );
        totals.fetch_all(&self.pool).await
    }

    /// The proved statements, in the order in which a proof of each first counted.
    pub async fn proved_at(&self) -> Result<Vec<(StatementId, DateTime<Utc>)>> {
        let rows = sqlx::query!(
            r#"SELECT id AS "id: StatementId", min(decided_at) AS "at!" FROM statements JOIN results ON statement = id
               WHERE statements.status = 'proved' AND published AND claim = 'proves' GROUP BY 1 ORDER BY 2, 1"#
        );
        rows.map(|row| (row.id, row.at)).fetch_all(&self.pool).await
    }
}
