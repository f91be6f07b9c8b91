//! Creating, following and cancelling submissions. Each is for its submitter and the maintainers.

use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::multipart::{Multipart, MultipartRejection};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use proofhouse_model::upload::Refusal;
use proofhouse_model::{State as Stage, Submission, SubmissionId};
use proofhouse_store::{Event, Scope, StepRecord, Submitted};
use serde::Deserialize;
use serde_json::{Value, json};

use super::auth::Caller;
use super::{Problem, Shared, form, loaded_catalog};
use crate::{PATIENCE, Service};

const MAX_WAIT: Duration = Duration::from_hours(1);
const MAX_IDEMPOTENCY_KEY: usize = 255;

#[derive(Deserialize)]
pub struct Wait {
    #[serde(default)]
    wait: f64,
}

impl Wait {
    fn duration(&self) -> Result<Duration, Problem> {
        let wait = Duration::try_from_secs_f64(self.wait).map(|wait| wait.min(MAX_WAIT));
        wait.map_err(|_| Problem::new(StatusCode::BAD_REQUEST, "`wait` must be a number of seconds"))
    }
}

pub async fn create(
    State(service): Shared,
    caller: Result<Caller, Problem>,
    Query(wait): Query<Wait>,
    headers: HeaderMap,
    form: Result<Multipart, MultipartRejection>,
) -> Result<Response, Problem> {
    let Ok(mut form) = form else {
        return Err(caller
            .err()
            .unwrap_or(Refusal::new("the body must be multipart/form-data, as `curl -F` sends it").into()));
    };
    let length =
        headers.get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse::<usize>().ok());
    if caller.is_ok() && length > Some(form::MAX_BODY) {
        return Err(form::too_large().into());
    }
    let received = async {
        let (caller, wait, key) = (caller?, wait.duration()?, idempotency_key(&headers)?);
        loaded_catalog(&service).await?;
        Ok::<_, Problem>((caller, wait, key, form::read(&service, &mut form).await?))
    };
    let (Caller(identity), wait, key, (request, upload)) = match received.await {
        Ok(received) => received,
        Err(problem) => {
            form::drain(&mut form).await;
            return Err(problem);
        }
    };
    let (status, id) = match service.submit(&identity.account, request, upload, key).await? {
        Submitted::New(id) => (StatusCode::CREATED, id),
        Submitted::Repeated(id) => (StatusCode::OK, id),
        Submitted::KeyReused => {
            return Err(Refusal::new("this Idempotency-Key was used for a different submission").into());
        }
    };
    let submission = service.submission(id, wait).await?;
    Ok((status, [(header::LOCATION, format!("/api/v1/submissions/{id}"))], Json(submission)).into_response())
}

fn idempotency_key(headers: &HeaderMap) -> Result<Option<&str>, Problem> {
    let Some(value) = headers.get("idempotency-key") else { return Ok(None) };
    let key = value.to_str().ok().filter(|key| (1..=MAX_IDEMPOTENCY_KEY).contains(&key.len()));
    let detail = format!("an Idempotency-Key is 1 to {MAX_IDEMPOTENCY_KEY} ASCII characters");
    key.map(Some).ok_or_else(|| Problem::new(StatusCode::BAD_REQUEST, detail))
}

/// Someone else's submission looks the same as one that does not exist.
async fn visible(service: &Service, caller: &Caller, id: &str) -> Result<Submission, Problem> {
    let submission = match id.parse() {
        Ok(id) => service.database.submission(id).await?,
        Err(_) => None,
    };
    let submission = submission.filter(|submission| caller.may_see(submission));
    submission
        .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "this account has no submission with that id"))
}

pub async fn show(
    State(service): Shared,
    caller: Caller,
    Path(id): Path<String>,
    Query(wait): Query<Wait>,
) -> Result<Json<Submission>, Problem> {
    let submission = visible(&service, &caller, &id).await?;
    Ok(Json(service.submission(submission.id, wait.duration()?).await?.unwrap_or(submission)))
}

pub async fn cancel(
    State(service): Shared,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<Json<Submission>, Problem> {
    service.database.cancel(visible(&service, &caller, &id).await?.id).await?;
    visible(&service, &caller, &id).await.map(Json)
}

pub async fn steps(
    State(service): Shared,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<Json<Value>, Problem> {
    let submission = visible(&service, &caller, &id).await?;
    Ok(Json(json!({ "items": service.database.steps_of(submission.id).await? })))
}

/// What each step printed, and then the verdicts. It is streamed, since each step may add megabytes.
pub async fn log(
    State(service): Shared,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<Response, Problem> {
    let submission = visible(&service, &caller, &id).await?;
    let steps = service.database.steps_of(submission.id).await?;
    let section = move |step: StepRecord| {
        let blobs = service.blobs.clone();
        async move {
            let time = step.usage.map(|usage| format!(" in {:.1?}", usage.duration())).unwrap_or_default();
            let mut section =
                format!("== {} {}: {}{time}\n", step.kind, step.subject, step.state).into_bytes();
            if let Some(log) = step.log {
                section.extend(blobs.get(log).await.unwrap_or_else(|_| b"(the log cannot be read)\n".into()));
            }
            section
        }
    };
    let verdicts = submission
        .results
        .iter()
        .filter(|result| result.verdict.is_some())
        .map(|result| format!("== {result}\n"));
    let ending = format!(
        "== {} of {} steps came from the cache\n{}",
        submission.steps.cached,
        submission.steps.total,
        String::from_iter(verdicts)
    );
    let sections = stream::iter(steps).then(section).chain(stream::iter([ending.into_bytes()]));
    let body = Body::from_stream(sections.map(Ok::<_, std::convert::Infallible>));
    Ok(([(header::CONTENT_TYPE, "text/plain; charset=utf-8")], body).into_response())
}

/// A `progress` event for each change, and a last one named `done`. Each holds the whole submission.
pub async fn events(
    State(service): Shared,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<Response, Problem> {
    let id = visible(&service, &caller, &id).await?.id;
    let stop = service.stop.clone().cancelled_owned();
    let changes = stream::try_unfold(None, move |seen| {
        let service = service.clone();
        async move {
            let Some(submission) = next_change(&service, id, seen).await? else { return anyhow::Ok(None) };
            let name = if submission.state == Stage::Done { "done" } else { "progress" };
            let event = sse::Event::default().event(name).json_data(&submission)?;
            Ok(Some((event, Some((submission.state, submission.steps)))))
        }
    });
    Ok(Sse::new(changes.take_until(stop)).keep_alive(KeepAlive::default()).into_response())
}

async fn next_change(
    service: &Service,
    id: SubmissionId,
    seen: Option<(Stage, proofhouse_model::Progress)>,
) -> anyhow::Result<Option<Submission>> {
    if matches!(seen, Some((Stage::Done, _))) {
        return Ok(None);
    }
    loop {
        let mut events = service.events.subscribe();
        let submission = service.database.submission(id).await?;
        if submission.as_ref().is_none_or(|submission| Some((submission.state, submission.steps)) != seen) {
            return Ok(submission);
        }
        events
            .wait_for(PATIENCE, |event| event == Event::Advanced(id) || event == Event::SubmissionDone(id))
            .await;
    }
}

/// The paths of a manifest that have to be sent. What other accounts have sent makes no difference.
pub async fn missing(
    State(service): Shared,
    Caller(identity): Caller,
    body: Bytes,
) -> Result<Json<Value>, Problem> {
    let mut manifest = form::parse_manifest(&body)?;
    let held = service
        .database
        .held_blobs(&Scope::Account(identity.account), &Vec::from_iter(manifest.values().copied()))
        .await?;
    manifest.retain(|_, blob| !held.contains_key(blob));
    Ok(Json(json!({ "missing": Vec::from_iter(manifest.into_keys()) })))
}
