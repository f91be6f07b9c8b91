//! Errors as RFC 9457 problem documents.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use proofhouse_model::Reason;
use proofhouse_model::upload::Refusal;
use serde_json::json;

use crate::intake::IntakeError;

const CONTENT_TYPE: HeaderValue = HeaderValue::from_static("application/problem+json");

#[derive(Debug)]
pub struct Problem {
    status: StatusCode,
    detail: String,
    reason: Option<Reason>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into(), reason: None }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut document = json!({
            "type": "about:blank",
            "title": self.status.canonical_reason(),
            "status": self.status.as_u16(),
            "detail": self.detail,
        });
        if let Some(reason) = self.reason {
            document["reason"] = json!(reason);
        }
        let mut response =
            (self.status, [(header::CONTENT_TYPE, CONTENT_TYPE)], Json(document)).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        let status =
            if refusal.too_large { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::UNPROCESSABLE_ENTITY };
        Self { status, detail: refusal.detail, reason: Some(refusal.reason) }
    }
}

impl From<anyhow::Error> for Problem {
    /// The cause goes to the log, and not to the client.
    fn from(error: anyhow::Error) -> Self {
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
    let text = axum::body::to_bytes(response.into_body(), 4096).await.unwrap_or_default();
    let detail = match status {
        StatusCode::NOT_FOUND => "there is no such route".into(),
        StatusCode::METHOD_NOT_ALLOWED => "this route does not take that method".into(),
        _ if text.is_empty() => "the request is malformed".into(),
        _ => String::from_utf8_lossy(&text),
    };
    Problem::new(status, detail).into_response()
}
