//! What handlers take from a request.

use proofhouse_core::{SubmissionId, decode_text};
use serde::de::DeserializeOwned;

use crate::services::{Failure, Service};

pub type Shared = axum::extract::State<std::sync::Arc<Service>>;

/// Takes JSON under any content type, since `curl -d` names another.
pub fn json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Failure> {
    serde_json::from_str(&decode_text(body)).map_err(|cause| {
        Failure::bad_request(format!("the body is not the JSON that this route takes: {cause}"))
    })
}

/// An id that is malformed is no submission's.
pub fn parse_id(id: &str) -> SubmissionId {
    id.parse().unwrap_or(SubmissionId(uuid::Uuid::nil()))
}

/// The service's URL, as the sender of these headers reaches it.
pub fn origin_of(headers: &axum::http::HeaderMap) -> Option<String> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    Some(format!("{}://{}", text("x-forwarded-proto").unwrap_or("http"), text("host")?))
}
