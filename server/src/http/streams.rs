//! A submission's log, and its progress as server-sent events. A stream resumes from `Last-Event-ID`.

use axum::body::Body;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt, stream};
use proofhouse_core::{State, Submission, SubmissionId};
use proofhouse_queue::{Event, StepRecord};
use utoipa::ToSchema;

use super::parse_id;
use crate::services::{Caller, Failure, Follower, PATIENCE, Service, given};

/// The name and the id of a stream's last event.
const DONE: &str = "done";

#[derive(ToSchema)]
#[expect(dead_code, reason = "it describes what `sse::Event` writes")]
struct StreamEvent {
    event: String,
    /// For `Last-Event-ID`.
    id: String,
    /// JSON.
    data: String,
}

/// What each step printed, and then the verdicts
#[utoipa::path(
    get, path = "/api/v1/submissions/{id}/log", tag = "Submissions", operation_id = "log",
    security(("token" = [])), params(("id" = inline(SubmissionId), Path)),
    responses((status = OK, body = str))
)]
pub async fn log(caller: Caller, Path(id): Path<String>) -> Result<Response, Failure> {
    let (submission, service) = (caller.submission(parse_id(&id)).await?, caller.service);
    let steps = service.database.queue.steps_of(submission.id).await?;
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

fn last_event(headers: &HeaderMap) -> String {
    headers.get("last-event-id").map(|id| String::from_utf8_lossy(id.as_bytes()).into()).unwrap_or_default()
}

fn respond(
    service: &Service,
    events: impl Stream<Item = anyhow::Result<sse::Event>> + Send + 'static,
) -> Response {
    let events =
        Sse::new(events.take_until(service.stop.clone().cancelled_owned())).keep_alive(KeepAlive::default());
    // Or nginx would hold the events back.
    ([("x-accel-buffering", "no")], events).into_response()
}

/// Follow what the steps print
///
/// Each `output` event holds a step's `kind` and `subject`, and some `text`. The last event is `done`.
#[utoipa::path(
    get, path = "/api/v1/submissions/{id}/log/events", tag = "Submissions", operation_id = "log_events",
    security(("token" = [])), params(("id" = inline(SubmissionId), Path), ("Last-Event-ID" = Option<String>, Header, nullable = false)),
    responses((status = OK, body = StreamEvent, content_type = "text/event-stream"), (status = NO_CONTENT, description = "`Last-Event-ID` is the last one"))
)]
pub async fn log_events(
    caller: Caller,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let (id, last) = (caller.submission(parse_id(&id)).await?.id, last_event(&headers));
    if last == DONE {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let follower = Follower::new(
        caller.service.clone(),
        id,
        given(&last, "an id from this stream")?.unwrap_or_default(),
    );
    let events = stream::try_unfold(Some(follower), async |follower| {
        let Some(mut follower) = follower else { return anyhow::Ok(None) };
        let event = sse::Event::default();
        Ok(Some(match follower.next().await? {
            Some(output) => {
                (event.event("output").id(follower.cursor.to_string()).json_data(output)?, Some(follower))
            }
            None => (event.event(DONE).id(DONE).data("{}"), None),
        }))
    });
    Ok(respond(&caller.service, events))
}

/// Follow a submission
///
/// There is a `progress` event for each change, and a last one named `done`. Each holds the submission.
#[utoipa::path(
    get, path = "/api/v1/submissions/{id}/events", tag = "Submissions", operation_id = "events",
    security(("token" = [])), params(("id" = inline(SubmissionId), Path), ("Last-Event-ID" = Option<String>, Header, nullable = false)),
    responses((status = OK, body = StreamEvent, content_type = "text/event-stream"), (status = NO_CONTENT, description = "`Last-Event-ID` is the last one"))
)]
pub async fn events(caller: Caller, Path(id): Path<String>, headers: HeaderMap) -> Result<Response, Failure> {
    let (id, last) = (caller.submission(parse_id(&id)).await?.id, last_event(&headers));
    if last == DONE {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let changes = stream::try_unfold((caller.service.clone(), last), move |(service, last)| async move {
        let Some(submission) = next_change(&service, id, &last).await? else { return anyhow::Ok(None) };
        let (name, id) =
            (if submission.state == State::Done { DONE } else { "progress" }, event_id(&submission));
        Ok(Some((sse::Event::default().event(name).json_data(&submission)?.id(&id), (service, id))))
    });
    Ok(respond(&caller.service, changes))
}

fn event_id(Submission { state, steps, .. }: &Submission) -> String {
    if *state == State::Done { DONE.into() } else { format!("{state}-{}-{}", steps.done, steps.total) }
}

async fn next_change(service: &Service, id: SubmissionId, last: &str) -> anyhow::Result<Option<Submission>> {
    if last == DONE {
        return Ok(None);
    }
    loop {
        let mut events = service.events.subscribe();
        let submission = service.database.submission(id).await?;
        if submission.as_ref().is_none_or(|submission| event_id(submission) != last) {
            return Ok(submission);
        }
        events
            .wait_for(PATIENCE, |event| event == Event::Advanced(id) || event == Event::SubmissionDone(id))
            .await;
    }
}
