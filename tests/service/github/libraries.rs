//! Pull requests to a C library that has unit proofs of its own, and to a Go module that has lemmas.

use super::{Scene, assert_run};
use crate::libraries::{RING, WRAPS, edit, kit};
use crate::path_of;
use crate::support::github::MAINTAINER;

const HARNESS: &str = "cbmc/proofs/ring_pop/ring_pop_harness.c";

#[tokio::test]
async fn changed_code_meets_the_proofs_of_the_base_branch_that_reach_it() {
    let scene = Scene::start(&kit(), true, &[]).await;
    scene.dev.wait_for_status("library/proofs/ring_pop", "model-checked").await;
    let finished = async |number, change| scene.run(&scene.propose(number, &change).await, 1).await;

    let run = finished(1, edit(kit(), RING, "ring->length--", "ring->length -= 1")).await;
    assert!(run["conclusion"] == "success" && run["output"]["title"] == "1 claim accepted", "{run:#}");
    assert!(!run.to_string().contains("No longer"), "{run:#}");
    let run = finished(2, edit(kit(), "src/warn.c", "#include <stdio.h>", "#include <stdio.h>\n")).await;
    assert!(run["conclusion"] == "success" && run["output"]["title"] == "No proof to check", "{run:#}");

    let run = finished(3, edit(kit(), RING, WRAPS, "place <= room ?")).await;
    assert_run(&run, "failure", &["ring_push", "CBMC: "]);
    let annotations = run["output"]["annotations"].as_array().unwrap();
    let has = |level: &str, line: u32| {
        annotations
            .iter()
            .any(|it| it["annotation_level"] == level && it["path"] == RING && it["start_line"] == line)
    };
    assert!(has("failure", 17) && has("notice", 5), "{run:#}");
    let check = scene.check_of(&run).await;
    let page = scene.dev.public().get(&format!("/checks/{}", check["id"].as_str().unwrap())).await.text;
    assert!(page.contains("The last lines that run"), "{page}");
    assert!([run.to_string(), check.to_string(), page].iter().all(|public| !public.contains(".first = ")));
    assert!(scene.dev.get(&path_of(&check["submissions"][0])).await.text.contains(".first = "));

    // A weaker harness waits, and is not used even then.
    let weaker = edit(kit(), HARNESS, " && ring.length == length - 1", "");
    let head = scene.propose(4, &weaker.and(edit(kit(), RING, "ring->length--;", ""))).await;
    assert_run(&scene.run(&head, 1).await, "action_required", &[HARNESS]);
    scene.review(4, MAINTAINER, "APPROVED", &head).await;
    assert_run(&scene.run(&head, 2).await, "failure", &["ring.length == length - 1"]);

    // So does code that a harness assumes something of.
    let head = scene
        .propose(
            5,
            &edit(kit(), RING, "return ring->items &&", "return ring->capacity < 9 && ring->items &&"),
        )
        .await;
    let ended = async |conclusion: &str| {
        let last = async || scene.runs(&head).pop().filter(|run| run["conclusion"] == conclusion);
        crate::eventually(conclusion, last).await
    };
    assert_run(
        &ended("action_required").await,
        "action_required",
        &["library/proofs/ring_pop", "what the harness assumes"],
    );
    scene.review(5, MAINTAINER, "APPROVED", &head).await;
    assert_eq!(ended("success").await["output"]["title"], "4 claims accepted");
}

#[tokio::test]
async fn changed_go_meets_the_lemmas_that_reach_it() {
    let module = || crate::go::example().with("proofhouse.toml", "bound = 3");
    let scene = Scene::start(&module(), true, &[]).await;
    scene.dev.wait_for_status("module/go/Middle_lies_between", "solver-checked").await;
    let finished = async |number, change| scene.run(&scene.propose(number, &change).await, 1).await;

    let honest = edit(module(), "numbers.go", "(high-low)/2", "(high-low)>>1")
        .with("numbers_test.go", "package fields");
    let run = finished(1, honest).await;
    assert!(run["conclusion"] == "success" && run["output"]["title"] == "1 claim accepted", "{run:#}");

    let run = finished(2, edit(module(), "numbers.go", "low + (high-low)/2", "(low + high) / 2")).await;
    assert_run(&run, "failure", &["Middle_lies_between", "the lemma is false"]);
    let check = scene.check_of(&run).await;
    assert!(!run.to_string().contains("high = ") && !check.to_string().contains("high = "), "{check:#}");
    assert!(scene.dev.get(&path_of(&check["submissions"][0])).await.text.contains("high = "));

    let run = finished(3, edit(module(), "scan.go", "// proofhouse:no-panic", "//")).await;
    assert_run(&run, "action_required", &["scan.go"]);
}
