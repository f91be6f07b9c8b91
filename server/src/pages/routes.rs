use std::sync::Arc;

use axum::Router;
use axum::http::header;
use axum::response::Html;
use axum::routing::{MethodRouter, get, post};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::html::ASSETS;
use super::{
    actions, attempts, badges, evidence, findings, operations, overview, projects, session, statement,
    statements, submissions,
};
use crate::services::Service;

fn pages() -> Vec<(&'static str, MethodRouter<Arc<Service>>)> {
    vec![
        ("/", get(overview::page)),
        ("/proofs", get(statements::proofs)),
        ("/evidence", get(evidence::page)),
        ("/statements", get(statements::list)),
        ("/statements/{project}/{harness}/{name}", get(statement::page)),
        ("/projects", get(projects::list)),
        ("/projects/{project}", get(projects::project)),
        ("/projects/{project}/{harness}", get(projects::harness)),
        ("/submissions", get(submissions::list)),
        ("/submissions/{id}", get(submissions::page)),
        ("/attempts", get(attempts::list)),
        ("/attempts/{id}", get(attempts::page)),
        ("/checks/{id}", get(submissions::check)),
        ("/findings", get(findings::inbox)),
        ("/findings/{id}", get(findings::page)),
        ("/operations", get(operations::queue)),
        ("/operations/tokens", get(operations::tokens)),
        ("/operations/audit", get(operations::audit_log)),
        ("/operations/previews/{image}", get(operations::preview)),
        ("/actions", post(actions::perform)),
        ("/sign-in", get(session::form).post(session::sign_in)),
        ("/badges/{*id}", get(badges::badge)),
    ]
}

/// The pattern of every page that can show what the service has stored.
pub fn page_patterns() -> Vec<&'static str> {
    pages().into_iter().map(|(pattern, _)| pattern).collect()
}

pub fn router() -> Router<Arc<Service>> {
    let viewer = SwaggerUi::new("/assets/docs")
        .config(Config::from("/openapi.json").validator_url("none").use_base_layout());
    let docs = Router::from(viewer).route("/docs", get(Html(include_str!("../../assets/docs.html"))));
    let pages = pages().into_iter().fold(docs, |router, (pattern, methods)| router.route(pattern, methods));
    ASSETS.into_iter().fold(pages, |router, (name, kind, text)| {
        let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=31536000, immutable")];
        router.route(&format!("/assets/{name}"), get((headers, text)))
    })
}
