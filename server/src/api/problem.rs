//! Errors as RFC 9457 problem documents.

use std::time::Duration;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::{Extension, Json};
use proofhouse_core::Reason;
use proofhouse_core::upload::Refusal;
use proofhouse_store::BlobLost;
use serde::Serialize;
use utoipa::ToSchema;

use crate::intake::IntakeError;

const CONTENT_TYPE: HeaderValue = HeaderValue::from_static("application/problem+json");

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Problem {
    r#type: &'static str,
    title: &'static str,
    pub status: u16,
    /// Names the cause.
    pub detail: String,
    /// For a submission that is refused before it is queued.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    #[serde(skip)]
    retry_after_seconds: Option<u64>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self {
            r#type: "about:blank",
            title,
            status: status.as_u16(),
            detail: detail.into(),
            reason: None,
            retry_after_seconds: None,
        }
    }

    pub fn bad_request(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub fn too_many(detail: String, wait: Duration) -> Self {
        let retry_after_seconds = Some(wait.as_secs_f64().ceil().max(1.0) as u64);
        Self { retry_after_seconds, ..Self::new(StatusCode::TOO_MANY_REQUESTS, detail) }
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }
}

impl IntoResponse for Problem {
    /// The problem also goes along as an extension, for the dashboard to make a page of.
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or_default();
        let wait = AppendHeaders(self.retry_after_seconds.map(|seconds| (header::RETRY_AFTER, seconds)));
        let mut response =
            (status, [(header::CONTENT_TYPE, CONTENT_TYPE)], wait, Extension(self.clone()), Json(self))
                .into_response();
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        let status =
            if refusal.too_large { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::UNPROCESSABLE_ENTITY };
        Self { reason: Some(refusal.reason), ..Self::new(status, refusal.detail) }
    }
}

impl From<anyhow::Error> for Problem {
    /// The cause goes to the log, and not to the client.
    fn from(error: anyhow::Error) -> Self {
        if let Some(lost) = error.downcast_ref::<BlobLost>() {
            return Self::new(
                StatusCode::GONE,
                format!(
                    "{lost}, and has to be sent again; old submissions keep their files only if accepted"
                ),
            );
        }
        tracing::error!("a request failed: {error:#}");
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "the service could not answer; please try again")
    }
}

impl From<proofhouse_store::DatabaseError> for Problem {
    fn from(error: proofhouse_store::DatabaseError) -> Self {
        anyhow::Error::from(error).into()
    }
}

impl From<IntakeError> for Problem {
    fn from(error: IntakeError) -> Self {
        match error {
            IntakeError::Refused(refusal) => refusal.into(),
            IntakeError::Failed(error) => error.into(),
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
    (AppendHeaders(allowed.map(|methods| (header::ALLOW, methods))), Problem::new(status, detail))
        .into_response()
}
