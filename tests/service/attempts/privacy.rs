//! What one account's attempts can do to another's. `findings::secrecy` shows that they change no public byte.

use serde_json::json;

use super::{PROOF_OF_SUM, at_sum, outcomes};
use crate::support::{Dev, proofhouse, repository, run, text};

#[tokio::test]
async fn only_its_account_sees_a_batch_or_uses_what_was_built_for_it() {
    let dev = Dev::without_a_catalog(&[]).await;
    let (first, second) = (dev.contributor("first"), dev.contributor("second"));
    let mut batch = first.start_batch(json!({ "attempts": [at_sum(PROOF_OF_SUM)] })).await;
    assert_eq!(outcomes(&batch.rest().await), ["accepted"]);
    for other in [&dev.client, &second] {
        other.get(&batch.path).await.assert_problem(404, "no batch");
        other.get(&format!("{}/progress", batch.path)).await.assert_problem(404, "no batch");
        assert_eq!(other.get("/api/v1/attempts").await.json()["items"], json!([]));
    }
    assert_eq!(dev.get("/api/v1/submissions").await.json()["items"], json!([]));

    second.attempt([at_sum(PROOF_OF_SUM)]).await;
    let by_scope = "SELECT scope, count(*) FILTER (WHERE kind = 'challenge') FROM steps WHERE subject LIKE '%Challenge%' GROUP BY 1 ORDER BY 1";
    let compiles: Vec<(String, i64)> =
        sqlx::query_as(by_scope).fetch_all(&dev.database().await).await.unwrap();
    assert_eq!(compiles, [("account:first".into(), 1), ("account:second".into(), 1)]);
}

#[tokio::test]
async fn a_service_that_has_had_a_catalog_does_not_start_without_one() {
    let data = Dev::with_catalog(&repository("examples/course/exercises"), &[]).await.stop();
    let database = std::fs::read_to_string(data.path().join("shared-database")).unwrap();
    let arguments =
        ["dev", "--data", text(data.path()), "--private-database", &database, "--listen", "127.0.0.1:0"];
    let (status, output) = run(&mut proofhouse(&arguments));
    assert!(status == 2 && output.contains("--catalog"), "{output}");
}
