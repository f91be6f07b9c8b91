use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use proofhouse_store::Identity;
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{
    Shared, attempts, catalog, checks, description, findings, maintenance, metrics, proofs, queue,
    statements, streams, submissions, tables,
};
use crate::services::{Caller, Failure, Service};

pub fn routes() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::with_openapi(description::Description::openapi())
        .routes(routes!(submissions::create, submissions::list))
        .routes(routes!(submissions::missing))
        .routes(routes!(submissions::show))
        .routes(routes!(submissions::steps))
        .routes(routes!(submissions::cancel))
        .routes(routes!(attempts::create, attempts::list))
        .routes(routes!(attempts::results))
        .routes(routes!(attempts::progress))
        .routes(routes!(attempts::cancel))
        .routes(routes!(attempts::submit))
        .routes(routes!(streams::log))
        .routes(routes!(streams::log_events))
        .routes(routes!(streams::events))
        .routes(routes!(proofs::sources))
        .routes(routes!(proofs::file))
        .routes(routes!(proofs::receipt))
        .routes(routes!(proofs::counting_receipt))
        .routes(routes!(statements::list))
        .routes(routes!(statements::show))
        .routes(routes!(statements::source))
        .routes(routes!(tables::show))
        .routes(routes!(catalog::show))
        .routes(routes!(catalog::sync))
        .routes(routes!(checks::show))
        .routes(routes!(checks::approve))
        .routes(routes!(checks::rerun))
        .routes(routes!(queue::show))
        .routes(routes!(queue::retry))
        .routes(routes!(queue::set_priority))
        .routes(routes!(queue::drain))
        .routes(routes!(queue::resume))
        .routes(routes!(findings::list))
        .routes(routes!(findings::show))
        .routes(routes!(findings::publish))
        .routes(routes!(findings::build_problems))
        .routes(routes!(maintenance::revoke))
        .routes(routes!(maintenance::restore))
        .routes(routes!(maintenance::claim_storage))
        .routes(routes!(maintenance::sweep))
        .routes(routes!(maintenance::retire_cache))
        .routes(routes!(maintenance::start_preview))
        .routes(routes!(maintenance::preview))
        .routes(routes!(maintenance::apply_preview))
        .routes(routes!(maintenance::alarms))
        .routes(routes!(maintenance::dismiss_alarm))
        .routes(routes!(maintenance::audit_log))
        .routes(routes!(metrics::show))
        .routes(routes!(me))
        .routes(routes!(alive))
        .routes(routes!(ready))
}

/// Whose the token is
#[utoipa::path(get, path = "/api/v1/me", tag = "Service", security(("token" = [])), responses((status = OK, body = Identity)))]
async fn me(caller: Caller) -> Json<Identity> {
    Json(caller.identity)
}

/// Whether the process runs
#[utoipa::path(get, path = "/healthz", tag = "Service", responses((status = OK, body = str)))]
async fn alive() -> &'static str {
    "ok\n"
}

/// Whether the database answers, and has a catalog
#[utoipa::path(get, path = "/readyz", tag = "Service", responses((status = OK, body = str)))]
async fn ready(State(service): Shared) -> Result<&'static str, Failure> {
    service.loaded_catalog().await.map(|_| "ok\n")
}
