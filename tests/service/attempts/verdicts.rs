//! What is said of each attempt.

use serde_json::{Value, json};

use super::{LOOP, PROOF_OF_SUM, SUM, TWICE, at_sum, message, outcomes};
use crate::support::{COQ_IMAGE, Dev, IMAGE, Tree, repository};
use crate::{POWER, assert_accepted, controls_catalog, power_of_two};

fn place(line: &Value) -> Value {
    json!(["path", "line", "column"].map(|part| &line["diagnostics"][0][part]))
}

#[tokio::test]
async fn a_statement_of_the_catalog_takes_a_script_a_file_or_several() {
    let dev = Dev::start(&[]).await;
    let script = |proof: &str| json!({ "statement": POWER, "proof": proof, "label": { "proof": proof } });
    let whole = power_of_two("").text(&format!("proofs/{POWER}/Proof.v"));
    let lines = dev
        .attempt([
            script("reflexivity."),
            script("\u{feff}Proof.\r\n  change (2 ^ 20 = 1048576)%Z. reflexivity.\r\nQed.\r\n"),
            json!({ "statement": POWER, "solution": whole, "model": "passed over" }),
            json!({ "statement": TWICE, "proof": "intros l.\n  exact I." }),
            script("idtac."),
            script("Admitted."),
            script("Abort. Theorem power_of_two_holds : True. exact I. Qed."),
            json!({ "statement": POWER, "proof": format!("idtac.\n{LOOP} reflexivity."), "timeout": 2 }),
        ])
        .await;
    let (accepted, rejected) = lines.split_at(3);
    assert_eq!(outcomes(accepted), ["accepted"; 3], "{accepted:#?}");
    assert_eq!(
        outcomes(rejected),
        ["compile_error", "compile_error", "forbidden_command", "wrong_statement", "time_limit"],
        "{rejected:#?}"
    );
    assert_eq!(lines[0]["label"], json!({ "proof": "reflexivity." }));
    assert!(lines[0]["seconds"].as_f64() > Some(0.0) && lines[0]["axioms"] == json!([]), "{}", lines[0]);
    assert_eq!(
        [&lines[3], &lines[4], &lines[7]].map(place),
        [json!(["proof", 2, 8]), json!(["proof", 1, 6]), json!(["proof", 2, 0])]
    );
    for (line, goal) in [(3, "l : list nat"), (4, "power_of_two"), (7, "power_of_two")] {
        assert!(
            lines[line]["diagnostics"][0]["goals"].as_str().is_some_and(|it| it.contains(goal)),
            "{}",
            lines[line]
        );
    }
    assert!(message(&lines[7]).ends_with(&format!("running: {LOOP}")), "{}", lines[7]);
}

async fn own_challenges_are_judged_in(image: &str) {
    let dev = Dev::without_a_catalog(&["--image", image]).await;
    let pair = "Require Import Classical.\nDefinition one := 1.\n\
                Theorem first : one = 1. Admitted.\nTheorem second (P : Prop) : P \\/ ~ P.\nProof.\nAdmitted.\n";
    let half = pair.replacen("Admitted.", "reflexivity. Qed.", 1);
    let solution = |solution: &str| json!({ "challenge": pair, "solution": solution });
    let lines = dev
        .attempt([
            at_sum(PROOF_OF_SUM),
            solution(&half.replace("Admitted.", "apply classic. Qed.")),
            json!({ "challenge": pair, "statement": "first", "proof": "reflexivity." }),
            solution(&half),
            json!({ "challenge": "Definition one := 2. Theorem t : one = 1. Admitted.",
                    "solution": "Definition one := 1. Theorem t : one = 1. reflexivity. Qed." }),
            at_sum("intros n.\nreflexivity."),
            json!({ "challenge": "Theorem t : unknown. Admitted.", "proof": "exact I." }),
        ])
        .await;
    assert_eq!(
        outcomes(&lines),
        ["accepted", "accepted", "accepted", "forbidden_axiom", "wrong_statement", "compile_error", "error"],
        "{lines:#?}"
    );
    assert!(lines[1]["axioms"][0].as_str().unwrap().ends_with(".classic"), "{}", lines[1]);
    assert_eq!(outcomes(lines[3]["results"].as_array().unwrap()), ["accepted", "forbidden_axiom"]);
    assert_eq!(place(&lines[5]), json!(["proof", 2, 0]));
    assert!(lines[5]["diagnostics"][0]["goals"].as_str().unwrap().contains("n + 0 = n"), "{}", lines[5]);
    assert!(message(&lines[6]).starts_with("the challenge does not compile"), "{}", lines[6]);
    assert_eq!(dev.get("/api/v1/statements").await.json()["items"], json!([]));
    assert_eq!([dev.get("/readyz").await.status, dev.get("/").await.status], [200; 2]);
    assert_eq!(dev.alarms().await, [""; 0]);
}

#[tokio::test]
async fn with_no_catalog_each_brings_its_own_challenge_to_rocq() {
    own_challenges_are_judged_in(IMAGE).await;
}

#[tokio::test]
async fn with_no_catalog_each_brings_its_own_challenge_to_coq() {
    own_challenges_are_judged_in(COQ_IMAGE).await;
}

#[tokio::test]
async fn a_warm_compiler_gives_the_goals_that_a_step_of_their_own_finds() {
    let wide = format!("assert (forall m, {} = m). intros m. exact I.", ["m"; 60].join(" + "));
    let proofs = [
        "exact I.",
        "induction n.\n- reflexivity.\n- simpl. exact I.",
        "destruct n; fail.",
        "induction n.",
        &wide,
    ];
    let mut said = Vec::new();
    for flags in [&[][..], &["--warm-memory", "0"]] {
        let lines = Dev::without_a_catalog(flags).await.attempt(proofs.map(at_sum)).await;
        assert!(lines.iter().all(|line| line["diagnostics"][0]["goals"].is_string()), "{lines:#?}");
        said.push(Value::from_iter(lines.iter().map(|line| line["diagnostics"].clone())));
    }
    assert_eq!(said[0], said[1]);
}

#[tokio::test]
async fn a_bad_attempt_fails_alone_and_says_why() {
    let dev = Dev::start(&[]).await;
    let bad = [
        (json!("a text"), "must be a JSON object"),
        (json!({ "proof": "auto." }), "neither a `statement` nor a `challenge`"),
        (json!({ "statement": POWER }), "neither a `proof` nor a `solution`"),
        (json!({ "statement": POWER, "proof": "a.", "solution": "b." }), "not both"),
        (json!({ "statement": POWER, "proof": 1 }), "malformed"),
        (json!({ "statement": "no/such/one", "proof": "a." }), "there is no statement no/such/one"),
        (json!({ "statement": "no\0id", "proof": "a." }), "project/harness/name"),
        (json!({ "statement": POWER, "proof": "a.", "timeout": "soon" }), "is not a time"),
        (json!({ "statement": POWER, "proof": "a.", "label": "x".repeat(1000) }), "at most 1000 bytes"),
        (json!({ "statement": POWER, "proof": " ".repeat(6 << 20) }), "5.0 MiB"),
        (json!({ "statement": POWER, "files": { "../Proof.v": "" } }), "Proof.v"),
        (json!({ "statement": POWER, "proof": "a.", "other": " ".repeat(16 << 20) }), "16.0 MiB"),
        (json!({ "challenge": "Goal True. Admitted. ".repeat(1001), "proof": "a." }), "at most 1000"),
        (json!({ "challenge": "Check nat.", "proof": "a." }), "no theorem"),
        (json!({ "challenge": SUM, "statement": "other", "proof": "a." }), "no open theorem other"),
        (
            json!({ "challenge": format!("{SUM} Lemma b : True. Admitted."), "proof": "a." }),
            "several open theorems",
        ),
    ];
    let others = [json!({ "label": "\0", "challenge": SUM, "proof": "fail \"\0\"." }), at_sum(PROOF_OF_SUM)];
    let lines = dev.attempt(bad.iter().map(|(attempt, _)| attempt.clone()).chain(others)).await;
    for (line, (_, cause)) in lines.iter().zip(&bad) {
        assert!(line["reason"] == "bad_submission" && message(line).contains(cause), "{cause}: {line}");
    }
    let [with_a_null, good] = &lines[bad.len()..] else { panic!() };
    assert!(with_a_null["verdict"] == "rejected" && with_a_null["label"] == "\0", "{with_a_null}");
    assert_eq!(good["verdict"], "accepted");
}

#[tokio::test]
async fn an_accepted_attempt_becomes_a_submission_with_no_step_run_again() {
    let (harnesses, project) =
        (repository("tests/controls/catalog"), Tree::default().with("Sums.v", SUM).folder());
    for (catalog, statement, proof) in
        [(&*harnesses, POWER, "reflexivity."), (project.path(), "top/Sums/sum", PROOF_OF_SUM)]
    {
        let dev = Dev::with_catalog(catalog, &[]).await;
        let (prover, stranger) = (dev.contributor("prover"), dev.contributor("stranger"));
        let attempts = [proof, "fail."].map(|proof| json!({ "statement": statement, "proof": proof }));
        let body = json!({ "timeout": "90s", "attempts": [attempts[0], attempts[1], at_sum(PROOF_OF_SUM)] });
        let mut batch = prover.start_batch(body).await;
        batch.rest().await;
        assert_eq!(dev.status_of(statement).await, "open");

        let route = |index| format!("{}/{index}/submit?wait=600", batch.path);
        stranger.post(&route(0)).await.assert_problem(404, "no batch");
        prover.post(&route(1)).await.assert_problem(409, "only an accepted attempt");
        prover.post(&route(2)).await.assert_problem(409, "its own challenge");
        prover.post(&route(3)).await.assert_problem(404, "no attempt");
        let submission = prover.post(&route(0)).await.json();
        assert_accepted(&submission);
        assert_eq!(prover.steps(&submission).await, [Value::Null; 0]);
        assert_eq!(dev.status_of(statement).await, "proved");
        assert_eq!(prover.post(&route(0)).await.json()["id"], submission["id"]);
    }
}

#[tokio::test]
async fn the_timeout_is_the_proofs_alone_and_holds_whatever_is_cached() {
    let dev = Dev::without_a_catalog(&[]).await;
    let pause = "try timeout 2 (do 2000000000 do 2000000000 idtac).";
    let slow_challenge = json!({ "challenge": format!("Goal True. {pause} exact I. Qed. {SUM}"),
                                 "solution": SUM.replace("Admitted.", &format!("{PROOF_OF_SUM} Qed.")), "timeout": 1.5 });
    let slow_proof =
        |timeout| json!({ "challenge": SUM, "proof": format!("{pause} {PROOF_OF_SUM}"), "timeout": timeout });
    let long_message = at_sum(&format!("fail \"{}\".", "x".repeat(100_000)));
    let lines = dev.attempt([slow_challenge, slow_proof(60), long_message]).await;
    assert_eq!(outcomes(&lines), ["accepted", "accepted", "compile_error"], "{lines:?}");
    assert!(message(&lines[2]).len() < 20_010);
    assert_eq!(outcomes(&dev.attempt([slow_proof(1)]).await), ["time_limit"]);
}

#[tokio::test]
async fn a_broken_harness_is_not_the_attempts_fault() {
    let catalog = controls_catalog().with("projects/numbers/facts/harness.yaml", "[").folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let lines = dev.attempt([json!({ "statement": POWER, "proof": "reflexivity." })]).await;
    assert!(
        lines[0]["verdict"] == "error" && message(&lines[0]).contains("harness is broken"),
        "{}",
        lines[0]
    );
}
