//! What anyone may see: the statements, and which are proved.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use proofhouse_model::catalog::Status;
use proofhouse_model::index;
use proofhouse_store::{Filter, Page, StatementRow};
use serde::Deserialize;

use super::{Problem, Shared, loaded_catalog};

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
    let id = parts.join("/");
    if let Ok(id) = id.parse()
        && let Some(found) =
            service.database.statements(&Filter { id: Some(id), ..Filter::default() }, 1).await?.items.pop()
    {
        return Ok(Json(found));
    }
    Err(Problem::new(StatusCode::NOT_FOUND, service.describe_unknown(&id).await?))
}

pub async fn proofs_table(State(service): Shared) -> Result<impl IntoResponse, Problem> {
    let layout = loaded_catalog(&service).await?.layout;
    let proved = service
        .database
        .statements(&Filter { status: Some(Status::Proved), ..Filter::default() }, u32::MAX)
        .await?;
    let proved = Vec::from_iter(proved.items.into_iter().map(|row| row.statement));
    Ok(([(header::CONTENT_TYPE, "text/markdown; charset=utf-8")], index::proofs_markdown(layout, &proved)))
}
