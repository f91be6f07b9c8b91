//! What anyone may see: the statements, and which are proved.

use axum::Json;
use axum::extract::{Path, Query, State};
use proofhouse_core::format::Explanation;
use proofhouse_store::{Page, StatementRow};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Shared;
use crate::services::{Failure, StatementSearch, StatementSource, page_size};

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

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct WhichFile {
    /// One of `paths`. The default is the file that states it
    #[param(nullable = false)]
    path: Option<String>,
}

/// The text of a statement, and of what it is made from
#[utoipa::path(
    get, path = "/api/v1/statements/{project}/{harness}/{name}/source", tag = "Statements", operation_id = "statement_source",
    params(("project" = String, Path), ("harness" = String, Path), ("name" = String, Path), WhichFile),
    responses((status = OK, body = StatementSource))
)]
pub async fn source(
    State(service): Shared,
    Path(parts): Path<[String; 3]>,
    Query(WhichFile { path }): Query<WhichFile>,
) -> Result<Json<StatementSource>, Failure> {
    let row = service.cited(&parts.join("/")).await?;
    service.source_of(&row.statement, path.as_deref()).await.map(Json)
}
