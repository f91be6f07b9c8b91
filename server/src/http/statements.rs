//! What anyone may see: the statements, and which are proved.

use axum::Json;
use axum::extract::{Path, Query, State};
use proofhouse_core::format::Explanation;
use proofhouse_store::{Page, StatementRow};
use serde::Serialize;
use utoipa::ToSchema;

use super::Shared;
use crate::services::{Failure, StatementSearch, page_size};

/// List statements, in the order of the tables
#[utoipa::path(
    get, path = "/api/v1/statements", tag = "Statements", operation_id = "list_statements",
    params(StatementSearch),
    responses((status = OK, body = Page))
)]
pub async fn list(
    State(service): Shared,
    Query(search): Query<StatementSearch>,
) -> Result<Json<Page>, Failure> {
    Ok(Json(service.database.statements(&search.filter()?, page_size(search.limit)).await?))
}

#[derive(Serialize, ToSchema)]
pub struct StatementDetail {
    #[serde(flatten)]
    row: StatementRow,
    /// The Rocq module that defines it, unless it is about submitted code.
    module: Option<String>,
    /// Where its proof belongs, from the repository's root. It has none if a solution is its own file, filled in.
    folder: Option<String>,
    /// The files of the catalog that its file loads, if a solution may fill those in too.
    loads: Vec<String>,
}

/// A statement
///
/// The name may end in a revision, such as `@r1`.
#[utoipa::path(
    get, path = "/api/v1/statements/{project}/{harness}/{name}", tag = "Statements", operation_id = "statement",
    params(("project" = String, Path), ("harness" = String, Path), ("name" = String, Path)),
    responses((status = OK, body = StatementDetail))
)]
pub async fn show(
    State(service): Shared,
    Path(parts): Path<[String; 3]>,
) -> Result<Json<StatementDetail>, Failure> {
    let row = service.cited(&parts.join("/")).await?;
    let Explanation { module, folder, loads, .. } =
        service.harness_with(&row.statement).await?.explain(&row.statement);
    Ok(Json(StatementDetail { row, module, folder, loads }))
}
