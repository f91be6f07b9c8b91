//! Steering the queue, and listing what is in it.

use serde_json::{Value, json};

use crate::support::{Client, Dev, eventually};
use crate::{assert_accepted, endless, path_of, power_of_two, running_step, verdicts};

#[tokio::test]
async fn priority_goes_first_and_a_drained_worker_takes_nothing_new() {
    let dev = Dev::start(&["--slots", "1"]).await;
    let blocking = dev.enqueue(&endless()).await;
    running_step(&dev, &blocking).await;
    let (slow, urgent) = (
        dev.contributor("a").enqueue(&endless()).await,
        dev.contributor("b").enqueue(&power_of_two("")).await,
    );
    let queue = async || dev.get("/api/v1/queue").await.json();
    eventually("both wait for the slot", async || {
        (queue().await["queued_steps"].as_u64() >= Some(2)).then_some(())
    })
    .await;
    assert!(dev.get(&blocking).await.json()["expected_at"].is_string());
    let prioritise = format!("{urgent}/priority");
    dev.contributor("b")
        .post_json(&prioritise, json!({ "priority": "high" }))
        .await
        .assert_problem(403, "maintainer");
    assert_eq!(dev.post_json(&prioritise, json!({ "priority": "high" })).await.json()["priority"], "high");

    let worker = format!("/api/v1/workers/{}", queue().await["workers"][0]["id"].as_str().unwrap());
    assert_eq!(dev.post(&format!("{worker}/drain")).await.status, 204);
    dev.post(&format!("{blocking}/cancel")).await.json();
    let waiting = dev.contributor("c").enqueue(&power_of_two("")).await;
    assert_eq!(dev.get(&format!("{waiting}?wait=3")).await.json()["state"], "queued");
    assert_eq!(queue().await["running_steps"], 0);
    dev.post(&format!("{waiting}/cancel")).await.json();

    dev.post(&format!("{worker}/resume")).await;
    let first = running_step(&dev, &urgent).await;
    let second = running_step(&dev, &slow).await;
    assert!(first["started_at"].as_str() < second["started_at"].as_str());
    dev.post(&format!("{slow}/cancel")).await.json();

    let again = dev.finished(&path_of(&dev.post(&format!("{waiting}/retry")).await.json())).await;
    assert_eq!((verdicts(&again), &again["account"]), (vec!["accepted".into()], &json!("c")));
    let log = dev.get("/api/v1/audit").await.json();
    assert!(
        log["items"][0]["account"] == "admin"
            && log["items"][0]["deed"].as_str().unwrap().starts_with("retried"),
        "{log}"
    );
}

#[tokio::test]
async fn submissions_are_listed_for_their_account_filtered_and_paged() {
    let dev = Dev::start(&[]).await;
    let (prover, other) = (dev.contributor("prover"), dev.contributor("other"));
    let (good, bad) =
        (prover.check(&power_of_two("")).await, prover.check(&power_of_two("Axiom a : False.")).await);
    assert_accepted(&good);
    let ids = async |client: &Client, query: &str| {
        let page = client.get(&format!("/api/v1/submissions?{query}")).await.json();
        (
            Value::from_iter(page["items"].as_array().unwrap().iter().map(|item| item["id"].clone())),
            page["next"].clone(),
        )
    };
    let (good, bad) = (&good["id"], &bad["id"]);
    let cases = [
        (&prover, "", json!([bad, good])),
        (&dev.client, "account=prover&state=done&statement=numbers/facts", json!([bad, good])),
        (&prover, "verdict=accepted", json!([good])),
        (&prover, &format!("cursor={}", bad.as_str().unwrap()), json!([good])),
        (&prover, "statement=number", json!([])),
        (&other, "", json!([])),
        (&other, "account=prover", json!([])),
    ];
    for (client, query, expected) in cases {
        assert_eq!(ids(client, query).await, (expected, Value::Null), "{query}");
    }
    assert_eq!(ids(&prover, "limit=1").await, (json!([bad]), bad.clone()));
    prover.get("/api/v1/submissions?state=finished").await.assert_problem(400, "queued, running or done");
}
