//! A submission's files and receipts.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use proofhouse_core::{Digest, Export, Receipt, SubmissionId};

use super::{Shared, body, origin_of};
use crate::services::{Caller, Failure, View};

/// A submission's claims, and the paths and digests of its files
#[utoipa::path(
    get, path = "/api/v1/submissions/{id}/sources", tag = "Proofs", operation_id = "sources",
    security((), ("token" = [])), params(("id" = inline(SubmissionId), Path)),
    responses((status = OK, body = Export))
)]
pub async fn sources(
    State(service): Shared,
    caller: Option<Caller>,
    Path(id): Path<SubmissionId>,
) -> Result<Json<Export>, Failure> {
    View::open(&service, caller.as_ref(), id).await?.export().await.map(Json)
}

/// One of a submission's files, or of the catalog's files that it was checked with
#[utoipa::path(
    get, path = "/api/v1/submissions/{id}/files/{sha256}", tag = "Proofs", operation_id = "file",
    security((), ("token" = [])), params(("id" = inline(SubmissionId), Path), ("sha256" = inline(Digest), Path)),
    responses((status = OK, body = str))
)]
pub async fn file(
    State(service): Shared,
    caller: Option<Caller>,
    Path((id, blob)): Path<(SubmissionId, Digest)>,
) -> Result<impl IntoResponse, Failure> {
    let body = View::open(&service, caller.as_ref(), id).await?.file(blob, body::off_memory).await?;
    Ok(([(header::CONTENT_TYPE, "text/plain; charset=utf-8")], body))
}

/// The receipt of an accepted claim
#[utoipa::path(
    get, path = "/api/v1/submissions/{id}/receipts/{name}", tag = "Proofs", operation_id = "receipt",
    security((), ("token" = [])), params(("id" = inline(SubmissionId), Path), ("name" = String, Path)),
    responses((status = OK, body = Receipt))
)]
pub async fn receipt(
    State(service): Shared,
    caller: Option<Caller>,
    Path((id, name)): Path<(SubmissionId, String)>,
    request: HeaderMap,
) -> Result<Json<Receipt>, Failure> {
    View::open(&service, caller.as_ref(), id).await?.receipt(&name, origin_of(&request)).map(Json)
}

/// The receipt of the proof that counts
#[utoipa::path(
    get, path = "/api/v1/statements/{project}/{harness}/{name}/receipt", tag = "Proofs", operation_id = "counting_receipt",
    params(("project" = String, Path), ("harness" = String, Path), ("name" = String, Path)),
    responses((status = OK, body = Receipt))
)]
pub async fn counting_receipt(
    State(service): Shared,
    Path(parts): Path<[String; 3]>,
    request: HeaderMap,
) -> Result<Json<Receipt>, Failure> {
    let row = service.cited(&parts.join("/")).await?;
    let id = row
        .proof
        .ok_or_else(|| Failure::not_found("there is no such accepted verdict, or it is not public"))?;
    View::open(&service, None, id)
        .await?
        .receipt(row.statement.id.name.as_str(), origin_of(&request))
        .map(Json)
}
