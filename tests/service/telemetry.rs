//! Traces and metrics.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;

use crate::support::{Cluster, Redis, eventually, repository};
use crate::{assert_accepted, power_of_two};

/// An OTLP endpoint, and the spans that have reached it.
async fn collector() -> (String, Arc<Mutex<Vec<Span>>>) {
    let spans = Arc::<Mutex<Vec<Span>>>::default();
    let received = spans.clone();
    let receive = async move |body: Bytes| {
        let resources = ExportTraceServiceRequest::decode(body).unwrap().resource_spans.into_iter();
        received
            .lock()
            .unwrap()
            .extend(resources.flat_map(|resource| resource.scope_spans).flat_map(|scope| scope.spans));
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(listener, axum::Router::new().route("/v1/traces", axum::routing::post(receive)))
            .into_future(),
    );
    (url, spans)
}

#[tokio::test(flavor = "multi_thread")]
async fn one_trace_leads_from_the_upload_through_every_step_on_every_worker() {
    let (url, spans) = collector().await;
    let cluster = Cluster::with_flags(vec![format!("--otlp-endpoint={url}")]).await;
    let workers = [cluster.worker("first").await, cluster.worker("second").await];
    let tree = (0..6)
        .fold(power_of_two(""), |tree, file| tree.with(&format!("proofs/numbers/facts/lib/F{file}.v"), ""));
    let submission = cluster.client.check(&tree).await;
    assert_accepted(&submission);
    let steps = cluster.client.steps(&submission).await;
    drop(workers);
    let has_all = |spans: &Vec<Span>| spans.iter().any(|span| span.name == "upload");
    let spans =
        eventually("the server exports", async || Some(spans.lock().unwrap().clone()).filter(has_all)).await;

    let ancestry = |span| {
        let parent = |span: &&Span| spans.iter().find(|parent| parent.span_id == span.parent_span_id);
        Vec::from_iter(std::iter::successors(Some(span), parent).map(|span| span.name.as_str()))
    };
    for step in &steps {
        let is_of_it = |span: &&Span| {
            let attributes = format!("{:?}", span.attributes);
            ["kind", "subject", "worker"].iter().all(|field| attributes.contains(&step[field].to_string()))
        };
        let span = spans.iter().find(is_of_it).unwrap_or_else(|| panic!("{step} has no span"));
        assert_eq!(ancestry(span), ["step", "drive", "queue", "upload"]);
    }
    assert_eq!(HashSet::<_>::from_iter(spans.iter().map(|span| &span.trace_id)).len(), 1);
    assert_eq!(HashSet::<_>::from_iter(steps.iter().map(|step| &step["worker"])).len(), 2);
}

#[tokio::test]
async fn metrics_are_for_maintainers_and_have_all_that_the_alerts_use() {
    let redis = Redis::start().await;
    let cluster = Cluster::with_flags(vec![redis.flag.clone()]).await;
    let cancelled = cluster.client.enqueue(&power_of_two("")).await;
    cluster.client.post(&format!("{cancelled}/cancel")).await.json();
    cluster.client.enqueue(&power_of_two("")).await;
    assert_eq!(
        [cluster.client.public().get("/metrics").await.status, cluster.client.get("/metrics").await.status],
        [401, 403]
    );

    let metrics = cluster.account("admin", "maintainer").get("/metrics").await.text;
    for line in [
        r#"proofhouse_submissions{state="queued"} 1"#,
        r#"proofhouse_verdicts_total{verdict="cancelled"} 1"#,
        r#"proofhouse_slots{state="ready"} 0"#,
        r#"proofhouse_http_requests_total{route="/api/v1/submissions/{id}/cancel",status="200"} 1"#,
        "proofhouse_redis_up 1",
    ] {
        assert!(metrics.lines().any(|found| found == line), "there is no {line} in {metrics}");
    }
    let names = |text: &str| {
        let words = text.split(|c: char| !c.is_ascii_alphabetic() && c != '_');
        BTreeSet::from_iter(words.filter(|word| word.starts_with("proofhouse_")).map(str::to_owned))
    };
    let used = names(&std::fs::read_to_string(repository("deploy/prometheus/alerts.yml")).unwrap());
    assert_eq!(
        Vec::from_iter(used.difference(&names(&metrics))),
        ["proofhouse_wanted_slots"],
        "only a rule records it"
    );
}
