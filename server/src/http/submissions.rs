//! Creating, listing and cancelling submissions. Each is for its submitter and the maintainers.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Context;
use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use proofhouse_core::upload::Refusal;
use proofhouse_core::{Digest, Submission, SubmissionId};
use proofhouse_queue::{Scope, StepRecord, TRACE_TARGET, TraceParent};
use proofhouse_store::{SubmissionPage, Submitted};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use tracing::Instrument;
use utoipa::{IntoParams, ToSchema};

use super::{Shared, body, form, parse_id};
use crate::services::{Caller, Failure, SubmissionSearch, queue_is_full};

const MAX_WAIT: Duration = Duration::from_hours(1);
const MAX_IDEMPOTENCY_KEY: usize = 255;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wait {
    /// Answer when the submission is done, or after this many seconds, up to 3600
    #[serde(default)]
    #[param(minimum = 0)]
    wait: f64,
}

impl Wait {
    pub(super) fn duration(&self) -> Result<Duration, Failure> {
        let wait = Duration::try_from_secs_f64(self.wait.min(MAX_WAIT.as_secs_f64()))
            .ok()
            .filter(|_| !self.wait.is_nan());
        wait.ok_or_else(|| Failure::bad_request("`wait` must be a number of seconds"))
    }
}

/// Submit proofs
///
/// A proof's sources become public once it counts in the table.
#[utoipa::path(
    post, path = "/api/v1/submissions", tag = "Submissions", operation_id = "submit",
    security(("token" = [])), params(Wait, ("Idempotency-Key" = Option<String>, Header, nullable = false)),
    request_body(content = form::Fields, content_type = "multipart/form-data"),
    responses((status = CREATED, body = Submission), (status = OK, body = Submission, description = "A repeat"))
)]
pub async fn create(
    State(service): Shared,
    caller: Result<Caller, Failure>,
    Query(wait): Query<Wait>,
    headers: HeaderMap,
    form: Body,
) -> Result<Response, Failure> {
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let admitted = async {
        let (caller, wait, key) = (caller?, wait.duration()?, idempotency_key(&headers)?);
        caller.count_submission().await?;
        let boundary = multer::parse_boundary(header("content-type").unwrap_or_default())
            .map_err(|_| Refusal::new("the body must be multipart/form-data, as `curl -F` sends it"))?;
        service.loaded_catalog().await?;
        Ok::<_, Failure>((caller, wait, key, boundary))
    };
    let (caller, wait, key, boundary) = match admitted.await {
        Ok(admitted) => admitted,
        Err(problem) => {
            body::drain(form).await;
            return Err(problem);
        }
    };
    let span = tracing::info_span!(target: TRACE_TARGET, "upload", account = %caller.identity.account);
    let span = TraceParent(header(TraceParent::HEADER).map(Into::into)).adopt(span);
    let submitted = receive(&caller, form, boundary, key).instrument(span).await?;
    answer(&caller, submitted, wait).await
}

/// With the submission, once it is done or `wait` has passed.
pub(super) async fn answer(
    caller: &Caller,
    submitted: Submitted,
    wait: Duration,
) -> Result<Response, Failure> {
    let (status, id) = match submitted {
        Submitted::New(id) => (StatusCode::CREATED, id),
        Submitted::Repeated(id) => (StatusCode::OK, id),
        Submitted::KeyReused => {
            return Err(Refusal::new("this Idempotency-Key was used for a different submission").into());
        }
        Submitted::QueueFull => return Err(queue_is_full(caller.max_queued().unwrap_or_default())),
    };
    let submission = caller.service.submission(id, wait).await?;
    Ok((status, [(header::LOCATION, format!("/api/v1/submissions/{id}"))], Json(submission)).into_response())
}

async fn receive(
    caller: &Caller,
    form: Body,
    boundary: String,
    key: Option<&str>,
) -> Result<Submitted, Failure> {
    let (service, account) = (caller.service.clone(), &caller.identity.account);
    let _receiving = service.turns.to_receive(account).await?;
    let form = body::spool(form, form::MAX_BODY).await?;
    let turn = service.turns.to_unpack(account).await?;
    // The turn goes along, since the thread runs on if the client hangs up.
    let read = spawn_blocking(move || (form::read(&service, form, boundary), turn));
    let (read, _turn) = read.await.context("unpacking broke off")?;
    let (request, upload) = read?;
    Ok(caller.service.submit(account, request, upload, key, caller.max_queued()).await?)
}

pub(super) fn idempotency_key(headers: &HeaderMap) -> Result<Option<&str>, Failure> {
    let Some(value) = headers.get("idempotency-key") else { return Ok(None) };
    let key = value.to_str().ok().filter(|key| (1..=MAX_IDEMPOTENCY_KEY).contains(&key.len()));
    let detail = format!("an Idempotency-Key is 1 to {MAX_IDEMPOTENCY_KEY} ASCII characters");
    key.map(Some).ok_or_else(|| Failure::bad_request(detail))
}

/// List submissions, newest first
#[utoipa::path(
    get, path = "/api/v1/submissions", tag = "Submissions", operation_id = "list_submissions",
    security(("token" = [])), params(SubmissionSearch),
    responses((status = OK, body = SubmissionPage))
)]
pub async fn list(
    caller: Caller,
    Query(search): Query<SubmissionSearch>,
) -> Result<Json<SubmissionPage>, Failure> {
    search.run(&caller).await.map(Json)
}

/// A submission
#[utoipa::path(
    get, path = "/api/v1/submissions/{id}", tag = "Submissions", operation_id = "submission",
    security(("token" = [])), params(("id" = inline(SubmissionId), Path), Wait),
    responses((status = OK, body = Submission))
)]
pub async fn show(
    caller: Caller,
    Path(id): Path<String>,
    Query(wait): Query<Wait>,
) -> Result<Json<Submission>, Failure> {
    let submission = caller.submission(parse_id(&id)).await?;
    Ok(Json(caller.service.submission(submission.id, wait.duration()?).await?.unwrap_or(submission)))
}

/// Cancel a submission
///
/// Files that have compiled stay cached.
#[utoipa::path(
    post, path = "/api/v1/submissions/{id}/cancel", tag = "Submissions", operation_id = "cancel",
    security(("token" = [])), params(("id" = inline(SubmissionId), Path)),
    responses((status = OK, body = Submission))
)]
pub async fn cancel(caller: Caller, Path(id): Path<String>) -> Result<Json<Submission>, Failure> {
    caller.cancel(parse_id(&id)).await.map(Json)
}

#[derive(Serialize, ToSchema)]
pub struct Steps {
    items: Vec<StepRecord>,
}

/// The steps that were not cached
#[utoipa::path(
    get, path = "/api/v1/submissions/{id}/steps", tag = "Submissions", operation_id = "steps",
    security(("token" = [])), params(("id" = inline(SubmissionId), Path)),
    responses((status = OK, body = Steps))
)]
pub async fn steps(caller: Caller, Path(id): Path<String>) -> Result<Json<Steps>, Failure> {
    let submission = caller.submission(parse_id(&id)).await?;
    Ok(Json(Steps { items: caller.service.database.queue.steps_of(submission.id).await? }))
}

#[derive(Serialize, ToSchema)]
pub struct Missing {
    missing: Vec<String>,
}

/// The paths of a manifest that have to be sent
///
/// What other accounts have sent makes no difference.
#[utoipa::path(
    post, path = "/api/v1/uploads/missing", tag = "Submissions", operation_id = "missing",
    security(("token" = [])),
    request_body = BTreeMap<String, Digest>,
    responses((status = OK, body = Missing))
)]
pub async fn missing(
    Caller { service, identity }: Caller,
    manifest: Body,
) -> Result<impl IntoResponse, Failure> {
    let _receiving = service.turns.to_receive(&identity.account).await?;
    let manifest = body::spool(manifest, form::MAX_MANIFEST).await?;
    let turn = service.turns.to_unpack(&identity.account).await?;
    let mut manifest: BTreeMap<String, Digest> = form::parse_manifest(&body::contents(manifest)?)?;
    drop(turn);
    let held = service
        .present_blobs(&Scope::Account(identity.account), &Vec::from_iter(manifest.values().copied()))
        .await?;
    manifest.retain(|_, blob| !held.contains_key(blob));
    let answer = serde_json::to_vec(&Missing { missing: manifest.into_keys().collect() })
        .context("cannot write JSON")?;
    Ok(([(header::CONTENT_TYPE, "application/json")], body::off_memory(answer)?))
}
