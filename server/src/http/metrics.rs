//! `/metrics`, for Prometheus. All but the requests are figures of the whole service, so any server gives the same.

use std::sync::atomic::AtomicU64;
use std::time::Instant;

use anyhow::Context;
use axum::Extension;
use axum::extract::{MatchedPath, Request};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use proofhouse_store::{Figures, QueueState, WorkerState};

use crate::services::{Failure, Maintainer};

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const WORKER_STATES: [&str; 4] = ["ready", "draining", "in_trouble", "dead"];

type Labels<const N: usize> = [(&'static str, String); N];

/// What this process has answered.
#[derive(Clone)]
pub struct Requests {
    answered: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
}

impl Default for Requests {
    fn default() -> Self {
        Self {
            answered: Family::default(),
            seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.004, 4.0, 8))),
        }
    }
}

/// Goes by the route's pattern, so that no client can add a label.
pub async fn measure(Extension(requests): Extension<Requests>, request: Request, next: Next) -> Response {
    let route = ("route", request.extensions().get().map_or("none", MatchedPath::as_str).to_owned());
    let started = Instant::now();
    let response = next.run(request).await;
    let Requests { answered, seconds } = &requests;
    answered.get_or_create(&[route.clone(), ("status", response.status().as_str().into())]).inc();
    seconds.get_or_create(&[route]).observe(started.elapsed().as_secs_f64());
    response
}

/// Figures for Prometheus
#[utoipa::path(
    get, path = "/metrics", tag = "Service", operation_id = "metrics",
    security(("token" = [])),
    responses((status = OK, body = str, content_type = "application/openmetrics-text"))
)]
pub async fn show(
    maintainer: Maintainer,
    Extension(requests): Extension<Requests>,
) -> Result<impl IntoResponse, Failure> {
    let service = &maintainer.service;
    let mut registry = Registry::with_prefix("proofhouse");
    add_queue(&mut registry, &service.database.queue_state().await?);
    add_figures(&mut registry, service.database.figures().await?);
    if let Some(is_reachable) = service.settings.live.is_reachable().await {
        registry.register(
            "redis_up",
            "Whether Redis answers this server",
            ConstGauge::new(i64::from(is_reachable)),
        );
    }
    registry.register("http_requests", "Requests that this server has answered", requests.answered.clone());
    registry.register(
        "http_request_seconds",
        "The time to an answer, with any `wait`",
        requests.seconds.clone(),
    );
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).context("cannot write the metrics")?;
    Ok(([(header::CONTENT_TYPE, CONTENT_TYPE)], text))
}

fn add_queue(registry: &mut Registry, queue: &QueueState) {
    let submissions = [("queued", queue.queued_submissions), ("running", queue.running_submissions)];
    registry.register("submissions", "Unfinished submissions", by_state(submissions));
    registry.register(
        "steps",
        "Unfinished steps",
        by_state([("queued", queue.queued_steps), ("running", queue.running_steps)]),
    );
    registry.register(
        "attempts",
        "Unfinished attempts",
        ConstGauge::new(i64::from(queue.unfinished_attempts)),
    );
    let wait = ConstGauge::new(queue.longest_wait_seconds.unwrap_or_default());
    registry.register("longest_wait_seconds", "The age of the oldest queued submission", wait);

    let in_state = |state| queue.workers.iter().filter(move |worker| state_of(worker) == state);
    let workers = WORKER_STATES.map(|state| (state, in_state(state).count() as u32));
    let slots = WORKER_STATES.map(|state| (state, in_state(state).map(|worker| worker.slots).sum()));
    registry.register("workers", "Workers. A dead one is listed for an hour", by_state(workers));
    registry.register("slots", "The slots of those workers", by_state(slots));
}

fn state_of(worker: &WorkerState) -> &'static str {
    match worker {
        WorkerState { alive: false, .. } => "dead",
        WorkerState { trouble: Some(_), .. } => "in_trouble",
        WorkerState { draining: true, .. } => "draining",
        _ => "ready",
    }
}

fn add_figures(registry: &mut Registry, figures: Figures) {
    let verdicts = Family::<Labels<1>, Counter>::default();
    for (verdict, count) in figures.verdicts {
        verdicts.get_or_create(&[("verdict", verdict)]).inc_by(count);
    }
    registry.register("verdicts", "Verdicts given", verdicts);
    for (name, help, value) in [
        ("alarms", "Alarms that are not dismissed", figures.open_alarms),
        ("retried_steps", "Unfinished steps that have had a try with no outcome", figures.retried_steps),
        ("catalog_stale", "Whether the last sync failed", figures.catalog_is_stale.into()),
    ] {
        registry.register(name, help, ConstGauge::new(i64::from(value)));
    }
}

fn by_state<const N: usize>(values: [(&str, u32); N]) -> Family<Labels<1>, Gauge<u64, AtomicU64>> {
    let family = Family::<_, Gauge<u64, AtomicU64>>::default();
    for (state, value) in values {
        family.get_or_create(&[("state", state.into())]).set(value.into());
    }
    family
}
