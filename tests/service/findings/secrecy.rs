//! Nothing that another can see changes with a private finding, or with an attempt.

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::Digest;
use regex::Regex;
use reqwest::Method;
use serde_json::{Value, json};

use super::{TRAP, TRAP_FOLDER};
use crate::support::{Client, Dev, Reply, Tree, eventually};
use crate::{assert_accepted, example, examples_catalog, path_of};

const NO_ID: &str = "00000000-0000-4000-8000-000000000000";
const CONTACT: &str = "security@example.org";

const HELD: &str = "bytes/run-length/never_longer";
const CASES: usize = 8;

/// The ids that somebody who knew of the findings would try, and last that of the stranger's own submission.
#[derive(Clone, Copy)]
struct Guesses<'a> {
    ids: [&'a str; CASES],
    secrets: &'a Tree,
}

/// An honest proof in the refutation's harness.
fn held_proof() -> Tree {
    let step = "simpl. destruct (encode rest) as [|[] runs]; [|destruct (_ =? _)]; simpl in *; lia.";
    let file = format!("proofs/{HELD}/Proof.v");
    example("broken").replacing(&file, "Theorem", "From Stdlib Require Import Arith Lia.\nTheorem").replacing(
        &file,
        "exact IH.",
        step,
    )
}

/// Every route of the API's description and every page of the router, for each statement and id.
async fn routes(client: &Client, guesses: Guesses<'_>) -> Vec<(String, Method, String)> {
    let input = Digest::of(&guesses.secrets.0[&format!("{TRAP_FOLDER}/input.bin")]).to_string();
    let (description, mut routes) = (client.get("/openapi.json").await.json(), Vec::new());
    let cases: [_; CASES] = [
        (TRAP, "PROOFS.md"),
        ("tiny/number/ubsan_agrees", "proofs.tsv"),
        ("bytes/run-length/always_shorter", "STATUS.md"),
        (TRAP, "statements.tsv"),
        ("buffer/units/append", "none"),
        ("buffer/lemmas/previous_is_an_index", "none"),
        (HELD, "none"),
        ("bytes/run-length/round_trip", "none"),
    ];
    for (number, (id, (statement, table))) in guesses.ids.into_iter().zip(cases).enumerate() {
        let names = ["{project}", "{harness}", "{name}"].into_iter().zip(statement.split('/'));
        let values = Vec::from_iter(names.chain([
            ("{id}", id),
            ("{table}", table),
            ("{sha256}", &input),
            ("{image}", "none"),
            ("{index}", "0"),
        ]));
        let mut add = |pattern: &str, method: Method| {
            let path =
                values.iter().fold(pattern.to_owned(), |path, (name, value)| path.replace(name, value));
            assert!(!path.contains('{'), "{path}");
            routes.push((format!("{method} {pattern} {number}"), method, path));
        };
        for (pattern, methods) in description["paths"].as_object().unwrap() {
            methods
                .as_object()
                .unwrap()
                .keys()
                .for_each(|method| add(pattern, method.to_uppercase().parse().unwrap()));
        }
        for page in proofhouse_server::page_patterns() {
            add(&page.replace("{*id}", "{project}/{harness}/{name}.svg"), Method::GET);
        }
    }
    routes
}

/// All that a client can get: every route, and whatever the pages lead to.
async fn view(client: &Client, guesses: Guesses<'_>) -> BTreeMap<String, String> {
    // A log's event ids are places in time as well.
    let (links, clock) = (
        Regex::new(r#"(?:href|src)="(/[^"]*)""#).unwrap(),
        Regex::new(r"\d\d:\d\d UTC|event: output\nid: .*").unwrap(),
    );
    let files = examples_catalog().and(guesses.secrets.clone()).0;
    let manifest = Value::from_iter(files.iter().map(|(path, bytes)| (path, Digest::of(bytes).to_string())));
    let (mut pending, mut followed, mut seen) =
        (routes(client, guesses).await, BTreeSet::new(), BTreeMap::new());
    pending.push(("/".into(), Method::GET, "/".into()));
    while let Some((name, method, path)) = pending.pop() {
        let request = client.request(method, &path);
        let mut reply =
            Reply::to(if path.ends_with("/missing") { request.json(&manifest) } else { request }).await;
        for link in links.captures_iter(&reply.text).map(|link| link[1].replace("&#38;", "&")) {
            if !link.starts_with("/sign-in?") && followed.insert(link.clone()) {
                pending.push((link.clone(), Method::GET, link));
            }
        }
        assert!(reply.status < 500 && !reply.text.contains(CONTACT), "{path}: {reply:?}");
        reply.headers.remove("date");
        seen.insert(
            name,
            format!("{} {:?}\n{}", reply.status, reply.headers, clock.replace_all(&reply.text, "")),
        );
    }
    seen
}

#[track_caller]
fn assert_same(before: &[BTreeMap<String, String>], after: &[BTreeMap<String, String>]) {
    for (before, after) in before.iter().zip(after) {
        assert_eq!(Vec::from_iter(before.keys()), Vec::from_iter(after.keys()));
        after.iter().for_each(|(name, text)| assert_eq!(*text, before[name], "{name}"));
    }
}

#[tokio::test]
async fn no_route_or_page_shows_a_trace_of_an_attempt_or_a_private_finding() {
    let catalog =
        examples_catalog().with("projects/tiny/project.yaml", format!("primary_contact: {CONTACT}")).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let (finder, stranger) = (dev.contributor("finder"), dev.contributor("stranger"));
    assert_accepted(&finder.check(&example("honest")).await);
    let own = stranger.check(&example("broken")).await;
    // The chart and the times on the pages then stand still.
    let long_ago = "UPDATE results SET decided_at = now() - interval '1000 days';
        UPDATE submissions SET created_at = created_at - interval '1000 days', finished_at = finished_at - interval '1000 days'";
    sqlx::raw_sql(long_ago).execute(&dev.database().await).await.unwrap();
    let private =
        ["counterexample", "refutation", "unit-proofs-overflow", "lemmas-counterexample"].map(example);
    let secrets = &private.iter().cloned().fold(held_proof(), Tree::and);
    let views = async |mut ids: [_; CASES]| {
        ids[CASES - 1] = own["id"].as_str().unwrap();
        [view(&dev.public(), Guesses { ids, secrets }).await, view(&stranger, Guesses { ids, secrets }).await]
    };
    let before = views([NO_ID; CASES]).await;
    assert!(before[0].contains_key(&format!("/badges/{TRAP}.svg")), "{:#?}", before[0].keys());
    assert!(before[0]["/"].contains("<svg"), "{}", before[0]["/"]);
    assert!(before[1][&format!("GET /api/v1/submissions/{{id}}/events {}", CASES - 1)].starts_with("200"));

    let attempts = [
        json!({ "statement": HELD, "files": held_proof().texts() }),
        json!({ "statement": HELD, "proof": "fail." }),
        json!({ "statement": "bytes/run-length/always_shorter", "files": example("refutation").texts() }),
        json!({ "statement": "buffer/units/append", "files": example("unit-proofs-overflow").texts() }),
        json!({ "challenge": "Theorem own : True. Admitted.", "proof": "exact I." }),
    ];
    let mut batch = dev.contributor("prover").start_batch(json!({ "attempts": attempts })).await;
    let lines = batch.rest().await;
    assert!(lines.iter().all(|line| line["reason"] != "bad_submission"), "{lines:#?}");
    assert_eq!(lines.iter().filter(|line| line["verdict"] == "accepted").count(), 3, "{lines:#?}");
    assert_same(&before, &views([batch.path.rsplit('/').next().unwrap(); CASES]).await);
    assert_eq!(dev.findings().await, [Value::Null; 0]);

    let mut sent = Vec::new();
    for tree in private.iter().chain([&held_proof()]) {
        sent.push(finder.check(tree).await);
    }
    assert_accepted(&sent[4]);
    let findings = dev.findings().await;
    let ids = [&sent[0], &findings[0], &sent[1], &findings[1], &sent[2], &sent[3], &sent[4], &own]
        .map(|private| private["id"].as_str().unwrap());
    assert_same(&before, &views(ids).await);
    let metrics = dev.get("/metrics").await.text;
    assert!(metrics.contains("proofhouse_verdicts_total"), "{metrics}");
    for name in ["tiny", "ubsan", "run-length", "always_shorter", "buffer"].iter().chain(&ids) {
        assert!(!metrics.contains(name), "{name}");
    }

    for (name, first) in ["counterexample", "refutation"].into_iter().zip(&sent) {
        let again = stranger.check(&example(name)).await;
        assert_eq!((&again["steps"], &again["steps"]["cached"]), (&first["steps"], &json!(0)));
    }
    assert!(
        dev.findings()
            .await
            .iter()
            .map(|finding| finding["submissions"].as_array().unwrap().len())
            .eq([2, 2])
    );

    finder.publish(&findings[1]).await.assert_problem(403, "maintainer");
    assert_eq!(dev.publish(&findings[1]).await.json()["state"], "published");
    for settled in [TRAP, "tiny/number/ubsan_agrees"] {
        assert_eq!(dev.status_of(settled).await, "counterexample");
        assert!(
            dev.public().get(&format!("/statements/{settled}")).await.text.contains("ubsan_halts/input.bin")
        );
    }
    assert_eq!(dev.public().get(&format!("{}/sources", path_of(&sent[0]))).await.status, 200);
    assert_eq!(dev.status_of("bytes/run-length/always_shorter").await, "open");
}

#[tokio::test]
async fn committed_code_with_a_private_finding_looks_like_any_other_that_has_no_status() {
    let catalog = examples_catalog().and(example("unit-proofs-vacuous")).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let (stranger, secrets) = (dev.contributor("stranger"), &example("counterexample"));
    let is_judged = async |reason: &str| {
        let said = async || dev.get("/api/v1/catalog").await.text.contains(reason).then_some(());
        eventually("the committed code is judged", said).await
    };
    let views = async |ids| {
        [view(&dev.public(), Guesses { ids, secrets }).await, view(&stranger, Guesses { ids, secrets }).await]
    };
    is_judged("vacuous").await;
    let before = views([NO_ID; CASES]).await;

    example("unit-proofs-overflow").write_into(catalog.path());
    dev.sync().await;
    let finding = eventually("the code fails", async || dev.findings().await.pop()).await;
    let ids = std::array::from_fn(|case| finding[["id", "submission"][case % 2]].as_str().unwrap());
    assert_same(&before, &views(ids).await);
}
