//! `proofhouse attempts`.

use std::path::Path;
use std::process::Command;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{LOOP, PROOF_OF_SUM, alternating, at_sum, outcomes, unreliable_way_to};
use crate::support::{Client, Dev, Process, Tree, eventually, proofhouse, run};

fn attempts(client: &Client, folder: &Path) -> Command {
    let mut command = proofhouse(&["attempts", "tries.jsonl", "--server", &client.url]);
    command.env("PROOFHOUSE_TOKEN", client.token.as_ref().unwrap()).current_dir(folder);
    command
}

fn file_of(attempts: &[Value]) -> Tree {
    Tree::default().with("tries.jsonl", String::from_iter(attempts.iter().map(|it| format!("{it}\r\n\r\n"))))
}

/// By their attempts' lines.
fn results(folder: &Path) -> Vec<Value> {
    let text = std::fs::read_to_string(folder.join("tries.results.jsonl")).unwrap_or_default();
    let mut results =
        Vec::from_iter(text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()));
    results.sort_by_key(|result| result["line"].as_u64());
    results
}

async fn batch_sizes(client: &Client) -> Value {
    client.get("/api/v1/attempts").await.json()["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["total"].clone())
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_is_scored_over_connections_that_keep_dropping() {
    let dev = Dev::without_a_catalog(&[]).await;
    let client = Client::new(&unreliable_way_to(&dev.url).await, dev.token.as_deref());
    let hard = json!({ "challenge": "Theorem no : False. Admitted.", "proof": "auto." });
    let file = file_of(&[alternating(10), vec![hard; 2]].concat());
    let folder = file.replacing("tries.jsonl", "\"auto.", "\"cut off in a pair \\ud83d").folder();
    let (status, output) = run(&mut attempts(&client, folder.path()));
    let summary = "5 of 12 attempts accepted\n  1 bad_submission\n  6 compile_error\n1 of 2 problems solved\npass@1 0.2500\npass@2 0.3889\n";
    assert!(status == 0 && output.starts_with(summary), "{output}");
    assert_eq!(outcomes(&results(folder.path())[..10]), ["accepted", "compile_error"].repeat(5));
    assert_eq!((results(folder.path()).len(), batch_sizes(&dev).await), (12, json!([12])));

    let (status, output) = run(attempts(&client, folder.path()).args(["--pass-at", "3"]));
    assert!(status == 2 && output.contains("between 1 and 2"), "{output}");
    file_of(&alternating(1)).write_into(folder.path());
    let (status, output) = run(&mut attempts(&client, folder.path()));
    assert!(status == 2 && output.contains("the result of another attempt"), "{output}");
    assert_eq!(results(folder.path()).len(), 12);
}

#[tokio::test]
async fn an_interrupted_run_cancels_what_is_left_and_the_next_goes_on_from_there() {
    let dev = Dev::without_a_catalog(&["--slots", "2"]).await;
    let folder = file_of(&[at_sum(PROOF_OF_SUM), at_sum(LOOP)]).folder();
    let mut first = Process::start(&mut attempts(&dev, folder.path()));
    eventually("one has ended", async || results(folder.path()).pop()).await;
    first.signal(Signal::INT);
    assert!(!first.wait().success() && first.log().contains("goes on from here"), "{}", first.log());
    assert!(dev.get("/api/v1/attempts").await.json()["items"][0]["finished_at"].is_string());

    let cut_off = Tree::read(folder.path()).appending("tries.results.jsonl", "{\"label\":nu");
    cut_off.and(file_of(&[at_sum("fail."), at_sum(PROOF_OF_SUM)])).write_into(folder.path());
    let output = attempts(&dev, folder.path()).arg("--json").output().unwrap();
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(summary["pass_at"], json!({ "1": 0.5, "2": 1.0 }));
    assert_eq!(outcomes(&results(folder.path())), ["compile_error", "accepted"]);
    assert_eq!(batch_sizes(&dev).await, json!([1, 2]));
}
