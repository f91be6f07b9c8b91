//! Errors as RFC 9457 problem documents.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::{Extension, Json};
use proofhouse_core::Reason;
use serde::Serialize;
use utoipa::ToSchema;

use crate::services::{Failure, FailureKind};

const CONTENT_TYPE: HeaderValue = HeaderValue::from_static("application/problem+json");

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Problem {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// Names the cause.
    pub detail: String,
    /// For a submission that is refused before it is queued.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
}

impl Problem {
    fn new(status: StatusCode, detail: String) -> Self {
        Self {
            r#type: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            detail,
            reason: None,
        }
    }
}

impl IntoResponse for Problem {
    /// It also goes along as an extension, for the dashboard to make a page of.
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or_default();
        let scheme = AppendHeaders(
            (status == StatusCode::UNAUTHORIZED).then_some((header::WWW_AUTHENTICATE, "Bearer")),
        );
        (status, [(header::CONTENT_TYPE, CONTENT_TYPE)], scheme, Extension(self.clone()), Json(self))
            .into_response()
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = match self.kind {
            FailureKind::BadRequest => StatusCode::BAD_REQUEST,
            FailureKind::Unauthorized => StatusCode::UNAUTHORIZED,
            FailureKind::Forbidden => StatusCode::FORBIDDEN,
            FailureKind::NotFound => StatusCode::NOT_FOUND,
            FailureKind::Stalled => StatusCode::REQUEST_TIMEOUT,
            FailureKind::Conflict => StatusCode::CONFLICT,
            FailureKind::Gone => StatusCode::GONE,
            FailureKind::Refused { too_large: true, .. } => StatusCode::PAYLOAD_TOO_LARGE,
            FailureKind::Refused { .. } => StatusCode::UNPROCESSABLE_ENTITY,
            FailureKind::TooMany(_) => StatusCode::TOO_MANY_REQUESTS,
            FailureKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        let problem = Problem::new(status, self.detail);
        match self.kind {
            FailureKind::Refused { reason, .. } => {
                Problem { reason: Some(reason), ..problem }.into_response()
            }
            FailureKind::TooMany(wait) => {
                (AppendHeaders([(header::RETRY_AFTER, wait.as_secs_f64().ceil().max(1.0) as u64)]), problem)
                    .into_response()
            }
            _ => problem.into_response(),
        }
    }
}

/// Turns axum's own refusals, such as of an unknown route or a malformed query, into problem documents.
pub async fn from_plain_error(response: Response) -> Response {
    let status = response.status();
    if status.as_u16() < 400 || response.headers().get(header::CONTENT_TYPE) == Some(&CONTENT_TYPE) {
        return response;
    }
    let allowed = response.headers().get(header::ALLOW).cloned();
    let text = axum::body::to_bytes(response.into_body(), 4096).await.unwrap_or_default();
    let detail = match status {
        StatusCode::NOT_FOUND => "there is no such route".into(),
        StatusCode::METHOD_NOT_ALLOWED => "this route does not take that method".into(),
        _ if text.is_empty() => "the request is malformed".into(),
        _ => String::from_utf8_lossy(&text),
    };
    (AppendHeaders(allowed.map(|methods| (header::ALLOW, methods))), Problem::new(status, detail.into()))
        .into_response()
}
