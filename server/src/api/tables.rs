//! The tables under `/index/`, rendered once for each change.

use std::collections::HashMap;

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use headers::{ETag, HeaderMapExt, IfNoneMatch};
use proofhouse_core::Digest;
use proofhouse_core::index::Table;
use proofhouse_store::Database;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;

use super::{Problem, Shared, loaded_catalog};

/// The tag is a digest of the text, so it tells nothing that the text does not.
type Rendered = (Bytes, Digest);

#[derive(Default)]
pub struct Tables(Mutex<(Option<i64>, HashMap<Table, Rendered>)>);

impl Tables {
    async fn get(&self, table: Table, database: &Database) -> anyhow::Result<Rendered> {
        let mut cache = self.0.lock().await;
        let version = Some(database.tables_version().await?);
        if cache.0 != version {
            let index = database.index().await?;
            let render = move |table| {
                let text = index.render(table);
                let digest = Digest::of(&text);
                (table, (text.into(), digest))
            };
            *cache = (version, spawn_blocking(|| Table::all().map(render).collect()).await?);
        }
        Ok(cache.1[&table].clone())
    }
}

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
) -> Result<Response, Problem> {
    let names = || Vec::from_iter(Table::all().map(|table| table.to_string())).join(", ");
    let table = name
        .parse()
        .map_err(|_| Problem::new(StatusCode::NOT_FOUND, format!("the tables are {}", names())))?;
    loaded_catalog(&service).await?;
    let (text, digest) = service.tables.get(table, &service.database).await?;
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
