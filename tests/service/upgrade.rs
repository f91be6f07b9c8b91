//! What release 0.1.0 stored opens whole, and its verdicts are judged again.
//!
//! Under `released/0.1.0`:
//! - `kernel-bug` has a dump of its database, taken once it had accepted `honest` and `false` and while it was
//!   compiling `queued`, and what it answered about `honest`.
//! - `everyday` has a data folder, with the database as a dump and without the one large blob, which is a program
//!   that it builds again. Beside it is what that service answered.

use proofhouse::postgres::Installation;
use proofhouse_core::Digest;
use proofhouse_core::pull_request::CheckId;
use proofhouse_store::{Blobs, Database};
use serde_json::{Value, json};

use crate::support::{
    Cache, Client, Dev, Tree, database_for, eventually, output_of, postgres, proofhouse, repository, run,
    text,
};
use crate::{POWER, path_of};

const HONEST: &str = "numbers/facts/has_witness";
const FALSE: &str = "numbers/facts/zero_is_one";

/// Whether `now` has all that `before` had. Fields may have been added.
fn keeps(before: &Value, now: &Value) -> bool {
    match (before, now) {
        (Value::Object(before), _) => {
            before.iter().all(|(key, value)| now.get(key).is_some_and(|now| keeps(value, now)))
        }
        (Value::Array(before), Value::Array(now)) => {
            before.len() == now.len() && before.iter().zip(now).all(|(before, now)| keeps(before, now))
        }
        _ => before == now,
    }
}

#[tokio::test]
async fn a_false_verdict_of_the_last_release_leaves_the_table_with_an_alarm() {
    let folder = repository("tests/released/0.1.0/kernel-bug");
    let released = Tree::read(&folder);
    let [submission, mut receipt] = ["submission.json", "receipt.json"]
        .map(|file| serde_json::from_slice::<Value>(&released.0[file]).unwrap());

    let (database, data) = postgres(false).await;
    let (psql, dump) =
        (Installation::find(None, None).unwrap().bin.join("psql"), folder.join("database.sql"));
    output_of(text(&psql), &["--set=ON_ERROR_STOP=1", "--file", text(&dump), &database.url]);
    let proved = "SELECT id FROM statements WHERE status = 'proved' ORDER BY id";
    assert_eq!(output_of(text(&psql), &["-Atc", proved, &database.url]), format!("{HONEST}\n{FALSE}\n"));
    database.stop().await.unwrap();
    let blobs = Blobs::in_folder(&data.path().join("blobs")).unwrap();
    for content in released.0.values() {
        blobs.put(content.clone()).await.unwrap();
    }

    let dev = Dev::alone(data, &folder.join("catalog"), &[]).await;
    assert_eq!(dev.status_of(FALSE).await, "open");
    dev.wait_for_status(HONEST, "proved").await;
    dev.wait_for_status(POWER, "proved").await;
    let mut alarms =
        eventually("there is an alarm", async || Some(dev.alarms().await).filter(|all| !all.is_empty()))
            .await;
    alarms.sort();
    assert!(
        matches!(&alarms[..], [bug, verdict] if bug.starts_with("kernel_bug")
            && verdict.starts_with("verdict_differs") && verdict.ends_with("so it no longer counts")),
        "{alarms:#?}"
    );
    assert_eq!(dev.status_of(FALSE).await, "open");

    let now = dev.get(&path_of(&submission)).await.json();
    assert!(keeps(&submission, &now), "{now:#}");
    receipt["service"] = json!(dev.url);
    let now = dev.get(&format!("{}/receipts/has_witness", path_of(&submission))).await.json();
    assert!(keeps(&receipt, &now), "{now:#}");

    let saved = Tree::default().with("receipt.json", receipt.to_string()).folder();
    let (file, catalog) = (saved.path().join("receipt.json"), folder.join("catalog"));
    let (status, output) = run(&mut proofhouse(&["verify", text(&file), "--catalog", text(&catalog)]));
    assert!(status == 0 && output.ends_with("reproduced, under this version's checking rules\n"), "{output}");
}

#[tokio::test]
async fn a_data_folder_of_the_last_release_opens_whole() {
    let folder = repository("tests/released/0.1.0/everyday");
    let answers: Value =
        serde_json::from_slice(&std::fs::read(folder.join("answers.json")).unwrap()).unwrap();
    let (database, data) = postgres(false).await;
    output_of(
        "tar",
        &["-xzf", text(&folder.join("data.tar.gz")), "--no-same-owner", "-C", text(data.path())],
    );
    let (psql, dump) =
        (Installation::find(None, None).unwrap().bin.join("psql"), data.path().join("database.sql"));
    output_of(text(&psql), &["--set=ON_ERROR_STOP=1", "--file", text(&dump), &database.url]);
    database.stop().await.unwrap();
    let admin_token = std::fs::read_to_string(data.path().join("admin-token")).unwrap();

    let dev = Dev::alone(data, &folder.join("catalog"), &[]).await;
    assert_eq!(dev.token.as_deref(), Some(admin_token.trim()));
    let [prover, gone] =
        ["prover", "gone"].map(|name| Client::new(&dev.url, answers["tokens"][name].as_str()));
    assert_eq!([prover.get("/api/v1/me").await.status, gone.get("/api/v1/me").await.status], [200, 401]);
    for (path, before) in answers["json"].as_object().unwrap() {
        let (mut before, now) = (before.clone(), dev.get(path).await.json());
        // The address differs, and mail about uploaded code is no longer sent.
        before.as_object_mut().unwrap().retain(|key, _| key != "service" && key != "delivery");
        assert!(keeps(&before, &now), "{path}: {before:#} {now:#}");
    }
    for (path, before) in answers["text"].as_object().unwrap() {
        assert_eq!(prover.get(path).await.text, *before, "{path}");
    }

    dev.wait_for_status("open/a/right", "proved").await;
    dev.wait_for_status("open/a/wrong", "refuted").await;
    let is_idle = async || {
        let all = dev.get("/api/v1/submissions").await.json();
        all["items"].as_array().unwrap().iter().all(|submission| submission["state"] == "done").then_some(())
    };
    eventually("all is judged again", is_idle).await;
    let respelt =
        "Require Import N.open.a.Statements.\nLemma also_right_holds : also_right.\nreflexivity.\nQed.";
    let form = Client::files(Tree::default().with("Proof.v", respelt)).text("statement", "open/a/also_right");
    assert_eq!(prover.send(form).await.json()["results"][0]["revoked"], "copied (by admin)");
    // Revoked, private, held back, and uploaded code.
    for id in ["open/a/also_right", "secret/a/wrong", "secret/a/right", "code/a/grows"] {
        assert_eq!(dev.status_of(id).await, "open", "{id}");
    }
    assert_eq!((dev.findings().await.len(), dev.alarms().await), (3, vec![]));
}

#[tokio::test]
async fn the_plan_of_a_pull_requests_check_learns_which_status_each_claim_gives() {
    let folder = tempfile::TempDir::new().unwrap();
    let url = database_for(folder.path(), Cache::Empty).await;
    let pool = sqlx::PgPool::connect(&url).await.unwrap();
    let mut released = Tree::read(&repository("migrations"));
    released.0.retain(|name, _| name.as_str() < "0007");
    sqlx::migrate::Migrator::new(released.folder().path()).await.unwrap().run(&pool).await.unwrap();

    let claims = [
        ("proves", r#""1/2""#, "rocq", "proved"),
        ("refutes", "null", "rocq", "refuted"),
        ("counterexample", "null", "runs", "counterexample"),
        ("proves", "null", "unit-proof", "model-checked"),
        ("proves", "null", "smt", "solver-checked"),
    ];
    let before = claims.map(|(kind, bound, engine, _)| {
        format!(r#"{{"claim":{{"statement":"a/b/c","kind":"{kind}","bound":{bound}}},"engine":"{engine}","axioms":[]}}"#)
    });
    let (id, held) = (CheckId::random(), json!([r#"},"engine":"rocq","#]));
    let plan = format!(
        r#"{{"held":{held},"approved_by":null,"faults":[],"obstacle":null,"harnesses":[{{"harness":"a/b","inputs":"{}",
            "before":[{}],"proofs":{{"refusals":[],"submission":null}}}}]}}"#,
        Digest::of(""),
        before.join(",")
    );
    let insert = "INSERT INTO checks (id, subject, head, plan, submissions, seen)
                  VALUES ($1, 'refs/pull/1/head', repeat('a', 40), $2::json, '{}', sha256(''))";
    sqlx::query(insert).bind(id.0).bind(plan).execute(&pool).await.unwrap();

    let database = Database::connect(&url).await.unwrap();
    database.migrate().await.unwrap();
    let plan = database.check(id).await.unwrap().unwrap().plan;
    let given = Vec::from_iter(plan.harnesses[0].before.iter().map(|proof| proof.gives.to_string()));
    assert_eq!((given, json!(plan.held)), (claims.map(|claim| claim.3.to_owned()).into(), held));
}
