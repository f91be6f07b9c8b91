//! The checks of pull requests. They are as public as the pull requests are.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use proofhouse_core::pull_request::{Check, CheckId, CheckState};
use serde::Serialize;
use utoipa::ToSchema;

use super::Shared;
use crate::services;
use crate::services::{Failure, Maintainer};

#[derive(Serialize, ToSchema)]
pub struct CheckReport {
    state: CheckState,
    title: String,
    #[serde(flatten)]
    check: Check,
}

/// A check
#[utoipa::path(
    get, path = "/api/v1/checks/{id}", tag = "Pull requests", operation_id = "check",
    params(("id" = inline(CheckId), Path)),
    responses((status = OK, body = CheckReport))
)]
pub async fn show(State(service): Shared, Path(id): Path<CheckId>) -> Result<Json<CheckReport>, Failure> {
    let check = service.check(id).await?;
    Ok(Json(CheckReport { state: check.state(), title: services::title(&check), check }))
}

/// Approve the check's commit, and no later one
#[utoipa::path(
    post, path = "/api/v1/checks/{id}/approve", tag = "Pull requests", operation_id = "approve",
    security(("token" = [])), params(("id" = inline(CheckId), Path)),
    responses((status = ACCEPTED))
)]
pub async fn approve(maintainer: Maintainer, Path(id): Path<CheckId>) -> Result<StatusCode, Failure> {
    maintainer.approve(id).await.map(|()| StatusCode::ACCEPTED)
}

/// Check the pull request again
#[utoipa::path(
    post, path = "/api/v1/checks/{id}/rerun", tag = "Pull requests", operation_id = "rerun",
    security(("token" = [])), params(("id" = inline(CheckId), Path)),
    responses((status = ACCEPTED))
)]
pub async fn rerun(maintainer: Maintainer, Path(id): Path<CheckId>) -> Result<StatusCode, Failure> {
    maintainer.rerun(id).await.map(|()| StatusCode::ACCEPTED)
}
