//! The routes for programs. Every error is a [`Problem`].

pub mod findings;
pub mod input;
pub mod maintenance;
pub mod statements;
pub mod submissions;

mod auth;
mod body;
mod catalog;
mod checks;
mod description;
mod form;
mod metrics;
mod problem;
mod proofs;
mod queue;
mod streams;
mod tables;
mod webhook;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::routing::get;
use axum::{Json, Router, middleware};
use proofhouse_store::Identity;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::trace::TraceLayer;
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::operator::Caller;
use crate::{Service, dashboard};
pub use auth::{Credentials, no_token};
pub use metrics::Requests;
pub use problem::Problem;
pub use tables::Tables;

pub type Shared = State<Arc<Service>>;

/// For the bodies that are read into memory. Uploads and webhooks are streamed.
const MAX_SMALL_BODY: usize = 64 << 10;
/// Nothing is loaded from another host, and nothing that stands in a page is run.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

fn routes() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::with_openapi(description::Description::openapi())
        .routes(routes!(submissions::create, submissions::list))
        .routes(routes!(submissions::missing))
        .routes(routes!(submissions::show))
        .routes(routes!(submissions::steps))
        .routes(routes!(submissions::cancel))
        .routes(routes!(streams::log))
        .routes(routes!(streams::log_events))
        .routes(routes!(streams::events))
        .routes(routes!(proofs::sources))
        .routes(routes!(proofs::file))
        .routes(routes!(proofs::receipt))
        .routes(routes!(proofs::counting_receipt))
        .routes(routes!(statements::list))
        .routes(routes!(statements::show))
        .routes(routes!(tables::show))
        .routes(routes!(catalog::show))
        .routes(routes!(catalog::sync))
        .routes(routes!(checks::show))
        .routes(routes!(checks::approve))
        .routes(routes!(checks::rerun))
        .routes(routes!(webhook::receive))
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

pub fn router(service: Arc<Service>) -> Router {
    let (api, mut description) = routes().split_for_parts();
    description::complete(&mut description);
    let description = serde_json::to_value(description).expect("the description is JSON");
    let always = |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    api.merge(dashboard::router(&description))
        .route("/openapi.json", get(Json(description)))
        .layer(CatchPanicLayer::new())
        .layer(middleware::map_response(problem::from_plain_error))
        .layer(middleware::from_fn_with_state(service.clone(), dashboard::problems_as_pages))
        .layer(middleware::from_fn_with_state(service.clone(), auth::admit))
        // Logs and messages hold what a proof printed, which a browser must never take for a page.
        .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .layer(always(header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY))
        .layer(always(header::REFERRER_POLICY, "same-origin"))
        .layer(always(header::CACHE_CONTROL, "no-store"))
        .layer(middleware::from_fn_with_state(service.clone(), metrics::measure))
        .layer(DefaultBodyLimit::max(MAX_SMALL_BODY))
        .layer(TraceLayer::new_for_http().on_failure(()))
        .with_state(service)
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
async fn ready(State(service): Shared) -> Result<&'static str, Problem> {
    loaded_catalog(&service).await.map(|_| "ok\n")
}

pub async fn loaded_catalog(service: &Service) -> Result<proofhouse_store::CatalogState, Problem> {
    let state = service.database.catalog_state().await?;
    state.ok_or_else(|| Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the catalog is not loaded yet"))
}
