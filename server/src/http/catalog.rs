//! Which version of the catalog is served, and where its claims and the verdicts differ.

use axum::Json;
use axum::extract::State;
use proofhouse_core::catalog::CatalogError;
use proofhouse_core::{CommitId, FormatName};
use proofhouse_store::{CatalogState, Difference};
use serde::Serialize;
use utoipa::ToSchema;

use super::Shared;
use crate::services::{Caller, Failure, Maintainer};

#[derive(Serialize, ToSchema)]
pub struct Catalog {
    /// `project` for an ordinary Rocq project, or `upstream` for a catalog of harnesses.
    #[schema(value_type = String)]
    format: FormatName,
    commit: Option<CommitId>,
    /// Where it keeps its proofs: `top_level` or `in_harness`.
    layout: Option<String>,
    /// The checker image that it pins.
    image: Option<String>,
    /// Why the newest version is not the one in use.
    error: Option<String>,
    /// Why some harnesses are left out.
    problems: Vec<CatalogError>,
    /// Only a maintainer is told of C or SMT code that has no status yet.
    differences: Vec<Difference>,
}

/// The state of the catalog
#[utoipa::path(
    get, path = "/api/v1/catalog", tag = "Statements", operation_id = "catalog",
    security((), ("token" = [])),
    responses((status = OK, body = Catalog))
)]
pub async fn show(State(service): Shared, caller: Option<Caller>) -> Result<Json<Catalog>, Failure> {
    let CatalogState { format, commit, layout, image, problems, error, .. } =
        service.loaded_catalog().await?;
    Ok(Json(Catalog {
        format,
        commit,
        layout,
        image,
        error,
        problems,
        differences: service
            .database
            .differences(caller.is_some_and(|caller| caller.is_maintainer()))
            .await?,
    }))
}

/// Read the catalog now
///
/// A failure shows in the answer's `error`.
#[utoipa::path(
    post, path = "/api/v1/catalog/sync", tag = "Maintaining", operation_id = "sync",
    security(("token" = [])),
    responses((status = OK, body = Catalog))
)]
pub async fn sync(maintainer: Maintainer) -> Result<Json<Catalog>, Failure> {
    let error = maintainer.sync().await?;
    let Json(catalog) = show(State(maintainer.service.clone()), Some(Caller::clone(&maintainer))).await?;
    Ok(Json(Catalog { error, ..catalog }))
}
