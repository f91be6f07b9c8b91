//! What anyone may see: the statements, and which are proved.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use proofhouse_model::Citation;
use proofhouse_model::catalog::Status;
use proofhouse_store::{Filter, Page, StatementRow};
use serde::Deserialize;

use super::{Problem, Shared};
use crate::Service;

const DEFAULT_PAGE: u32 = 100;
const MAX_PAGE: u32 = 1000;

#[derive(Deserialize)]
pub struct Search {
    status: Option<String>,
    project: Option<String>,
    kind: Option<String>,
    q: Option<String>,
    #[serde(alias = "after")]
    cursor: Option<String>,
    limit: Option<u32>,
}

pub async fn list(State(service): Shared, Query(search): Query<Search>) -> Result<Json<Page>, Problem> {
    let refuse = |detail: String| Problem::new(StatusCode::BAD_REQUEST, detail);
    // A form sends its empty fields too.
    let given = |value: Option<String>| match value {
        Some(value) if value.contains('\0') => Err(refuse("the query has a NUL character in it".into())),
        value => Ok(value.filter(|value| !value.is_empty())),
    };
    let status = given(search.status)?.map(|word| word.parse()).transpose();
    let filter = Filter {
        status: status
            .map_err(|_| refuse(format!("`status` must be one of {}", Status::names().join(", "))))?,
        project: given(search.project)?,
        kind: given(search.kind)?,
        text: given(search.q)?,
        after: given(search.cursor)?,
        id: None,
    };
    Ok(Json(
        service.database.statements(&filter, search.limit.unwrap_or(DEFAULT_PAGE).clamp(1, MAX_PAGE)).await?,
    ))
}

pub async fn show(
    State(service): Shared,
    Path(parts): Path<[String; 3]>,
) -> Result<Json<StatementRow>, Problem> {
    cited(&service, &parts.join("/")).await.map(Json)
}

pub async fn cited(service: &Service, citation: &str) -> Result<StatementRow, Problem> {
    let not_found = |detail| Problem::new(StatusCode::NOT_FOUND, detail);
    if let Ok(Citation { id, revision }) = citation.parse()
        && let Some(found) = service.database.statement(id).await?
    {
        found.statement.check_revision(revision).map_err(not_found)?;
        return Ok(found);
    }
    Err(not_found(service.describe_unknown(citation).await?))
}
