//! The tables under `/index/`.

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use headers::{ETag, HeaderMapExt, IfNoneMatch};

use super::Shared;
use crate::services::Failure;

/// `PROOFS.md`, `STATUS.md`, `proofs.tsv` or `statements.tsv`, from the verdicts
#[utoipa::path(
    get, path = "/index/{table}", tag = "Statements", operation_id = "table",
    params(("table" = String, Path, example = "PROOFS.md")),
    responses(
        (status = OK, content((str = "text/markdown"), (str = "text/tab-separated-values"))),
        (status = NOT_MODIFIED, description = "`If-None-Match` has its ETag"),
    )
)]
pub async fn show(
    State(service): Shared,
    Path(name): Path<String>,
    request: HeaderMap,
) -> Result<Response, Failure> {
    service.loaded_catalog().await?;
    let (text, digest) = service.tables.get(&name, &service.database).await?;
    let tag: ETag = format!("\"{digest}\"").parse().map_err(anyhow::Error::from)?;
    let kind = if name.ends_with(".md") {
        "text/markdown; charset=utf-8"
    } else {
        "text/tab-separated-values; charset=utf-8"
    };
    let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "no-cache")];
    let mut response = match request.typed_get::<IfNoneMatch>() {
        Some(known) if !known.precondition_passes(&tag) => {
            (StatusCode::NOT_MODIFIED, headers).into_response()
        }
        _ => (headers, text).into_response(),
    };
    response.headers_mut().typed_insert(tag);
    Ok(response)
}
