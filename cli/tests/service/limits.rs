//! Time and memory.

use serde_json::json;

use crate::support::{Dev, Tree, eventually};
use crate::{POWER, assert_accepted, controls_catalog, endless, power_of_two, verdicts};

/// An honest proof that needs most of a gigabyte.
fn hungry() -> Tree {
    power_of_two(
        "From Corelib Require Import PrimInt63 PrimArray.
         Fixpoint hoard (n : nat) : list (array nat) := match n with O => nil | S k => cons (make max_length k) (hoard k) end.
         Definition count := Eval vm_compute in Datatypes.length (hoard 22).",
    )
}

#[tokio::test]
async fn a_time_limit_names_the_sentence_that_was_running() {
    let dev = Dev::start(&["--step-timeout", "12s"]).await;
    let submission = dev.check(&endless()).await;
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
