//! What anyone may see: the statements, and which are proved.

use axum::Json;
use axum::extract::{Path, Query, State};
use proofhouse_core::Citation;
use proofhouse_core::catalog::Status;
use proofhouse_store::{Filter, Page, StatementRow};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::input::{given, page_size};
use super::{Problem, Shared, loaded_catalog};
use crate::Service;

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// Part of the id, in any case
    pub q: String,
    /// Such as `open` or `proved`
    pub status: String,
    pub kind: String,
    pub project: String,
    /// The `next` of the page before
    #[serde(alias = "after")]
    pub cursor: String,
    /// 100 by default, and at most 1000
    pub limit: Option<u32>,
}

impl Search {
    pub fn filter(&self) -> Result<Filter, Problem> {
        Ok(Filter {
            status: given(
                &self.status,
                &format!("a `status`, which must be one of {}", Status::names().join(", ")),
            )?,
            project: given(&self.project, "text")?,
            kind: given(&self.kind, "text")?,
            text: given(&self.q, "text")?,
            after: given(&self.cursor, "text")?,
            ..Filter::default()
        })
    }
}

/// List statements, in the order of the tables
#[utoipa::path(
    get, path = "/api/v1/statements", tag = "Statements", operation_id = "list_statements",
    params(Search),
    responses((status = OK, body = Page))
)]
pub async fn list(State(service): Shared, Query(search): Query<Search>) -> Result<Json<Page>, Problem> {
    Ok(Json(service.database.statements(&search.filter()?, page_size(search.limit)).await?))
}

#[derive(Serialize, ToSchema)]
pub struct StatementDetail {
    #[serde(flatten)]
    row: StatementRow,
    /// The Rocq module that defines it, unless it is about submitted code.
    module: Option<String>,
    /// Where its proof belongs, from the repository's root.
    folder: String,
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
) -> Result<Json<StatementDetail>, Problem> {
    let row = cited(&service, &parts.join("/")).await?;
    let (id, layout) = (&row.statement.id, loaded_catalog(&service).await?.layout.unwrap_or_default());
    let harness = service.database.harness(&id.harness).await?;
    let harness = harness.ok_or_else(|| Problem::not_found("its harness has just left the catalog"))?;
    let (module, folder) = (
        (!row.statement.kind.is_of_code()).then(|| harness.sources.statements_module(&id.harness)),
        format!("{}/{}", layout.proofs(&id.harness), id.name),
    );
    Ok(Json(StatementDetail { row, module, folder }))
}

pub async fn cited(service: &Service, citation: &str) -> Result<StatementRow, Problem> {
    if let Ok(Citation { id, revision }) = citation.parse()
        && let Some(found) = service.database.statement(id).await?
    {
        found.statement.check_revision(revision).map_err(Problem::not_found)?;
        return Ok(found);
    }
    Err(Problem::not_found(service.describe_unknown(citation).await?))
}
