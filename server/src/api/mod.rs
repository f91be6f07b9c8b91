//! The routes. Every error is a [`Problem`].

mod auth;
mod catalog;
mod checks;
mod form;
mod maintenance;
mod problem;
mod proofs;
mod statements;
mod submissions;
mod tables;
mod webhook;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Redirect;
use axum::routing::{get, post};
use axum::{Router, middleware};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::trace::TraceLayer;

use crate::Service;
use problem::Problem;
pub use tables::Tables;

type Shared = State<Arc<Service>>;

pub fn router(service: Arc<Service>) -> Router {
    Router::new()
        .route("/api/v1/submissions", post(submissions::create).layer(DefaultBodyLimit::max(form::MAX_BODY)))
        .route("/api/v1/submissions/{id}", get(submissions::show))
        .route("/api/v1/submissions/{id}/steps", get(submissions::steps))
        .route("/api/v1/submissions/{id}/log", get(submissions::log))
        .route("/api/v1/submissions/{id}/events", get(submissions::events))
        .route("/api/v1/submissions/{id}/cancel", post(submissions::cancel))
        .route("/api/v1/submissions/{id}/sources", get(proofs::sources))
        .route("/api/v1/submissions/{id}/files/{sha256}", get(proofs::file))
        .route("/api/v1/submissions/{id}/receipts/{name}", get(proofs::receipt))
        .route("/api/v1/submissions/{id}/revoke", post(maintenance::revoke))
        .route(
            "/api/v1/uploads/missing",
            post(submissions::missing).layer(DefaultBodyLimit::max(form::MAX_MANIFEST)),
        )
        .route("/api/v1/statements", get(statements::list))
        .route("/api/v1/statements/{project}/{harness}/{name}", get(statements::show))
        .route("/api/v1/statements/{project}/{harness}/{name}/receipt", get(proofs::counting_receipt))
        .route("/api/v1/catalog", get(catalog::show))
        .route("/api/v1/catalog/sync", post(catalog::sync))
        .route("/api/v1/sweeps", post(maintenance::sweep))
        .route("/api/v1/cache/retire", post(maintenance::retire_cache))
        .route("/api/v1/previews", post(maintenance::start_preview))
        .route("/api/v1/previews/{image}", get(maintenance::preview))
        .route("/api/v1/previews/{image}/apply", post(maintenance::apply_preview))
        .route("/api/v1/alarms", get(maintenance::alarms))
        .route("/api/v1/alarms/{id}/dismiss", post(maintenance::dismiss_alarm))
        .route("/api/v1/checks/{id}", get(checks::show))
        .route("/api/v1/checks/{id}/approve", post(checks::approve))
        .route("/api/v1/checks/{id}/rerun", post(checks::rerun))
        .route("/checks/{id}", get(checks::page))
        .route("/webhooks/github", post(webhook::receive))
        .route("/index/{table}", get(tables::show))
        .route("/", get(Redirect::temporary("/index/PROOFS.md")))
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(ready))
        .layer(CatchPanicLayer::new())
        .layer(middleware::map_response(problem::from_plain_error))
        // Logs and messages hold what a proof printed, which a browser must never take for a page.
        .layer(SetResponseHeaderLayer::overriding(
            header::X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        ))
        .layer(TraceLayer::new_for_http().on_failure(()))
        .with_state(service)
}

async fn ready(State(service): Shared) -> Result<&'static str, Problem> {
    loaded_catalog(&service).await.map(|_| "ok\n")
}

async fn loaded_catalog(service: &Service) -> Result<proofhouse_store::CatalogState, Problem> {
    let state = service.database.catalog_state().await?;
    state.ok_or_else(|| Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the catalog is not loaded yet"))
}
