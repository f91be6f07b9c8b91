//! What is judged, and what comes of it.

use proofhouse_catalog::upstream::Layout;
use serde_json::json;

use super::{PROOF, STATEMENTS, Scene, assert_run};
use crate::support::{Remote, Tree};
use crate::{POWER, controls_catalog, endless, path_of, power_of_two, verdicts};

#[tokio::test]
async fn a_good_proof_from_a_fork_passes_and_counts_only_after_a_merge_that_costs_no_step() {
    for layout in Layout::ALL {
        let scene = Scene::start(&controls_catalog(), true, &["--sync-interval", "1h"]).await;
        let folder = layout.proofs(&"numbers/facts".parse().unwrap());
        let proof = power_of_two("").renamed(|path| path.replace("proofs/numbers/facts", &folder));
        let generated = Tree::default()
            .with(&format!("{folder}/power_of_two/dune"), "(rocq.theory)")
            .with("projects/numbers/numbers-proofs.opam", "")
            .with("index/PROOFS.md", "# Proofs");
        let head = scene.propose(1, &proof.and(generated)).await;
        let run = scene.run(&head, 1).await;
        assert_run(
            &run,
            "success",
            &[
                &format!("### Newly proved\n\n- `{POWER}`"),
                "Checked in",
                "https://proofs.example.org/checks/",
            ],
        );
        assert_eq!(scene.check_of(&run).await["submissions"][0]["account"], "github:prover[bot]");
        assert_eq!(scene.dev.status_of(POWER).await, "open");

        scene.remote.merge(&head);
        scene.github.records().pulls.get_mut(&1).unwrap()["state"] = json!("closed");
        scene.announce(1, "closed").await;
        scene.deliver("push", json!({ "ref": format!("refs/heads/{}", Remote::BRANCH) })).await;
        scene.dev.wait_for_status(POWER, "proved").await;
        let counted =
            scene.dev.get(&path_of(&json!({ "id": scene.dev.statement(POWER).await["proof"] }))).await.json();
        assert_eq!(counted["steps"], json!({ "total": 3, "done": 3, "cached": 3 }));
        assert_eq!(scene.runs(&head), [run]);
    }
}

#[tokio::test]
async fn a_broken_proof_is_annotated_on_its_line_and_its_words_stay_words() {
    let scene = Scene::start(&controls_catalog(), true, &[]).await;
    let shout = format!("Goal True.\nfail \"\n```\n@everyone <img src=x> {}\".", "∀".repeat(40_000));
    let run = scene.run(&scene.propose(1, &power_of_two(&shout)).await, 1).await;
    assert_run(&run, "failure", &["compile_error", "````text\n", "@everyone"]);
    assert!(run["output"]["summary"].as_str().unwrap().ends_with("…\n````"), "{run:#}");
    let [note] = &run["annotations"].as_array().unwrap()[..] else { panic!("{run:#}") };
    assert_eq!((&note["path"], &note["start_line"]), (&json!(PROOF), &json!(3)));
}

#[tokio::test]
async fn files_that_cannot_be_proofs_fail_without_rocq() {
    let harness =
        "statements: {halts: {kind: halts, builds: [a]}, agrees: {kind: agreement, builds: [a, b]}}";
    let catalog =
        controls_catalog().with("projects/p/h/harness.yaml", harness).with("proofs/p/h/agrees/Proof.v", "");
    let scene = Scene::start(&catalog, true, &[]).await;
    let one = |path: &str, content| Tree::default().with(path, content);
    let cases = [
        (one("proofs/numbers/fact/power_of_two/Proof.v", ""), "no harness numbers/fact"),
        (one("proofs/numbers/facts/power_of_too/Proof.v", ""), "no statement numbers/facts/power_of_too"),
        (one("proofs/numbers/facts/power_of_two/proof.v", ""), "Proof.v is missing"),
        (one("proofs/numbers/facts/lib/A.vo", ""), "compiled"),
        (one(&format!("counterexamples/{POWER}/expect.yaml"), "observed: ["), "expect.yaml"),
        (
            one(&format!("counterexamples/{POWER}/input.bin"), "").with(PROOF, "x"),
            "both a proof and a counterexample",
        ),
        (
            one("counterexamples/p/h/halts/expect.yaml", "observed: {signal: SIGSEGV}"),
            "p/h/agrees would have both",
        ),
        (one("counterexamples/p/h/halts/expect.yaml/a: b", ""), "no file"),
    ];
    for (number, (files, cause)) in (1..).zip(cases) {
        assert_run(&scene.run(&scene.propose(number, &files).await, 1).await, "failure", &[cause]);
    }
}

#[tokio::test]
async fn the_summary_compares_with_the_base_branch() {
    const RATE: &str = "mini-codec/decode/crash_rate";
    let bound = |bound: &str, tactic: &str| {
        let proof = format!(
            "From Stdlib Require Import QArith Classical.\nRequire Import Controls.mini_codec.decode.Statements.\n\
             Theorem crash_rate_holds : crash_rate ({}).\nProof. {tactic} vm_compute. discriminate. Qed.\n",
            bound.replace('/', " # ")
        );
        Tree::default()
            .with(&format!("proofs/{RATE}/Proof.v"), proof)
            .with(&format!("proofs/{RATE}/proof.yaml"), format!("proves: {RATE}\nbound: {bound}\n"))
    };
    let scene =
        Scene::start(&controls_catalog().and(power_of_two("")).and(bound("1/999", "")), true, &[]).await;
    scene.dev.wait_for_status(RATE, "proved").await;
    let better = bound("1/1000", "apply NNPP. intros no. apply no. clear no.");
    let head = scene.push(1, Remote::BRANCH, &better, &[&format!("proofs/{POWER}")]);
    scene.announce(1, "opened").await;
    let run = scene.run(&head, 1).await;
    let parts = [
        &format!("### No longer proved\n\n- `{POWER}`"),
        &format!("### Axioms added\n\n- `{RATE}` uses `Stdlib.Logic.Classical_Prop.classic`"),
        "from `1/999` to `1/1000`",
    ];
    assert_run(&run, "success", &parts);
    assert_eq!(run["output"]["title"], "1 proof accepted; 1 no longer proved");
}

#[tokio::test]
async fn a_proof_is_judged_as_it_would_be_after_the_merge_and_again_when_the_base_moves() {
    const LEMMA: &str = "proofs/numbers/facts/lib/Lemma.v";
    let scene = Scene::start(&controls_catalog().with(LEMMA, "Definition old := 0."), true, &[]).await;
    let head =
        scene.push(1, Remote::BRANCH, &power_of_two("From Controls Require Lemma. Check Lemma.new."), &[]);
    let clashing = scene.push(2, Remote::BRANCH, &Tree::default().with(LEMMA, "Definition mine := 0."), &[]);
    scene.announce(1, "opened").await;
    assert_run(&scene.run(&head, 1).await, "failure", &["Lemma.new"]);

    scene.remote.amend(&Tree::default().with(LEMMA, "Definition new := 0."));
    scene.dev.sync().await;
    assert_run(&scene.run(&head, 2).await, "success", &[]);
    let conflict = crate::eventually("the conflict is found", async || {
        scene.runs(&clashing).pop().filter(|run| run["conclusion"] == "failure")
    });
    assert_run(&conflict.await, "failure", &["conflicts with the base branch"]);

    scene.remote.amend(&Tree::default().with(STATEMENTS, "Not Rocq."));
    scene.dev.sync().await;
    assert_run(&scene.run(&head, 3).await, "cancelled", &["Not judged"]);
}

#[tokio::test]
async fn a_force_push_cancels_the_old_run_and_its_finished_files_stay_cached() {
    let scene = Scene::start(&controls_catalog(), true, &[]).await;
    let library = Tree::default().with("proofs/numbers/facts/lib/Done.v", "Definition done := 0.");
    let stuck = power_of_two("From Controls Require Done. Goal True. do 2000000000 do 2000000000 idtac.");
    let old = scene.propose(1, &stuck.and(library.clone())).await;
    let submission = scene.running(&old).await;
    let reached = async || {
        scene
            .dev
            .steps(&submission)
            .await
            .into_iter()
            .find(|step| step["subject"].to_string().contains("Proof.v"))
    };
    crate::eventually("the library is compiled", reached).await;

    let new = scene.propose(1, &power_of_two("From Controls Require Done.").and(library)).await;
    assert_run(&scene.run(&old, 1).await, "cancelled", &[]);
    assert_eq!(verdicts(&scene.dev.finished(&path_of(&submission)).await), ["cancelled"]);
    let run = scene.run(&new, 1).await;
    assert_run(&run, "success", &[]);
    assert_eq!(scene.check_of(&run).await["submissions"][0]["timing"]["files_cached"], 1);
}

#[tokio::test]
async fn an_author_has_a_quota_and_a_cap_on_cpu_time() {
    let flags = ["--pull-request-quota", "1", "--pull-request-cpu-time", "10s"];
    let scene = Scene::start(&controls_catalog(), true, &flags).await;
    let greedy = scene.propose(1, &endless()).await;
    scene.running(&greedy).await;
    let patient = scene.propose(2, &power_of_two("")).await;
    let (first, second) = (scene.run(&greedy, 1).await, scene.run(&patient, 1).await);
    assert_run(&first, "failure", &["time_limit", "more than 10s between them"]);
    let ended = scene.check_of(&first).await["submissions"][0]["finished_at"].clone();
    let began =
        scene.dev.steps(&scene.check_of(&second).await["submissions"][0]).await[0]["started_at"].clone();
    let time = |time| serde_json::from_value::<chrono::DateTime<chrono::Utc>>(time).unwrap();
    assert!(time(ended) < time(began));
}

#[tokio::test]
async fn no_path_hides_among_3500_changed_files() {
    let scene = Scene::start(&controls_catalog(), true, &[]).await;
    let many = |folder: &str| {
        Tree((0..3500).map(|n| (format!("{folder}/{n:0>90}.md"), n.to_string().into())).collect())
    };
    let docs = many("docs").and(power_of_two(""));
    assert_run(&scene.run(&scene.propose(1, &docs).await, 1).await, "success", &["Newly proved"]);
    let last = docs.with("toolchain/z", "");
    assert_run(&scene.run(&scene.propose(1, &last).await, 1).await, "action_required", &["toolchain/z"]);
    assert_run(
        &scene.run(&scene.propose(1, &many("tools")).await, 1).await,
        "action_required",
        &["- and 34"],
    );
    let strays =
        Tree((0..3500).map(|n| (format!("proofs/numbers/facts/s{n}/{n:0>190}.md"), Vec::new())).collect());
    let run = scene.run(&scene.propose(1, &strays).await, 1).await;
    assert_eq!((&run["conclusion"], run["annotations"].as_array().unwrap().len()), (&json!("failure"), 50));
}

#[tokio::test]
async fn a_check_fails_once_its_proof_is_revoked() {
    let scene = Scene::start(&controls_catalog(), true, &[]).await;
    let head = scene.propose(1, &power_of_two("")).await;
    let submission = path_of(&scene.check_of(&scene.run(&head, 1).await).await["submissions"][0]);
    scene.dev.post_json(&format!("{submission}/revoke"), json!({ "reason": "copied" })).await.json();
    assert_run(&scene.run(&head, 2).await, "failure", &["revoked: copied"]);
}

#[tokio::test]
async fn a_counterexample_is_run_and_no_other_folder_passes_for_one() {
    const FOLDER: &str = "counterexamples/tiny/number/ubsan_halts";
    let scene = Scene::start(&crate::examples_catalog(), true, &[]).await;
    let right = crate::example("counterexample");
    let moved = |to: &str| right.clone().renamed(|path| path.replace("ubsan_halts", to));
    let cases = [
        (right.clone(), "success", "New counterexamples"),
        (right.clone().with(&format!("{FOLDER}/input.bin"), "1"), "failure", "input_passes"),
        (Tree::default().with(&format!("{FOLDER}/.gitkeep"), ""), "failure", "holds no counterexample"),
        (moved("ubsan_halts/provenance"), "failure", "holds no counterexample"),
        (moved("plain_halts/counterexamples"), "failure", "holds no counterexample"),
    ];
    for (number, (files, conclusion, summary)) in (1..).zip(cases) {
        assert_run(&scene.run(&scene.propose(number, &files).await, 1).await, conclusion, &[summary]);
    }
}

#[tokio::test]
async fn code_is_checked_in_a_pull_request_and_its_failing_values_stay_out_of_it() {
    let scene = Scene::start(&crate::examples_catalog(), true, &[]).await;
    let run = scene.run(&scene.propose(1, &crate::example("lemmas")).await, 1).await;
    assert_run(&run, "success", &["Newly solver-checked"]);
    assert!(!run.to_string().contains("proved") && run["output"]["title"] == "3 claims accepted", "{run:#}");

    let run = scene.run(&scene.propose(2, &crate::example("unit-proofs-overflow")).await, 1).await;
    assert_run(&run, "failure", &["CBMC: dereference failure", "not shown in public"]);
    let check = scene.check_of(&run).await;
    let page = scene.dev.public().get(&format!("/checks/{}", check["id"].as_str().unwrap())).await.text;
    assert!([run.to_string(), check.to_string(), page].iter().all(|public| !public.contains("added = ")));
    assert!(scene.dev.get(&path_of(&check["submissions"][0])).await.text.contains("added = "));
    assert_eq!(scene.dev.findings().await.len(), 0);
}

#[tokio::test]
async fn a_lemma_that_is_removed_is_not_said_to_have_been_proved() {
    let scene = Scene::start(&crate::examples_catalog().and(crate::example("lemmas")), true, &[]).await;
    let head = scene.push(1, Remote::BRANCH, &Tree::default(), &["proofs/buffer/lemmas/room_never_wraps"]);
    scene.announce(1, "opened").await;
    let run = scene.run(&head, 1).await;
    assert_run(&run, "success", &["### No longer solver-checked\n\n- `buffer/lemmas/room_never_wraps`"]);
    assert!(!run.to_string().contains("proved"), "{run:#}");
}

#[tokio::test]
async fn a_pull_request_does_not_point_at_a_failure_that_the_base_branch_has_too() {
    const DEFINITIONS: &str = "proofs/buffer/lemmas/lib/buffer.smt2";
    let failing = crate::example("lemmas-counterexample");
    let scene = Scene::start(&crate::examples_catalog().and(failing.clone()), true, &[]).await;
    crate::eventually("there is a finding", async || scene.dev.findings().await.pop()).await;

    let beside = Tree::default().with("proofs/buffer/lemmas/README.md", "");
    assert_run(&scene.run(&scene.propose(1, &beside).await, 1).await, "success", &[]);
    let run = scene.run(&scene.propose(2, &failing.appending(DEFINITIONS, "; A comment.\n")).await, 1).await;
    assert_run(&run, "failure", &["not shown in public"]);
    assert!(!scene.check_of(&run).await.to_string().contains(".smt2"), "{run:#}");
}
