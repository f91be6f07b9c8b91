//! The queue and its workers, for maintainers.

use axum::Json;
use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;
use proofhouse_core::{Priority, Submission, SubmissionId};
use proofhouse_store::QueueState;
use serde::Deserialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::input;
use crate::services::{Failure, Maintainer};

/// The queue's depth, waiting times and workers
#[utoipa::path(
    get, path = "/api/v1/queue", tag = "Maintaining", operation_id = "queue",
    security(("token" = [])),
    responses((status = OK, body = QueueState))
)]
pub async fn show(maintainer: Maintainer) -> Result<Json<QueueState>, Failure> {
    Ok(Json(maintainer.service.database.queue_state().await?))
}

/// Submit the same files again, for the same account
#[utoipa::path(
    post, path = "/api/v1/submissions/{id}/retry", tag = "Maintaining", operation_id = "retry",
    security(("token" = [])), params(("id" = inline(SubmissionId), Path)),
    responses((status = CREATED, body = Submission))
)]
pub async fn retry(
    maintainer: Maintainer,
    Path(id): Path<SubmissionId>,
) -> Result<(StatusCode, Json<Submission>), Failure> {
    Ok((StatusCode::CREATED, Json(maintainer.submission(maintainer.retry(id).await?).await?)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewPriority {
    priority: Priority,
}

/// Put a submission ahead of the others, or behind them
#[utoipa::path(
    post, path = "/api/v1/submissions/{id}/priority", tag = "Maintaining", operation_id = "set_priority",
    security(("token" = [])), params(("id" = inline(SubmissionId), Path)),
    request_body = NewPriority,
    responses((status = OK, body = Submission))
)]
pub async fn set_priority(
    maintainer: Maintainer,
    Path(id): Path<SubmissionId>,
    body: Bytes,
) -> Result<Json<Submission>, Failure> {
    maintainer.set_priority(id, input::json::<NewPriority>(&body)?.priority).await?;
    maintainer.submission(id).await.map(Json)
}

/// Have a worker finish its steps, and take no new ones
#[utoipa::path(
    post, path = "/api/v1/workers/{id}/drain", tag = "Maintaining", operation_id = "drain",
    security(("token" = [])), params(("id" = Uuid, Path)),
    responses((status = NO_CONTENT))
)]
pub async fn drain(maintainer: Maintainer, Path(id): Path<Uuid>) -> Result<StatusCode, Failure> {
    maintainer.set_draining(id, true).await.map(|()| StatusCode::NO_CONTENT)
}

/// Have a drained worker take steps again
#[utoipa::path(
    post, path = "/api/v1/workers/{id}/resume", tag = "Maintaining", operation_id = "resume",
    security(("token" = [])), params(("id" = Uuid, Path)),
    responses((status = NO_CONTENT))
)]
pub async fn resume(maintainer: Maintainer, Path(id): Path<Uuid>) -> Result<StatusCode, Failure> {
    maintainer.set_draining(id, false).await.map(|()| StatusCode::NO_CONTENT)
}
