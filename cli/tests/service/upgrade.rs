//! What release 0.1.0 stored opens whole, and its verdicts are judged again.
//!
//! `released/0.1.0` has a dump of its database, taken once it had accepted `honest` and `false`
//! and while it was compiling `queued`, and what it answered about `honest`.

use proofhouse::postgres::Installation;
use proofhouse_store::Blobs;
use serde_json::{Value, json};

use crate::support::{Dev, Tree, eventually, output_of, postgres, proofhouse, repository, run, text};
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
    let folder = repository("cli/tests/released/0.1.0");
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

    let dev = Dev::in_folder(data, &folder.join("catalog"), &[]).await;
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
