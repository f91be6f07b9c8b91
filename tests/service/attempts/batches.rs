//! How a batch's results come, and how it shares the service.

use reqwest::Method;
use serde_json::{Value, json};

use super::{LOOP, PROOF_OF_SUM, alternating, at_sum, outcomes};
use crate::support::{Client, Cluster, Dev, Reply, eventually};
use crate::{assert_accepted, power_of_two};

async fn running_steps(maintainer: &Client) -> u64 {
    maintainer.get("/api/v1/queue").await.json()["running_steps"].as_u64().unwrap()
}

#[tokio::test]
async fn a_crash_of_the_server_and_a_stop_of_the_worker_lose_no_result_and_repeat_none() {
    // More than are queued at first, so the next server has to queue the rest.
    const COUNT: usize = 150;
    let mut cluster = Cluster::start().await;
    let worker = cluster.worker("first").await;
    let mut batch = cluster.client.start_batch(json!({ "attempts": alternating(COUNT) })).await;
    let mut lines = vec![batch.next().await.unwrap(), batch.next().await.unwrap()];
    cluster.server.crash();
    drop(worker);

    let (_server, client) = cluster.second_server(&[]).await;
    assert!(client.get(&format!("{}/progress", batch.path)).await.json()["finished_at"].is_null());
    let _workers = [cluster.worker("second").await, cluster.worker("third").await];
    lines.extend(client.read_batch(&batch.path, lines.len()).await.rest().await);
    assert_eq!(client.read_batch(&batch.path, 0).await.rest().await, lines);
    lines.sort_by_key(|line| line["label"].as_u64());
    assert!(lines.iter().map(|line| line["label"].as_u64().unwrap()).eq(0..COUNT as u64));
    assert_eq!(outcomes(&lines), ["accepted", "compile_error"].repeat(COUNT / 2));
    let progress = client.get(&format!("{}/progress", batch.path)).await.json();
    assert_eq!(json!([progress["ended"], progress["accepted"]]), json!([COUNT, COUNT / 2]));
}

#[tokio::test]
async fn results_come_as_they_end_and_a_cancel_ends_the_rest() {
    let dev = Dev::without_a_catalog(&["--slots", "2", "--max-queued-attempts", "2"]).await;
    let prover = dev.contributor("prover");
    let mut batch =
        prover.start_batch(json!({ "attempts": [at_sum(LOOP), at_sum(PROOF_OF_SUM), at_sum(LOOP)] })).await;
    assert_eq!(batch.next().await.unwrap()["index"], 1);

    let cancel = format!("{}/cancel", batch.path);
    // The account has all the unfinished attempts that it may have, so this waits.
    let (next, ()) = tokio::join!(prover.attempt([at_sum(PROOF_OF_SUM)]), async {
        dev.post(&cancel).await.assert_problem(404, "no batch");
        dev.attempt([at_sum("fail.")]).await;
        assert_eq!(prover.get("/api/v1/attempts").await.json()["items"].as_array().unwrap().len(), 1);
        assert_eq!(prover.post(&cancel).await.json()["ended"], 3);
    });
    assert_eq!(outcomes(&batch.rest().await), ["cancelled"; 2]);
    assert_eq!(outcomes(&next), ["accepted"]);
    eventually("the loop is stopped", async || (running_steps(&dev).await == 0).then_some(())).await;
    assert_eq!(prover.post(&cancel).await.json()["accepted"], 1);
}

#[tokio::test]
async fn the_largest_batch_lets_others_and_its_own_accounts_submissions_go_first() {
    let dev = Dev::start(&[]).await;
    let prover = dev.contributor("prover");
    let mut batch = prover.start_batch(json!({ "attempts": alternating(10_000) })).await;
    batch.next().await;
    let ended =
        async || prover.get(&format!("{}/progress", batch.path)).await.json()["ended"].as_u64().unwrap();
    let stranger = dev.contributor("stranger");
    assert_accepted(&stranger.check(&power_of_two("")).await);
    assert_accepted(&prover.check(&power_of_two("")).await);
    assert_eq!(outcomes(&stranger.attempt([at_sum(PROOF_OF_SUM)]).await), ["accepted"]);
    assert_eq!(outcomes(&prover.attempt([at_sum(PROOF_OF_SUM)]).await), ["accepted"]);
    assert!(ended().await < 2_000);
    assert!(dev.get("/api/v1/queue").await.json()["unfinished_attempts"].as_u64() > Some(7_000));
    prover.post(&format!("{}/cancel", batch.path)).await.json();
    assert_eq!(batch.rest().await.len(), 9_999);
}

#[tokio::test]
async fn a_batch_that_is_malformed_or_too_large_is_refused_whole_and_a_repeat_is_the_same_batch() {
    let cluster = Cluster::start().await;
    let client = &cluster.client;
    let send = async |key: &str, body: String| {
        Reply::to(client.request(Method::POST, "/api/v1/attempts").header("idempotency-key", key).body(body))
            .await
    };
    let of = |attempts: Vec<Value>| json!({ "attempts": attempts }).to_string();
    for (body, status, cause) in [
        (of(vec![json!({}); 10_001]), 413, "at most 10000 attempts"),
        (of(vec![json!(" ".repeat(1 << 20)); 64]), 413, "64.0 MiB"),
        (of(Vec::new()), 422, "no attempts"),
        ("{\"attempts\": [{}]".into(), 400, "must be JSON"),
        ("{\"attempts\": [{}], \"time_out\": 1}".into(), 400, "time_out"),
        ("{\"attempts\": [{}], \"timeout\": \"soon\"}".into(), 400, "is not a time"),
    ] {
        send("refused", body).await.assert_problem(status, cause);
    }
    client
        .public()
        .post_json("/api/v1/attempts", json!({ "attempts": [{}] }))
        .await
        .assert_problem(401, "token");
    assert_eq!(client.get("/api/v1/attempts").await.json()["items"], json!([]));

    let saved_on_windows = "\u{feff}{\"attempts\":\r\n [ {\"label\": 7} ]}\r\n";
    let (first, again) =
        (send("key", saved_on_windows.into()).await, send("key", saved_on_windows.into()).await);
    assert_eq!((first.json(), &first.headers["location"]), (again.json(), &again.headers["location"]));
    assert_eq!(first.json()["label"], 7);
    send("key", of(vec![json!({})])).await.assert_problem(422, "a different batch");
    let newer = send("other", of(vec![json!({})])).await;
    let page = client.get("/api/v1/attempts?limit=1").await.json();
    let rest =
        client.get(&format!("/api/v1/attempts?cursor={}", page["next"].as_str().unwrap())).await.json();
    for (page, sent) in [(page, newer), (rest, first)] {
        assert_eq!(
            sent.headers["location"],
            format!("/api/v1/attempts/{}", page["items"][0]["id"].as_str().unwrap())
        );
    }
}
