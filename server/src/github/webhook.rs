//! Takes GitHub's deliveries. All work on them comes later, so the answer is prompt.

use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use bytesize::ByteSize;
use proofhouse_core::Digest;
use tokio::sync::Mutex;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Repository, events};
use crate::http::{Shared, body};
use crate::services::{Failure, Service};

/// GitHub sends no more than 25 MB.
const MAX_BODY: ByteSize = ByteSize::mib(25);

pub struct Webhook {
    pub secret: Option<String>,
    pub repository: Option<Repository>,
}

impl Webhook {
    pub fn routes(self) -> OpenApiRouter<Arc<Service>> {
        OpenApiRouter::new().routes(routes!(receive)).layer(Extension(Arc::new(self)))
    }
}

/// Take an event from GitHub
#[utoipa::path(
    post, path = "/webhooks/github", tag = "Pull requests", operation_id = "webhook",
    params(("X-Hub-Signature-256" = String, Header), ("X-GitHub-Event" = String, Header)),
    request_body = Object,
    responses((status = ACCEPTED, body = str), (status = OK, body = str, description = "It is ignored"))
)]
async fn receive(
    State(service): Shared,
    Extension(webhook): Extension<Arc<Webhook>>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, &'static str), Failure> {
    let Some(secret) = &webhook.secret else {
        return Err(Failure::not_found("there is no webhook, since --github-webhook-secret is not set"));
    };
    let header = |name| headers.get(name).map_or(&[][..], |value| value.as_bytes());
    let body = body::spool(body, MAX_BODY).await?;
    // Anyone can send one, so only one at a time is in memory.
    static READING: Mutex<()> = Mutex::const_new(());
    let _turn = READING.lock().await;
    let body = body::contents(body)?;
    if !events::is_signed(secret, &body, header("x-hub-signature-256")) {
        return Err(Failure::unauthorized(
            "X-Hub-Signature-256 is missing or wrong; check the webhook's secret",
        ));
    }
    let payload = events::payload(&body);
    let payload = payload
        .ok_or_else(|| Failure::bad_request("the body is neither JSON nor a form with a `payload`"))?;
    let event = String::from_utf8_lossy(header("x-github-event"));
    let notice =
        webhook.repository.as_ref().and_then(|repository| events::notice(&event, &payload, repository));
    let Some(notice) = notice else { return Ok((StatusCode::OK, "ignored\n")) };
    let delivery = Digest::of_json(&(header("x-github-delivery"), event, Digest::of(&body)));
    service.database.record_delivery(delivery, &notice).await?;
    Ok((StatusCode::ACCEPTED, "accepted\n"))
}
