//! Lists of submissions.

use proofhouse_core::{AccountName, ListedSubmission, Purpose, State, SubmissionId, Verdict};
use serde::{Deserialize, Serialize};
use sqlx::QueryBuilder;
use sqlx::types::Json;
use utoipa::ToSchema;

use crate::{Database, Result};

#[derive(Debug, Default)]
pub struct SubmissionFilter {
    pub account: Option<AccountName>,
    pub state: Option<State>,
    pub purpose: Option<Purpose>,
    /// Of any of its claims, or of those that `statement` picks.
    pub verdict: Option<Verdict>,
    /// A statement's id, or that of its harness or project.
    pub statement: Option<String>,
    /// The `next` of the page before.
    pub after: Option<SubmissionId>,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct SubmissionPage {
    pub items: Vec<ListedSubmission>,
    pub next: Option<SubmissionId>,
}

impl Database {
    /// Up to `limit` submissions, newest first.
    pub async fn submissions(&self, filter: &SubmissionFilter, limit: u32) -> Result<SubmissionPage> {
        let mut query = QueryBuilder::new(
            "SELECT jsonb_build_object(
                 'id', id, 'account', account, 'purpose', purpose, 'priority', priority_name(priority), 'state', state,
                 'steps', progress, 'created_at', created_at, 'finished_at', finished_at,
                 'results', ARRAY(
                     SELECT jsonb_build_object('statement', statement, 'claim', claim, 'verdict', verdict, 'reason', reason,
                                               'engine', engine, 'revoked', revoked IS NOT NULL)
                     FROM results WHERE submission = id ORDER BY statement))
             FROM submissions WHERE batch IS NULL",
        );
        let equal = [
            (" AND account = ", filter.account.as_ref().map(ToString::to_string)),
            (" AND state = ", filter.state.map(|state| state.to_string())),
            (" AND purpose = ", filter.purpose.map(|purpose| purpose.to_string())),
        ];
        for (condition, value) in equal.into_iter().filter(|(_, value)| value.is_some()) {
            query.push(condition).push_bind(value);
        }
        if filter.verdict.is_some() || filter.statement.is_some() {
            query.push(" AND id IN (SELECT submission FROM results WHERE true");
            if let Some(verdict) = filter.verdict {
                query.push(" AND verdict = ").push_bind(verdict.to_string());
            }
            if let Some(name) = filter.statement.as_ref().map(|name| name.trim_end_matches('/')) {
                query.push(" AND (statement = ").push_bind(name).push(" OR starts_with(statement, ");
                query.push_bind(format!("{name}/")).push("))");
            }
            query.push(")");
        }
        if let Some(after) = filter.after {
            query
                .push(" AND (created_at, id) < (SELECT created_at, id FROM submissions WHERE id = ")
                .push_bind(after.0)
                .push(")");
        }
        query.push(" ORDER BY created_at DESC, id DESC LIMIT ").push_bind(i64::from(limit) + 1);
        let rows: Vec<Json<ListedSubmission>> = query.build_query_scalar().fetch_all(&self.pool).await?;
        let has_more = rows.len() > limit as usize;
        let items = Vec::from_iter(rows.into_iter().take(limit as usize).map(|row| row.0));
        Ok(SubmissionPage { next: items.last().filter(|_| has_more).map(|last| last.id), items })
    }
}
