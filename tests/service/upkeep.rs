//! Verdicts that stay true: re-judging, sweeps, revoking, and other images.

use serde_json::{Value, json};

use crate::support::{Dev, Image, Tree, eventually, repository};
use crate::{POWER, assert_accepted, controls_catalog, path_of, power_of_two, verdicts};

const FALSE: &str = "numbers/facts/zero_is_one";

fn about_zero_and_one(file: &str, theorem: &str) -> Tree {
    let claim = if file == "Proof.v" { "proves" } else { "refutes" };
    Tree::default()
        .with(
            &format!("proofs/{FALSE}/{file}"),
            format!("Require Import Controls.numbers.facts.Statements.\n{theorem}\n"),
        )
        .with(&format!("proofs/{FALSE}/proof.yaml"), format!("{claim}: {FALSE}\n"))
}

/// Runs a sweep to its end, and returns its submissions.
async fn sweep(dev: &Dev) -> Vec<Value> {
    let mut swept = Vec::new();
    for id in dev.post("/api/v1/sweeps").await.json()["submissions"].as_array().unwrap() {
        swept.push(dev.finished(&path_of(&json!({ "id": id }))).await);
    }
    swept
}

#[tokio::test]
async fn a_verdict_stops_counting_with_its_basis_and_is_judged_again() {
    let catalog = controls_catalog().folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let first = dev.contributor("prover").check(&power_of_two("")).await;
    let mut tree = controls_catalog().appending("projects/lists/reverse/Statements.v", "\n");
    tree.write_into(catalog.path());
    dev.sync().await;
    assert_eq!(dev.statement(POWER).await["proof"], first["id"]);
    for changed in ["projects/numbers/facts/Statements.v", "theories/Lists.v"] {
        tree = tree.appending(changed, "\n");
        tree.write_into(catalog.path());
        dev.sync().await;
        assert_eq!(dev.status_of(POWER).await, "open", "{changed}");
        dev.wait_for_status(POWER, "proved").await;
    }
    let again = dev.get(&path_of(&json!({ "id": dev.statement(POWER).await["proof"] }))).await.json();
    assert_eq!([&again["account"], &again["purpose"]], ["prover", "upkeep"]);

    let revoke = format!("{}/revoke", path_of(&first));
    dev.contributor("prover")
        .post_json(&revoke, json!({ "reason": "mine" }))
        .await
        .assert_problem(403, "maintainer");
    dev.post_json(&revoke, json!({ "reason": " " })).await.assert_problem(400, "reason");
    let revoked = dev.post_json(&revoke, json!({ "reason": "plagiarised" })).await.json();
    assert_eq!(revoked["results"][0]["revoked"], "plagiarised (by admin)");
    assert_eq!(dev.status_of(POWER).await, "open");
    assert!(sweep(&dev).await.is_empty());

    let dressed_up = power_of_two("")
        .with(&format!("proofs/{POWER}/README.md"), "Mine")
        .with("proofs/numbers/facts/lib/Unused.v", "");
    let again = dev.contributor("another").check(&dressed_up).await;
    assert_eq!(again["results"][0]["revoked"], "plagiarised (by admin)");
    assert_eq!(dev.status_of(POWER).await, "open");
}

#[tokio::test]
async fn a_revocation_covers_the_proof_however_it_is_written_until_it_is_undone() {
    let dev = Dev::start(&[]).await;
    let (first, file) = (dev.check(&power_of_two("")).await, format!("proofs/{POWER}/Proof.v"));
    dev.post_json(&format!("{}/revoke", path_of(&first)), json!({ "reason": "copied" })).await.json();
    let through_a_lemma =
        power_of_two("Lemma mine : power_of_two. Proof. reflexivity. Qed. Definition unused := 1.");
    let respelt = [
        power_of_two(" "),
        power_of_two("(* Mine. *)").replacing(&file, "reflexivity", "idtac; reflexivity"),
        through_a_lemma.replacing(&file, "Proof. reflexivity. Qed.\n", "Proof. exact mine. Qed.\n"),
    ];
    for tree in respelt {
        assert_eq!(
            dev.contributor("another").check(&tree).await["results"][0]["revoked"],
            "copied (by admin)"
        );
        assert_eq!(dev.status_of(POWER).await, "open");
    }
    let another_proof = power_of_two("").replacing(&file, "reflexivity", "red; symmetry; reflexivity");
    let second = dev.check(&another_proof).await;
    assert_eq!(dev.statement(POWER).await["proof"], second["id"]);

    let restore = format!("{}/restore", path_of(&first));
    dev.contributor("another").post(&restore).await.assert_problem(403, "maintainer");
    assert_eq!(dev.post(&restore).await.json()["results"][0]["revoked"], Value::Null);
    assert_eq!(dev.statement(POWER).await["proof"], first["id"]);
    assert_eq!(dev.check(&power_of_two("  ")).await["results"][0]["revoked"], Value::Null);
}

#[tokio::test]
async fn a_sweep_that_cannot_compile_a_proof_raises_an_alarm_and_revokes_nothing() {
    let dev = Dev::start(&[]).await;
    let timed = power_of_two(
        "Goal True. timeout 1 (do 2000000000 do 2000000000 idtac). (* timeout-ok: a test *)\nAbort.",
    );
    assert_eq!(verdicts(&dev.check(&timed).await), ["rejected compile_error"]);
    let as_on_a_quiet_host =
        "UPDATE results SET verdict = 'accepted', reason = NULL, status = 'proved', content = proof;
        SELECT refresh_statuses(NULL)";
    sqlx::raw_sql(as_on_a_quiet_host).execute(&dev.database().await).await.unwrap();

    assert_eq!(verdicts(&sweep(&dev).await[0]), ["rejected compile_error"]);
    assert_eq!(dev.status_of(POWER).await, "proved");
    let alarms = dev.alarms().await;
    assert!(matches!(&alarms[..], [alarm] if alarm.starts_with("verdict_differs")), "{alarms:?}");
}

#[tokio::test]
async fn a_forged_cache_entry_is_caught_by_the_sweep() {
    let dev = Dev::start(&["--lint", "off"]).await;
    let cheat = about_zero_and_one("Proof.v", "Theorem zero_is_one_holds : zero_is_one. Admitted.");
    assert_accepted(&dev.check(&power_of_two("")).await);
    assert_eq!(verdicts(&dev.check(&cheat).await), ["rejected forbidden_axiom"]);
    let forge = "UPDATE steps SET outcome = (SELECT outcome FROM steps WHERE kind = 'judge' AND subject = $1)
                 WHERE kind = 'judge' AND subject = $2";
    sqlx::query(forge).bind(POWER).bind(FALSE).execute(&dev.database().await).await.unwrap();
    assert_accepted(&dev.check(&cheat).await);
    assert_eq!(dev.status_of(FALSE).await, "proved");

    let swept = sweep(&dev).await;
    assert!(
        swept.len() == 2 && swept.iter().all(|submission| submission["steps"]["cached"] == 0),
        "{swept:#?}"
    );
    let alarms = dev.alarms().await;
    assert!(
        matches!(&alarms[..], [output, verdict]
            if output.starts_with("output_differs") && output.contains(FALSE) && verdict.ends_with("rejected forbidden_axiom, so it is revoked")),
        "{alarms:#?}"
    );
    assert_eq!([dev.status_of(FALSE).await, dev.status_of(POWER).await], ["open", "proved"]);
    assert_eq!(verdicts(&dev.check(&cheat).await), ["rejected forbidden_axiom"]);
}

#[tokio::test]
async fn sweeps_come_by_themselves_and_the_cache_can_be_retired() {
    let dev = Dev::start(&["--sweep-interval", "2s"]).await;
    assert_accepted(&dev.check(&power_of_two("")).await);
    let database = dev.database().await;
    let swept = "SELECT verdict FROM results JOIN submissions ON id = submission WHERE purpose = 'sweep' AND state = 'done'";
    let verdict: String = eventually("a sweep ends", async || {
        sqlx::query_scalar(swept).fetch_optional(&database).await.unwrap()
    })
    .await;
    assert_eq!((verdict.as_str(), dev.alarms().await), ("accepted", vec![]));

    assert_eq!(dev.check(&power_of_two("")).await["steps"]["cached"], 3);
    dev.post("/api/v1/cache/retire").await.json();
    assert_eq!(dev.check(&power_of_two("")).await["steps"]["cached"], 0);
}

#[tokio::test]
async fn a_proof_and_a_refutation_of_one_statement_raise_an_alarm() {
    let catalog = controls_catalog()
        .with("theories/Unsound.v", "Axiom anything : False.\n")
        .appending("toolchain/allowed-axioms.txt", "Controls.Core.Unsound.anything\n")
        .and(about_zero_and_one(
            "Refutation.v",
            "Theorem zero_is_one_refuted : ~ zero_is_one. discriminate. Qed.",
        ))
        .folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    dev.wait_for_status(FALSE, "refuted").await;
    let proof = "Require Controls.Core.Unsound. Theorem zero_is_one_holds : zero_is_one. destruct Unsound.anything. Qed.";
    assert_accepted(&dev.check(&about_zero_and_one("Proof.v", proof)).await);
    assert_eq!(dev.status_of(FALSE).await, "refuted");
    let alarms = dev.alarms().await;
    assert!(alarms.len() == 1 && alarms[0].starts_with("contradiction"), "{alarms:?}");
    dev.public().get("/api/v1/alarms").await.assert_problem(401, "token");
    assert_eq!(dev.post("/api/v1/alarms/1/dismiss").await.status, 204);
    assert_accepted(&dev.check(&power_of_two("")).await);
    assert!(dev.alarms().await.is_empty());

    // The cause goes with the axiom, and comes back with it.
    let axioms = Tree::read(catalog.path());
    controls_catalog().write_into(catalog.path());
    dev.sync().await;
    axioms.write_into(catalog.path());
    dev.sync().await;
    assert_eq!(dev.alarms().await, alarms);
}

#[tokio::test]
async fn another_image_is_previewed_before_it_is_applied_or_must_confirm() {
    const SQUARE: &str = "numbers/facts/square_nonnegative";
    let image = Image::derived("leaner", "rm -r $(rocq compile -where)/user-contrib/Flocq");
    let needs_flocq =
        Tree::default().with(&format!("proofs/{SQUARE}/proof.yaml"), format!("proves: {SQUARE}")).with(
            &format!("proofs/{SQUARE}/Proof.v"),
            "Require Controls.numbers.facts.Statements.\nFrom Flocq Require Version.\n\
         Definition square_nonnegative_holds : Statements.square_nonnegative := BinInt.Z.square_nonneg.\n",
        );
    let dev = Dev::start(&["--extra-image", &image.0]).await;
    assert_accepted(&dev.check(&power_of_two("").and(needs_flocq.clone())).await);
    dev.post_json("/api/v1/previews", json!({ "image": "unheard-of" }))
        .await
        .assert_problem(404, "--extra-image");
    let started = dev.post_json("/api/v1/previews", json!({ "image": image.0 })).await.json();
    let path = format!("/api/v1/previews/{}", started["image"].as_str().unwrap());
    let preview = eventually("the preview ends", async || {
        Some(dev.get(&path).await.json()).filter(|preview| preview["pending"] == 0)
    })
    .await;
    let broken = &preview["broken"][0];
    assert!(
        preview["accepted"] == 1 && broken["statement"] == SQUARE && broken["diagnostics"][0]["line"] == 2,
        "{preview:#}"
    );
    assert_eq!(dev.status_of(SQUARE).await, "proved");
    dev.post(&format!("{path}/apply")).await.json();
    assert_eq!([dev.status_of(SQUARE).await, dev.status_of(POWER).await], ["open", "proved"]);

    let dev =
        Dev::in_folder(dev.stop(), &repository("tests/controls/catalog"), &["--confirm-image", &image.0])
            .await;
    let confirmed = dev.check(&power_of_two("").and(needs_flocq)).await;
    assert_eq!(verdicts(&confirmed), ["accepted", "rejected compile_error"]);
    assert!(
        confirmed["results"][1]["diagnostics"][0]["message"]
            .as_str()
            .unwrap()
            .starts_with("in the confirming image")
    );
    assert_eq!([dev.status_of(SQUARE).await, dev.status_of(POWER).await], ["open", "proved"]);
}
