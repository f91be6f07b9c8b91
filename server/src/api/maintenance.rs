//! What only maintainers may do: revoke, sweep, retire the cache, change the image, and read alarms.

use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use proofhouse_model::{ImageId, StatementId, Submission, SubmissionId, decode_text};
use proofhouse_store::{Errand, Preview};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::auth::Maintainer;
use super::{Problem, Shared};
use crate::Service;

const MAX_REASON: usize = 2000;

/// Takes JSON under any content type, since `curl -d` names another.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    serde_json::from_str(&decode_text(body)).map_err(|cause| {
        Problem::new(
            StatusCode::BAD_REQUEST,
            format!("the body is not the JSON that this route takes: {cause}"),
        )
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Revocation {
    reason: String,
    statement: Option<StatementId>,
}

pub async fn revoke(
    State(service): Shared,
    Maintainer(maintainer): Maintainer,
    Path(id): Path<SubmissionId>,
    body: Bytes,
) -> Result<Json<Option<Submission>>, Problem> {
    let Revocation { reason, statement } = parse(&body)?;
    if !(1..=MAX_REASON).contains(&reason.trim().len()) {
        return Err(Problem::new(
            StatusCode::BAD_REQUEST,
            format!("give a `reason` of up to {MAX_REASON} bytes"),
        ));
    }
    let reason = format!("{} (by {})", reason.trim(), maintainer.account);
    if !service.database.revoke(id, statement.as_ref(), &reason).await? {
        return Err(Problem::new(StatusCode::NOT_FOUND, "there is no such accepted verdict"));
    }
    Ok(Json(service.database.submission(id).await?))
}

pub async fn sweep(State(service): Shared, _: Maintainer) -> Result<(StatusCode, Json<Value>), Problem> {
    service.database.begin_sweep(Duration::ZERO).await?;
    service.run_errand(Errand::Sweep).await?;
    Ok((StatusCode::ACCEPTED, Json(json!({ "submissions": service.database.latest_sweep().await? }))))
}

pub async fn retire_cache(State(service): Shared, _: Maintainer) -> Result<Json<Value>, Problem> {
    Ok(Json(json!({ "retired": service.database.retire_cache().await? })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewPreview {
    image: String,
}

async fn known_image(service: &Service, name: &str) -> Result<ImageId, Problem> {
    let image = service.database.find_image(&name.replace('\0', "")).await?;
    let advice = format!("no worker has had the image {name:.300}; start one with --extra-image");
    image.ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, advice))
}

pub async fn start_preview(
    State(service): Shared,
    _: Maintainer,
    body: Bytes,
) -> Result<(StatusCode, Json<Preview>), Problem> {
    let image = known_image(&service, &parse::<NewPreview>(&body)?.image).await?;
    service.run_errand(Errand::Preview(image)).await?;
    Ok((StatusCode::ACCEPTED, Json(service.database.preview(image).await?)))
}

pub async fn preview(
    State(service): Shared,
    _: Maintainer,
    Path(image): Path<String>,
) -> Result<Json<Preview>, Problem> {
    Ok(Json(service.database.preview(known_image(&service, &image).await?).await?))
}

#[derive(Deserialize)]
pub struct Consent {
    #[serde(default)]
    allow_unscreened: bool,
}

/// Answers with the preview as it stood just before.
pub async fn apply_preview(
    State(service): Shared,
    _: Maintainer,
    Path(image): Path<String>,
    Query(consent): Query<Consent>,
) -> Result<Json<Preview>, Problem> {
    let preview = service.database.preview(known_image(&service, &image).await?).await?;
    if !consent.allow_unscreened && !service.database.is_screened(preview.image).await? {
        let detail =
            "this image has no screen for known kernel bugs; take the risk with ?allow_unscreened=true";
        return Err(Problem::new(StatusCode::CONFLICT, detail));
    }
    service.database.activate_image(preview.image).await?;
    Ok(Json(preview))
}

pub async fn alarms(State(service): Shared, _: Maintainer) -> Result<Json<Value>, Problem> {
    Ok(Json(json!({ "items": service.database.alarms().await? })))
}

pub async fn dismiss_alarm(
    State(service): Shared,
    _: Maintainer,
    Path(id): Path<i64>,
) -> Result<StatusCode, Problem> {
    let found = service.database.dismiss_alarm(id).await?;
    found
        .then_some(StatusCode::NO_CONTENT)
        .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "there is no such alarm"))
}
