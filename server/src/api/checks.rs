//! The checks of pull requests. They are as public as the pull requests are.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use proofhouse_model::pull_request::{Check, CheckId, CheckState};
use serde::Serialize;

use super::auth::Maintainer;
use super::{Problem, Shared};
use crate::Service;
use crate::github::report;

#[derive(Serialize)]
pub struct Shown {
    state: CheckState,
    title: String,
    #[serde(flatten)]
    check: Check,
}

async fn find(service: &Service, id: CheckId) -> Result<Check, Problem> {
    service
        .database
        .check(id)
        .await?
        .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "there is no such check"))
}

pub async fn show(State(service): Shared, Path(id): Path<CheckId>) -> Result<Json<Shown>, Problem> {
    let check = find(&service, id).await?;
    Ok(Json(Shown { state: check.state(), title: report::title(&check), check }))
}

pub async fn page(State(service): Shared, Path(id): Path<CheckId>) -> Result<String, Problem> {
    let check = find(&service, id).await?;
    Ok(format!("# {}\n\n{}\n", report::title(&check), report::summary(&check, None)))
}

/// Approves the check's commit, and no later one.
pub async fn approve(
    State(service): Shared,
    Maintainer(maintainer): Maintainer,
    Path(id): Path<CheckId>,
) -> Result<StatusCode, Problem> {
    service.database.approve(&find(&service, id).await?.head, &maintainer.account).await?;
    Ok(StatusCode::ACCEPTED)
}

pub async fn rerun(
    State(service): Shared,
    _: Maintainer,
    Path(id): Path<CheckId>,
) -> Result<StatusCode, Problem> {
    service.database.rerun_check(&find(&service, id).await?).await?;
    Ok(StatusCode::ACCEPTED)
}
