//! What one account may ask of the service.

use futures::future::join_all;
use reqwest::Method;

use crate::power_of_two;
use crate::support::{Client, Cluster, Redis, Reply};

async fn submit(client: &Client, key: &str) -> Reply {
    let request = client.request(Method::POST, "/api/v1/submissions").header("idempotency-key", key);
    Reply::to(request.multipart(Client::archive(power_of_two("").tar_gz()))).await
}

#[track_caller]
fn assert_held_back(reply: &Reply, cause: &str) {
    reply.assert_problem(429, cause);
    assert!((1..=60).contains(&reply.headers["retry-after"].to_str().unwrap().parse().unwrap()));
}

#[tokio::test]
async fn a_rate_limit_holds_across_servers_and_for_each_alone_without_redis() {
    let mut redis = Redis::start().await;
    let cluster = Cluster::with_flags(vec![redis.flag.clone()]).await;
    let limits = ["--submissions-per-minute=2", "--requests-per-minute=5"];
    let ((_one, first), (_other, second)) =
        (cluster.second_server(&limits).await, cluster.second_server(&limits).await);
    let at_first = |name, role| Client::new(&first.url, cluster.account(name, role).token.as_deref());
    let (other, maintainer) = (at_first("other", "contributor"), at_first("admin", "maintainer"));

    assert_eq!([submit(&first, "a").await.status, submit(&second, "b").await.status], [201, 201]);
    assert_held_back(&submit(&second, "c").await, "2 submissions a minute");
    assert_eq!([first.get("/api/v1/me").await.status, second.get("/api/v1/me").await.status], [200, 200]);
    assert_held_back(&first.get("/api/v1/me").await, "5 requests a minute");

    redis.process.crash();
    assert_eq!([submit(&other, "a").await.status, submit(&other, "b").await.status], [201, 201]);
    assert_held_back(&submit(&other, "c").await, "2 submissions a minute");
    for key in ["a", "b", "c"] {
        assert_eq!(submit(&maintainer, key).await.status, 201);
    }
}

#[tokio::test]
async fn the_cap_on_queued_work_is_exact_and_spares_a_repeat() {
    let cluster = Cluster::start().await;
    let (_server, client) = cluster.second_server(&["--max-queued=3"]).await;
    let first = submit(&client, "first").await.json();
    let keys = Vec::from_iter((0..12).map(|key| key.to_string()));
    let (queued, refused): (Vec<_>, _) = join_all(keys.iter().map(|key| submit(&client, key)))
        .await
        .into_iter()
        .partition(|reply| reply.status == 201);
    assert_eq!(queued.len(), 2);
    refused.iter().for_each(|reply| assert_held_back(reply, "3 unfinished submissions"));
    assert_eq!(submit(&client, "first").await.json()["id"], first["id"]);

    client.post(&format!("{}/cancel", crate::path_of(&first))).await.json();
    assert_eq!(submit(&client, "later").await.status, 201);
}

#[tokio::test]
async fn a_form_that_would_have_to_be_held_in_memory_is_refused() {
    let cluster = Cluster::start().await;
    for start in ["", "--b\r\nContent-Disposition: form-data; name=\""] {
        let request = cluster.client.request(Method::POST, "/api/v1/submissions");
        let request = request.header("content-type", "multipart/form-data; boundary=b");
        Reply::to(request.body(start.to_owned() + &"a".repeat(8 << 20)))
            .await
            .assert_problem(422, "do not end");
    }
}

#[tokio::test]
async fn requests_with_no_token_are_limited_by_their_address() {
    let cluster = Cluster::start().await;
    let (_server, client) = cluster.second_server(&["--requests-per-minute=3"]).await;
    let from = async |client: &Client, forwarded: &str, path: &str| {
        Reply::to(client.public().request(Method::GET, path).header("x-forwarded-for", forwarded)).await
    };
    for (claimed, path) in
        [("192.0.2.1", "/"), ("192.0.2.2", "/index/PROOFS.md"), ("192.0.2.3", "/api/v1/catalog")]
    {
        assert_eq!(from(&client, claimed, path).await.status, 200);
    }
    assert_held_back(&from(&client, "192.0.2.4", "/proofs").await, "3 requests a minute");
    assert_held_back(&Client::new(&client.url, Some("ph_guess")).get("/api/v1/me").await, "with no token");
    assert_eq!(
        [client.public().get("/healthz").await.status, client.get("/api/v1/me").await.status],
        [200; 2]
    );

    let (_server, proxied) = cluster.second_server(&["--requests-per-minute=1", "--proxies=1"]).await;
    for (forwarded, status) in [("192.0.2.1", 200), ("192.0.2.2", 200), ("192.0.2.9, 192.0.2.2", 429)] {
        assert_eq!(from(&proxied, forwarded, "/").await.status, status, "{forwarded}");
    }
}
