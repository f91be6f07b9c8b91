//! Output while a step runs, and streams that resume.

use std::pin::pin;

use eventsource_stream::{Event, Eventsource};
use futures::StreamExt;
use reqwest::Method;

use crate::support::{Client, Cluster, Redis};
use crate::{assert_accepted, power_of_two, talkative};

/// The events after `last`, up to the first one that has `part` in it, or to the end.
async fn read(client: &Client, path: &str, last: &str, part: &str) -> Vec<Event> {
    let response = client.request(Method::GET, path).header("last-event-id", last).send().await.unwrap();
    let (mut stream, mut events) = (pin!(response.bytes_stream().eventsource()), Vec::<Event>::new());
    while events.last().is_none_or(|event| !event.data.contains(part)) {
        let next = tokio::time::timeout(std::time::Duration::from_mins(3), stream.next()).await.unwrap();
        let Some(event) = next else { break };
        events.push(event.unwrap());
    }
    events
}

#[tokio::test]
async fn output_crosses_from_worker_to_server_through_redis_and_checking_goes_on_without_it() {
    let mut redis = Redis::start().await;
    let cluster = Cluster::with_flags(vec![redis.flag.clone()]).await;
    let (_worker, client) = (cluster.worker("only").await, &cluster.client);

    let running = client.enqueue(&talkative("still going")).await;
    let log = format!("{running}/log/events");
    let heard = read(client, &log, "", "still going").await.pop().unwrap();
    assert_eq!((&*heard.event, &client.get(&running).await.json()["state"]), ("output", &"running".into()));
    let progress = read(client, &format!("{running}/events"), "", "running").await.pop().unwrap();
    client.post(&format!("{running}/cancel")).await.json();
    for (path, last) in [(log, heard.id), (format!("{running}/events"), progress.id)] {
        let rest = read(client, &path, &last, "no such text").await;
        assert_eq!(Vec::from_iter(rest.iter().map(|event| &*event.event)), ["done"], "{path}");
        assert!(read(client, &path, &rest[0].id, "").await.is_empty());
    }

    redis.process.crash();
    let submission = client
        .enqueue(&power_of_two("Check 2 + 2.").with("proofs/numbers/facts/lib/A.v", "Check 1 + 1."))
        .await;
    assert_accepted(&client.finished(&submission).await);
    let log = format!("{submission}/log/events");
    let all = read(client, &log, "", "no such text").await;
    assert!(all.len() == 3 && all.iter().any(|event| event.data.contains("2 + 2")), "{all:?}");
    let rest = read(client, &log, &all[0].id, "no such text").await;
    assert_eq!(Vec::from_iter(rest.iter().map(|event| &event.data)), [&all[1].data, &all[2].data]);
}
