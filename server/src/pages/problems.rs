use askama::Template;
use axum::extract::{FromRequestParts, Request};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use super::html::{asset, render};
use super::session::Visitor;
use crate::http::{Problem, Shared};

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
