//! What keeps the table true: revoking, sweeps, the cache, the image, alarms, and the audit log.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use proofhouse_core::{StatementId, Submission, SubmissionId};
use proofhouse_store::{Alarm, Preview};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::input;
use crate::services::{AuditPage, Failure, Maintainer, Older};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Revocation {
    reason: String,
    /// The default is every statement that the submission is accepted for.
    statement: Option<StatementId>,
}

/// Revoke an acceptance
#[utoipa::path(
    post, path = "/api/v1/submissions/{id}/revoke", tag = "Maintaining", operation_id = "revoke",
    security(("token" = [])), params(("id" = inline(SubmissionId), Path)),
    request_body = Revocation,
    responses((status = OK, body = Submission))
)]
pub async fn revoke(
    maintainer: Maintainer,
    Path(id): Path<SubmissionId>,
    body: Bytes,
) -> Result<Json<Submission>, Failure> {
    let Revocation { reason, statement } = input::json(&body)?;
    maintainer.revoke(id, statement.as_ref(), &reason).await?;
    maintainer.submission(id).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OneStatement {
    /// The default is every statement of the submission
    #[param(inline)]
    statement: Option<StatementId>,
}

/// Undo a revocation, whether a maintainer's or a sweep's
#[utoipa::path(
    post, path = "/api/v1/submissions/{id}/restore", tag = "Maintaining", operation_id = "restore",
    security(("token" = [])), params(("id" = inline(SubmissionId), Path), OneStatement),
    responses((status = OK, body = Submission))
)]
pub async fn restore(
    maintainer: Maintainer,
    Path(id): Path<SubmissionId>,
    Query(OneStatement { statement }): Query<OneStatement>,
) -> Result<Json<Submission>, Failure> {
    maintainer.restore(id, statement.as_ref()).await?;
    maintainer.submission(id).await.map(Json)
}

/// Say that no other service uses the blob store, so that garbage is collected again
#[utoipa::path(
    post, path = "/api/v1/storage/claim", tag = "Maintaining", operation_id = "claim_storage",
    security(("token" = [])),
    responses((status = NO_CONTENT))
)]
pub async fn claim_storage(maintainer: Maintainer) -> Result<StatusCode, Failure> {
    maintainer.claim_storage().await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
pub struct Sweep {
    submissions: Vec<SubmissionId>,
}

/// Check every standing proof again, with no cache
#[utoipa::path(
    post, path = "/api/v1/sweeps", tag = "Maintaining", operation_id = "sweep",
    security(("token" = [])),
    responses((status = ACCEPTED, body = Sweep))
)]
pub async fn sweep(maintainer: Maintainer) -> Result<(StatusCode, Json<Sweep>), Failure> {
    Ok((StatusCode::ACCEPTED, Json(Sweep { submissions: maintainer.sweep().await? })))
}

#[derive(Serialize, ToSchema)]
pub struct Retired {
    retired: u64,
}

/// Drop every cache entry
#[utoipa::path(
    post, path = "/api/v1/cache/retire", tag = "Maintaining", operation_id = "retire_cache",
    security(("token" = [])),
    responses((status = OK, body = Retired))
)]
pub async fn retire_cache(maintainer: Maintainer) -> Result<Json<Retired>, Failure> {
    Ok(Json(Retired { retired: maintainer.retire_cache().await? }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewPreview {
    image: String,
}

/// Judge every standing proof in another image, and change no status
#[utoipa::path(
    post, path = "/api/v1/previews", tag = "Maintaining", operation_id = "start_preview",
    security(("token" = [])),
    request_body = NewPreview,
    responses((status = ACCEPTED, body = Preview))
)]
pub async fn start_preview(
    maintainer: Maintainer,
    body: Bytes,
) -> Result<(StatusCode, Json<Preview>), Failure> {
    Ok((
        StatusCode::ACCEPTED,
        Json(maintainer.start_preview(&input::json::<NewPreview>(&body)?.image).await?),
    ))
}

/// What would break in another image
#[utoipa::path(
    get, path = "/api/v1/previews/{image}", tag = "Maintaining", operation_id = "preview",
    security(("token" = [])), params(("image" = String, Path, description = "Its name or its identity")),
    responses((status = OK, body = Preview))
)]
pub async fn preview(maintainer: Maintainer, Path(image): Path<String>) -> Result<Json<Preview>, Failure> {
    maintainer.preview(&image).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Consent {
    /// Apply it even if it has no exporter, so that no Rocq proof can be accepted in it
    #[serde(default)]
    allow_unscreened: bool,
}

/// Make an image the active one
///
/// The answer is the preview as it stood just before.
#[utoipa::path(
    post, path = "/api/v1/previews/{image}/apply", tag = "Maintaining", operation_id = "apply_preview",
    security(("token" = [])), params(("image" = String, Path, description = "Its name or its identity"), Consent),
    responses((status = OK, body = Preview))
)]
pub async fn apply_preview(
    maintainer: Maintainer,
    Path(image): Path<String>,
    Query(consent): Query<Consent>,
) -> Result<Json<Preview>, Failure> {
    maintainer.apply_preview(&image, consent.allow_unscreened).await.map(Json)
}

#[derive(Serialize, ToSchema)]
pub struct Alarms {
    items: Vec<Alarm>,
}

/// The alarms that are not dismissed
#[utoipa::path(
    get, path = "/api/v1/alarms", tag = "Maintaining", operation_id = "alarms",
    security(("token" = [])),
    responses((status = OK, body = Alarms))
)]
pub async fn alarms(maintainer: Maintainer) -> Result<Json<Alarms>, Failure> {
    Ok(Json(Alarms { items: maintainer.service.database.alarms().await? }))
}

/// Dismiss an alarm
#[utoipa::path(
    post, path = "/api/v1/alarms/{id}/dismiss", tag = "Maintaining", operation_id = "dismiss_alarm",
    security(("token" = [])), params(("id" = i64, Path)),
    responses((status = NO_CONTENT))
)]
pub async fn dismiss_alarm(maintainer: Maintainer, Path(id): Path<i64>) -> Result<StatusCode, Failure> {
    maintainer.dismiss_alarm(id).await.map(|()| StatusCode::NO_CONTENT)
}

/// Who did what, newest first
#[utoipa::path(
    get, path = "/api/v1/audit", tag = "Maintaining", operation_id = "audit_log",
    security(("token" = [])), params(Older),
    responses((status = OK, body = AuditPage))
)]
pub async fn audit_log(
    maintainer: Maintainer,
    Query(older): Query<Older>,
) -> Result<Json<AuditPage>, Failure> {
    maintainer.audit_log(&older).await.map(Json)
}
