//! The pages for people. They work without scripts; `app.js` only keeps them live.

mod actions;
mod badges;
mod chart;
mod evidence;
mod findings;
mod format;
mod operations;
mod overview;
mod projects;
mod reference;
mod session;
mod statement;
mod statements;
mod submissions;
mod timeline;
mod verdicts;

use std::sync::{Arc, LazyLock};

use askama::Template;
use axum::Router;
use axum::extract::{FromRequestParts, Request};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get, post};
use proofhouse_core::Digest;
use serde::Serialize;

use crate::Service;
use crate::api::{Problem, Shared};
use session::Visitor;
pub use session::session_of;

type Page = Result<Html<String>, Problem>;

const ASSETS: [(&str, &str, &str); 3] = [
    ("style.css", "text/css; charset=utf-8", include_str!("../../assets/style.css")),
    ("app.js", "text/javascript; charset=utf-8", include_str!("../../assets/app.js")),
    ("icon.svg", "image/svg+xml", include_str!("../../assets/icon.svg")),
];

/// An asset's URL changes with the assets, so browsers may keep them for good.
fn asset(name: &str) -> String {
    static VERSION: LazyLock<String> = LazyLock::new(|| Digest::of_json(&ASSETS).to_string());
    format!("/assets/{name}?v={:.12}", *VERSION)
}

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

pub fn router(api: &serde_json::Value) -> Router<Arc<Service>> {
    let reference = Arc::new(reference::Reference::of(api));
    let docs = Router::new().route("/docs", get(async move |visitor: Visitor| reference.page(&visitor)));
    let pages = pages().into_iter().fold(docs, |router, (pattern, methods)| router.route(pattern, methods));
    ASSETS.into_iter().fold(pages, |router, (name, kind, text)| {
        let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=31536000, immutable")];
        router.route(&format!("/assets/{name}"), get((headers, text)))
    })
}

fn render(page: &impl Template) -> Page {
    Ok(Html(page.render().map_err(anyhow::Error::from)?))
}

/// `path`, with the fields of `query` that are not empty.
fn link(path: &str, query: impl Serialize) -> String {
    let query = serde_urlencoded::to_string(query).unwrap_or_default();
    let query = Vec::from_iter(query.split('&').filter(|field| !field.ends_with('='))).join("&");
    if query.is_empty() { path.into() } else { format!("{path}?{query}") }
}

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    visitor: &'a Visitor,
    status: StatusCode,
    detail: &'a str,
}

/// Gives a browser a page where a program gets a problem document.
pub async fn problems_as_pages(service: Shared, request: Request, next: Next) -> Response {
    let accepted = request.headers().get(header::ACCEPT).and_then(|value| value.to_str().ok());
    if request.uri().path().starts_with("/api/") || !accepted.is_some_and(|types| types.contains("text/html"))
    {
        return next.run(request).await;
    }
    let (mut parts, body) = request.into_parts();
    let response = next.run(Request::from_parts(parts.clone(), body)).await;
    let (status, Some(problem)) = (response.status(), response.extensions().get::<Problem>().cloned()) else {
        return response;
    };
    let Ok(visitor) = Visitor::from_request_parts(&mut parts, &service.0).await else { return response };
    if status == StatusCode::UNAUTHORIZED {
        return Redirect::to(&visitor.sign_in_link()).into_response();
    }
    (status, render(&ProblemPage { visitor: &visitor, status, detail: &problem.detail })).into_response()
}
