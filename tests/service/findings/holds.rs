//! Which proofs a finding holds back, and what ends that.

use serde_json::json;

use super::{catalog, proof, refutation};
use crate::support::{Dev, Tree, proofhouse, run, text};
use crate::{assert_accepted, example, examples_catalog, path_of};

#[tokio::test]
async fn new_uploads_wait_for_the_harness_or_with_no_contact_wanted_for_the_project() {
    let projects = [("told", "primary_contact: a@example.org"), ("secret", "primary_contact: n/a")];
    let catalog = catalog(&projects).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    assert_accepted(&dev.check(&proof("told/a/right")).await);
    let mixed = dev
        .check(&refutation("told").and(proof("told/a/also_right")).with("proofs/told/a/fix.patch", ""))
        .await;
    assert_accepted(&mixed);
    for tree in
        [refutation("secret"), proof("secret/a/right"), proof("secret/b/right"), proof("told/b/right")]
    {
        assert_accepted(&dev.check(&tree).await);
    }
    dev.wait_for_status("told/b/right", "proved").await;
    let held = ["told/a/also_right", "secret/a/right", "secret/b/right"];
    for id in held {
        assert_eq!(dev.status_of(id).await, "open", "{id}");
    }
    assert_eq!(dev.public().get(&format!("{}/sources", path_of(&mixed))).await.status, 404);
    let command = |words: &[&str]| {
        run(proofhouse(words).args(["--server", &dev.url, "--token", dev.token.as_ref().unwrap()]))
    };
    let out = Tree::default().folder();
    let export = ["export", mixed["id"].as_str().unwrap(), "--out", text(out.path()), "--held"];
    let (status, output) = command(&export[..4]);
    assert!(status == 2 && output.contains("held back") && Tree::read(out.path()).0.is_empty(), "{output}");
    let (status, output) = command(&export);
    assert_eq!(status, 0, "{output}");
    assert!(Tree::read(out.path()).0.keys().all(|path| path.starts_with("proofs/told/a/also_right/")));

    // What was public comes back when it is judged again, and a committed proof is not held.
    let statements = "projects/told/a/Statements.v";
    super::catalog(&projects)
        .appending(statements, " Definition more := 0.")
        .and(proof("secret/a/also_right"))
        .write_into(catalog.path());
    dev.sync().await;
    for id in ["told/a/right", "secret/a/also_right"] {
        dev.wait_for_status(id, "proved").await;
    }
    assert_eq!(dev.status_of("told/a/also_right").await, "open");

    let [secret, told] = &dev.findings().await[..] else { panic!("there are not two findings") };
    assert!(dev.get("/findings").await.text.contains("No SMTP server is set"));
    assert_eq!([&secret["delivery"]["state"], &told["delivery"]["state"]], ["no_contact", "waiting"]);
    assert!(
        command(&["findings", "list", "--state", "private"])
            .1
            .contains("secret/a/wrong\tprivate\tno_contact")
    );
    assert_eq!(command(&["findings", "publish", told["id"].as_str().unwrap()]).0, 0);
    dev.wait_for_status("told/a/wrong", "refuted").await;
    dev.wait_for_status("told/a/also_right", "proved").await;
    let page = dev.get(&format!("/findings/{}", told["id"].as_str().unwrap())).await.text;
    assert!(page.contains("sent finding") && page.contains("published finding"), "{page}");
    assert_eq!(dev.status_of("secret/b/right").await, "open");

    let submission = path_of(&json!({ "id": secret["submission"] }));
    dev.post_json(&format!("{submission}/revoke"), json!({ "reason": "a test" })).await.json();
    assert_eq!(
        [dev.status_of("secret/b/right").await, dev.status_of("secret/a/wrong").await],
        ["proved", "open"]
    );
    dev.publish(secret).await.assert_problem(409, "revoked");
}

#[tokio::test]
async fn committing_a_finding_ends_its_hold() {
    let catalog = catalog(&[("p", "primary_contact: n/a")]).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    for tree in [refutation("p"), proof("p/b/right")] {
        assert_accepted(&dev.check(&tree).await);
    }
    assert_eq!(dev.status_of("p/b/right").await, "open");
    refutation("p").write_into(catalog.path());
    dev.sync().await;
    assert_eq!(dev.status_of("p/b/right").await, "proved");
    std::fs::remove_dir_all(catalog.path().join("proofs")).unwrap();
    dev.sync().await;
    assert_eq!(dev.findings().await[0]["state"], "committed");
}

#[tokio::test]
async fn what_the_catalog_has_is_no_finding_but_another_input_is() {
    let catalog = examples_catalog().and(example("counterexample")).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    assert_accepted(&dev.check(&example("counterexample")).await);
    assert_eq!(dev.findings().await.len(), 0);
    assert_accepted(
        &dev.check(
            &example("counterexample").with(&format!("{}/input.bin", super::TRAP_FOLDER), "1".repeat(40)),
        )
        .await,
    );
    assert_eq!(dev.findings().await.len(), 1);
}

#[tokio::test]
async fn publishing_shows_only_the_upload_that_the_maintainer_saw() {
    let catalog = catalog(&[("p", "")]).folder();
    let dev = Dev::with_catalog(catalog.path(), &[]).await;
    let first = dev.check(&refutation("p").with("proofs/p/a/wrong/notes.md", "seen")).await;
    let finding = dev.findings().await.remove(0);
    let shown = dev.get(&format!("/api/v1/findings/{}", finding["id"].as_str().unwrap())).await.json();

    let unseen =
        refutation("p").with("proofs/p/a/wrong/fix.patch", "").with("proofs/p/a/wrong/notes.md", "unseen");
    let later = dev.contributor("other").check(&unseen).await;
    dev.publish(&finding).await.json();
    assert_eq!(dev.statement("p/a/wrong").await["proof"], first["id"]);
    assert_eq!(dev.public().get(&format!("{}/sources", path_of(&later))).await.status, 404);
    assert_eq!(
        dev.public().get(&format!("{}/sources", path_of(&first))).await.json()["files"],
        shown["publishes"]
    );
}
