//! Batches of attempts. Each is for its sender alone.

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Query};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use futures::stream;
use proofhouse_core::Submission;
use proofhouse_core::attempt::{Attempt, AttemptResult, Batch, BatchId, BatchRequest, MAX_BATCH};
use serde::Deserialize;
use utoipa::IntoParams;

use super::body;
use super::submissions::{Wait, answer, idempotency_key};
use crate::services::{BatchPage, Caller, Failure, given, page_size};

const LINES: &str = "application/x-ndjson";
/// After this long with no result, a blank keeps the connection open. It is the start of the next line, so no parser minds it.
const SILENCE: Duration = Duration::from_secs(15);

/// An id that is malformed is no batch's.
fn parse_id(id: &str) -> BatchId {
    id.parse().unwrap_or_default()
}

/// Try proofs, in private
///
/// There is a line for each attempt, as it ends. `Location` is where they can be read again.
#[utoipa::path(
    post, path = "/api/v1/attempts", tag = "Attempts", operation_id = "attempt",
    security(("token" = [])), params(("Idempotency-Key" = Option<String>, Header, nullable = false)),
    request_body = inline(BatchRequest<Attempt>),
    responses((status = OK, body = AttemptResult, content_type = "application/x-ndjson"))
)]
pub async fn create(
    caller: Result<Caller, Failure>,
    headers: HeaderMap,
    batch: Body,
) -> Result<Response, Failure> {
    let (caller, key) = match caller.and_then(|caller| Ok((caller, idempotency_key(&headers)?))) {
        Ok(admitted) => admitted,
        Err(problem) => {
            body::drain(batch).await;
            return Err(problem);
        }
    };
    let _turn = caller.service.turns.to_send_a_batch(&caller.identity.account).await?;
    let batch = caller.create_batch(body::spool(batch, MAX_BATCH).await?, key).await?;
    Ok(([(header::LOCATION, format!("/api/v1/attempts/{}", batch.id))], lines(caller, batch, 0))
        .into_response())
}

/// It ends after the last result. Any other end is an error, so that a client can tell.
fn lines(caller: Caller, Batch { id, total, .. }: Batch, after: u32) -> Response {
    let chunks = stream::try_unfold((caller.service, after), move |(service, after)| async move {
        if after >= total {
            return anyhow::Ok(None);
        }
        let results = service.attempt_results(id, after, SILENCE).await?;
        let mut chunk = Vec::from_iter(results.is_empty().then_some(b' '));
        for result in &results {
            serde_json::to_writer(&mut chunk, result)?;
            chunk.push(b'\n');
        }
        Ok(Some((chunk, (service, after + results.len() as u32))))
    });
    // The second keeps nginx from holding the lines back.
    ([("content-type", LINES), ("x-accel-buffering", "no")], Body::from_stream(chunks)).into_response()
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct After {
    /// How many lines to leave out, from the first on
    #[serde(default)]
    after: u32,
}

/// A batch's results
///
/// They come in the same order each time. The answer ends with the last.
#[utoipa::path(
    get, path = "/api/v1/attempts/{id}", tag = "Attempts", operation_id = "attempt_results",
    security(("token" = [])), params(("id" = inline(BatchId), Path), After),
    responses((status = OK, body = AttemptResult, content_type = "application/x-ndjson"))
)]
pub async fn results(
    caller: Caller,
    Path(id): Path<String>,
    Query(After { after }): Query<After>,
) -> Result<Response, Failure> {
    let batch = caller.batch(parse_id(&id)).await?;
    Ok(lines(caller, batch, after))
}

/// How far a batch has got
#[utoipa::path(
    get, path = "/api/v1/attempts/{id}/progress", tag = "Attempts", operation_id = "batch",
    security(("token" = [])), params(("id" = inline(BatchId), Path)),
    responses((status = OK, body = Batch))
)]
pub async fn progress(caller: Caller, Path(id): Path<String>) -> Result<Json<Batch>, Failure> {
    caller.batch(parse_id(&id)).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before
    #[serde(default)]
    cursor: String,
    #[param(nullable = false)]
    limit: Option<u32>,
}

/// List this account's batches, newest first
#[utoipa::path(
    get, path = "/api/v1/attempts", tag = "Attempts", operation_id = "list_batches",
    security(("token" = [])), params(Paging),
    responses((status = OK, body = BatchPage))
)]
pub async fn list(
    caller: Caller,
    Query(Paging { cursor, limit }): Query<Paging>,
) -> Result<Json<BatchPage>, Failure> {
    caller.batches(given(&cursor, "a cursor from this route")?, page_size(limit)).await.map(Json)
}

/// Cancel a batch
///
/// Each attempt that has not ended gets the verdict `cancelled`.
#[utoipa::path(
    post, path = "/api/v1/attempts/{id}/cancel", tag = "Attempts", operation_id = "cancel_batch",
    security(("token" = [])), params(("id" = inline(BatchId), Path)),
    responses((status = OK, body = Batch))
)]
pub async fn cancel(caller: Caller, Path(id): Path<String>) -> Result<Json<Batch>, Failure> {
    caller.cancel_batch(parse_id(&id)).await.map(Json)
}

/// Submit an accepted attempt
///
/// Its sources become public once it counts in the table.
#[utoipa::path(
    post, path = "/api/v1/attempts/{id}/{index}/submit", tag = "Attempts", operation_id = "submit_attempt",
    security(("token" = [])), params(("id" = inline(BatchId), Path), ("index" = u32, Path), Wait),
    responses((status = CREATED, body = Submission), (status = OK, body = Submission, description = "A repeat"))
)]
pub async fn submit(
    caller: Caller,
    Path((id, index)): Path<(String, u32)>,
    Query(wait): Query<Wait>,
) -> Result<Response, Failure> {
    let wait = wait.duration()?;
    caller.count_submission().await?;
    answer(&caller, caller.submit_attempt(parse_id(&id), index).await?, wait).await
}
