//! Time and memory.

use serde_json::json;

use crate::support::{Client, Dev, Tree, eventually};
use crate::{
    POWER, assert_accepted, controls_catalog, endless, power_of_two, running_step, talkative, verdicts,
};

/// An honest proof that needs most of a gigabyte.
fn hungry() -> Tree {
    power_of_two(
        "From Corelib Require Import PrimInt63 PrimArray.
         Fixpoint hoard (n : nat) : list (array nat) := match n with O => nil | S k => cons (make max_length k) (hoard k) end.
         Definition count := Eval vm_compute in Datatypes.length (hoard 22).",
    )
}

#[tokio::test]
async fn a_submission_may_ask_for_a_shorter_time_limit_which_names_the_sentence_that_was_running() {
    let dev = Dev::start(&[]).await;
    let within =
        async |time: &'static str| dev.send(Client::archive(endless().tar()).text("timeout", time)).await;
    within("3h").await.assert_problem(422, "this service's limit");
    let submission = within("10s").await.json();
    assert_eq!(verdicts(&submission), ["rejected time_limit"]);
    let diagnostic = &submission["results"][0]["diagnostics"][0];
    assert_eq!((&diagnostic["line"], &diagnostic["column"]), (&json!(4), &json!(7)), "{diagnostic}");
}

#[tokio::test]
async fn a_step_that_outgrows_its_share_of_memory_is_run_again_with_more() {
    let dev = Dev::start(&["--memory", "4GiB", "--slots", "8"]).await;
    let submission = dev.check(&hungry()).await;
    assert_accepted(&submission);
    assert!(submission["timing"]["peak_memory_bytes"].as_u64() > Some(512 << 20), "{submission}");
}

#[tokio::test]
async fn memory_is_the_proofs_fault_only_if_it_had_the_whole_limit() {
    let small_worker = Dev::start(&["--memory", "512MiB"]).await;
    assert_eq!(verdicts(&small_worker.check(&hungry()).await), ["error"]);
    let small_limit = Dev::start(&["--step-memory", "512MiB"]).await;
    assert_eq!(verdicts(&small_limit.check(&hungry()).await), ["rejected memory_limit"]);
}

#[tokio::test]
async fn a_committed_proof_that_reached_a_limit_is_tried_again_under_other_limits() {
    let catalog = controls_catalog().and(hungry()).folder();
    let dev = Dev::with_catalog(catalog.path(), &["--step-memory", "512MiB"]).await;
    let refused = async || dev.get("/api/v1/catalog").await.text.contains("memory_limit").then_some(());
    eventually("the proof is rejected", refused).await;
    let dev = Dev::in_folder(dev.stop(), catalog.path(), &[]).await;
    dev.wait_for_status(POWER, "proved").await;
}

async fn is_accepted_in_the_end(client: &Client, tree: &Tree) {
    let submission = client.enqueue(tree).await;
    let done = async || Some(client.get(&submission).await.json()).filter(|it| it["state"] == "done");
    assert_accepted(&eventually("the small proof is judged", done).await);
}

#[tokio::test]
async fn a_newcomers_proof_is_judged_while_others_loop_in_every_slot() {
    let dev = Dev::start(&["--slots", "1"]).await;
    let mut looping = Vec::new();
    for account in ["first", "second"] {
        looping.push(dev.contributor(account).enqueue(&talkative(account)).await);
        running_step(&dev, looping.last().unwrap()).await;
    }
    let in_the_slot = running_step(&dev, &looping[0]).await;
    is_accepted_in_the_end(&dev.contributor("newcomer"), &power_of_two("")).await;
    assert_eq!(running_step(&dev, &looping[0]).await, in_the_slot);
    running_step(&dev, &looping[1]).await;
}

#[tokio::test]
async fn a_step_that_waits_for_more_memory_leaves_no_slot_idle() {
    let dev = Dev::start(&["--memory", "1400MiB", "--slots", "2"]).await;
    let looping = dev.enqueue(&endless()).await;
    running_step(&dev, &looping).await;
    let hog = dev.enqueue(&hungry()).await;
    let (database, outgrown) = (dev.database().await, "SELECT FROM steps WHERE memory > 800 << 20");
    eventually("it has outgrown its share", async || {
        sqlx::query(outgrown).fetch_optional(&database).await.unwrap()
    })
    .await;
    is_accepted_in_the_end(&dev, &power_of_two("")).await;
    dev.post(&format!("{looping}/cancel")).await.json();
    assert_accepted(&dev.finished(&hog).await);
}

#[tokio::test]
async fn a_committed_proof_that_fits_no_worker_is_not_tried_again_every_hour() {
    let catalog = controls_catalog().and(hungry()).folder();
    let dev = Dev::with_catalog(catalog.path(), &["--memory", "512MiB", "--sync-interval", "1s"]).await;
    let failed = async || dev.get("/api/v1/catalog").await.text.contains("no worker has more").then_some(());
    eventually("the proof is given up", failed).await;
    let hours_ago = "UPDATE results SET decided_at = decided_at - interval '2 hours'; UPDATE service SET retry_before = retry_before - interval '3 hours'";
    sqlx::raw_sql(hours_ago).execute(&dev.database().await).await.unwrap();

    Tree::control("cases/nested-lib-folders").write_into(catalog.path());
    dev.wait_for_status("lists/reverse/reverse_twice", "proved").await;
    let tries = dev.get(&format!("/api/v1/submissions?statement={POWER}")).await.json();
    assert_eq!(tries["items"].as_array().unwrap().len(), 1);
}
