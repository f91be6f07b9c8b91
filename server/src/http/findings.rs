//! Findings and build problems, for maintainers.

use axum::Json;
use axum::extract::{Path, Query};
use proofhouse_core::finding::{BuildProblem, FindingId};
use proofhouse_store::FindingPage;
use serde::Serialize;
use utoipa::ToSchema;

use crate::services::{Failure, FindingDetail, FindingSearch, Maintainer};

/// List findings, newest first
#[utoipa::path(
    get, path = "/api/v1/findings", tag = "Findings", operation_id = "list_findings",
    security(("token" = [])), params(FindingSearch),
    responses((status = OK, body = FindingPage))
)]
pub async fn list(
    maintainer: Maintainer,
    Query(search): Query<FindingSearch>,
) -> Result<Json<FindingPage>, Failure> {
    maintainer.findings(&search).await.map(Json)
}

/// A finding
#[utoipa::path(
    get, path = "/api/v1/findings/{id}", tag = "Findings", operation_id = "finding",
    security(("token" = [])), params(("id" = inline(FindingId), Path)),
    responses((status = OK, body = FindingDetail))
)]
pub async fn show(maintainer: Maintainer, Path(id): Path<FindingId>) -> Result<Json<FindingDetail>, Failure> {
    maintainer.finding_in_detail(id).await.map(Json)
}

/// Publish a finding
///
/// Its statement's status changes, its files become public, and the proofs that it held back count. This cannot be undone.
#[utoipa::path(
    post, path = "/api/v1/findings/{id}/publish", tag = "Findings", operation_id = "publish",
    security(("token" = [])), params(("id" = inline(FindingId), Path)),
    responses((status = OK, body = FindingDetail))
)]
pub async fn publish(
    maintainer: Maintainer,
    Path(id): Path<FindingId>,
) -> Result<Json<FindingDetail>, Failure> {
    maintainer.publish(id).await?;
    show(maintainer, Path(id)).await
}

#[derive(Serialize, ToSchema)]
pub struct BuildProblems {
    pub items: Vec<BuildProblem>,
}

/// The newest hundred build problems, and how their mail stands
#[utoipa::path(
    get, path = "/api/v1/build-problems", tag = "Findings", operation_id = "build_problems",
    security(("token" = [])),
    responses((status = OK, body = BuildProblems))
)]
pub async fn build_problems(maintainer: Maintainer) -> Result<Json<BuildProblems>, Failure> {
    Ok(Json(BuildProblems { items: maintainer.build_problems().await? }))
}
