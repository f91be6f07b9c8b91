//! Statements with their public status.

use proofhouse_model::catalog::{Statement, Status};
use proofhouse_model::{StatementId, SubmissionId};
use serde::{Deserialize, Serialize};
use sqlx::QueryBuilder;
use sqlx::types::{Json, Text};

use crate::{Database, Result};

#[derive(Debug, Serialize, Deserialize)]
pub struct StatementRow {
    /// Its `status` is the one that follows from the verdicts.
    #[serde(flatten)]
    pub statement: Statement,
    /// The submission whose proof counts.
    pub proof: Option<SubmissionId>,
}

#[derive(Debug, Default)]
pub struct Filter {
    pub id: Option<StatementId>,
    pub status: Option<Status>,
    pub project: Option<String>,
    pub kind: Option<String>,
    /// Part of the id, in any case.
    pub text: Option<String>,
    /// The `next` of the page before.
    pub after: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Page {
    pub items: Vec<StatementRow>,
    pub next: Option<String>,
}

impl Database {
    /// Up to `limit` statements, in table order.
    pub async fn statements(&self, filter: &Filter, limit: u32) -> Result<Page> {
        let mut query = QueryBuilder::new(
            "SELECT facts || jsonb_build_object('status', status, 'proof', proof), position FROM statements WHERE true",
        );
        let conditions = [
            (" AND id = (", filter.id.as_ref().map(ToString::to_string)),
            (" AND status = (", filter.status.map(|status| status.to_string())),
            (" AND project = (", filter.project.clone()),
            (" AND kind = (", filter.kind.clone()),
            (
                " AND 0 < strpos(lower(id COLLATE \"C\"), ",
                filter.text.as_ref().map(|text| text.to_lowercase()),
            ),
            (" AND position > (", filter.after.clone()),
        ];
        for (condition, value) in conditions {
            if let Some(value) = value {
                query.push(condition).push_bind(value).push(")");
            }
        }
        query.push(" ORDER BY position LIMIT ").push_bind(i64::from(limit) + 1);
        let mut rows: Vec<(Json<StatementRow>, String)> =
            query.build_query_as().fetch_all(&self.pool).await?;
        let has_more = rows.len() > limit as usize;
        rows.truncate(limit as usize);
        let next = rows.last().filter(|_| has_more).map(|(_, position)| position.clone());
        Ok(Page { items: rows.into_iter().map(|(row, _)| row.0).collect(), next })
    }

    pub async fn statement_ids(&self) -> Result<Vec<StatementId>> {
        let ids: Vec<Text<StatementId>> =
            sqlx::query_scalar("SELECT id FROM statements").fetch_all(&self.pool).await?;
        Ok(ids.into_iter().map(|id| id.0).collect())
    }
}
