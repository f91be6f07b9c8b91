//! Findings and build problems, for maintainers.

use axum::Json;
use axum::extract::{Path, Query};
use proofhouse_core::Files;
use proofhouse_core::finding::{BuildProblem, Finding, FindingId};
use proofhouse_store::{AuditEntry, FindingPage};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Problem;
use super::input::{given, page_size};
use crate::operator::Maintainer;

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// `private`, `published`, `committed` or `revoked`
    pub state: String,
    /// The `next` of the page before
    pub cursor: String,
    /// 100 by default, and at most 1000
    pub limit: Option<u32>,
}

/// List findings, newest first
#[utoipa::path(
    get, path = "/api/v1/findings", tag = "Findings", operation_id = "list_findings",
    security(("token" = [])), params(Search),
    responses((status = OK, body = FindingPage))
)]
pub async fn list(
    maintainer: Maintainer,
    Query(search): Query<Search>,
) -> Result<Json<FindingPage>, Problem> {
    let state = given(&search.state, "a state: private, published, committed or revoked")?;
    let after = given(&search.cursor, "a cursor")?;
    Ok(Json(maintainer.service.database.findings(state, after, page_size(search.limit)).await?))
}

#[derive(Serialize, ToSchema)]
pub struct FindingDetail {
    #[serde(flatten)]
    pub finding: Finding,
    /// Every file that publishing makes public. Nothing that is sent later changes them.
    #[schema(value_type = std::collections::BTreeMap<String, proofhouse_core::Digest>)]
    pub publishes: Files,
    /// Its part of the audit log, oldest first.
    pub audit: Vec<AuditEntry>,
}

/// A finding
#[utoipa::path(
    get, path = "/api/v1/findings/{id}", tag = "Findings", operation_id = "finding",
    security(("token" = [])), params(("id" = inline(FindingId), Path)),
    responses((status = OK, body = FindingDetail))
)]
pub async fn show(maintainer: Maintainer, Path(id): Path<FindingId>) -> Result<Json<FindingDetail>, Problem> {
    let (finding, database) = (maintainer.finding(id).await?, &maintainer.service.database);
    let (job, records) =
        (database.job(finding.submission).await?, database.records(finding.submission).await?);
    let own = records.iter().filter(|record| record.statement == finding.statement);
    let publishes = own.flat_map(|record| record.files(&job)).collect();
    Ok(Json(FindingDetail { finding, publishes, audit: database.finding_log(id).await? }))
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
) -> Result<Json<FindingDetail>, Problem> {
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
pub async fn build_problems(maintainer: Maintainer) -> Result<Json<BuildProblems>, Problem> {
    Ok(Json(BuildProblems { items: maintainer.service.database.build_problems(page_size(None)).await? }))
}
