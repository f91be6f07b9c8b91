//! Changes to what verdicts rest on.

use proofhouse_core::pull_request::MERGE_QUEUES;
use serde_json::json;

use super::{STATEMENTS, Scene, assert_run};
use crate::support::github::MAINTAINER;
use crate::support::{Remote, Tree};
use crate::{controls_catalog, power_of_two};

const AXIOMS: &str = "toolchain/allowed-axioms.txt";

fn longer_axiom_list() -> Tree {
    Tree::default().with(
        AXIOMS,
        controls_catalog().text(AXIOMS) + "Controls.Proofs.numbers.facts.power_of_two.Proof.cheat\n",
    )
}

impl Scene {
    fn review_unannounced(&self, number: u64, login: &str, state: &str, head: &str) {
        let (id, before_now) =
            (rand::random::<u32>(), chrono::Utc::now() - chrono::TimeDelta::milliseconds(1));
        let review = json!({ "id": id, "user": { "login": login }, "state": state, "commit_id": head, "submitted_at": before_now });
        self.github.records().reviews.entry(number).or_default().push(review);
    }

    pub(super) async fn review(&self, number: u64, login: &str, state: &str, head: &str) {
        self.review_unannounced(number, login, state, head);
        self.deliver(
            "pull_request_review",
            json!({ "action": "submitted", "pull_request": { "number": number } }),
        )
        .await;
        self.settle().await;
    }
}

#[tokio::test]
async fn a_weaker_statement_or_a_longer_axiom_list_is_held_and_never_used() {
    let scene = Scene::start(&controls_catalog(), true, &["--lint", "off"]).await;
    let weaker = Tree::default().with(STATEMENTS, "Definition power_of_two := True.");
    let cheats = [
        (weaker, STATEMENTS, "reflexivity", "exact I", "compile_error"),
        (longer_axiom_list(), AXIOMS, "reflexivity", "destruct cheat", "forbidden_axiom"),
    ];
    for (change, path, honest, cheat, reason) in cheats {
        let alone = scene.propose(1, &change).await;
        assert_run(&scene.run(&alone, 1).await, "action_required", &[&format!("- `{path}`")]);
        let proof = power_of_two("Axiom cheat : False.").replacing(super::PROOF, honest, cheat);
        let together = scene.propose(1, &change.and(proof)).await;
        assert_run(&scene.run(&together, 1).await, "action_required", &[path, reason]);
        scene.review(1, MAINTAINER, "APPROVED", &together).await;
        assert_run(&scene.run(&together, 2).await, "failure", &[reason]);
    }
}

#[tokio::test]
async fn an_approval_is_a_maintainers_and_is_for_one_head() {
    let scene = Scene::start(&controls_catalog(), true, &[]).await;
    let docs = scene.propose(2, &Tree::default().with("docs/guide.md", "")).await;
    assert_eq!(scene.run(&docs, 1).await["output"]["title"], "No proof to check");

    let head = scene.propose(1, &longer_axiom_list()).await;
    scene.review(1, "passer-by", "APPROVED", &head).await;
    scene.review(1, MAINTAINER, "COMMENTED", &head).await;
    assert_run(&scene.run(&head, 1).await, "action_required", &[]);
    scene.review(1, MAINTAINER, "APPROVED", &head).await;
    assert_run(&scene.run(&head, 2).await, "success", &["Approved by `github:maintainer`", AXIOMS]);
    let mut copy = scene.github.records().pulls[&1].clone();
    copy["number"] = json!(3);
    scene.remote.git(&["update-ref", "refs/pull/3/head", &head]);
    scene.github.records().pulls.insert(3, copy);
    scene.announce(3, "opened").await;
    assert_run(&scene.run(&head, 3).await, "success", &[]);
    scene.review(1, MAINTAINER, "CHANGES_REQUESTED", &head).await;
    assert_run(&scene.run(&head, 4).await, "action_required", &[]);
    scene.review(1, MAINTAINER, "APPROVED", &head).await;

    let pushed = scene.push(1, &head, &Tree::default().with("docs/harmless.md", ""), &[]);
    scene.announce(1, "synchronize").await;
    let held = scene.run(&pushed, 1).await;
    assert_run(&held, "action_required", &[AXIOMS]);
    let approve = format!("/api/v1/checks/{}/approve", held["external_id"].as_str().unwrap());
    scene.dev.contributor("prover").post(&approve).await.assert_problem(403, "maintainer");
    assert_eq!(scene.dev.post(&approve).await.status, 202);
    assert_run(&scene.run(&pushed, 2).await, "success", &["Approved by `admin`"]);
}

#[tokio::test]
async fn an_approval_that_a_force_push_has_moved_covers_nothing() {
    let scene = Scene::start(&controls_catalog(), true, &[]).await;
    for (number, is_announced) in [(1, true), (2, false)] {
        let harmless = Tree::default().with("docs/guide.md", number.to_string());
        let seen = scene.propose(number, &harmless).await;
        scene.run(&seen, 1).await;
        match is_announced {
            true => scene.review(number, MAINTAINER, "APPROVED", &seen).await,
            false => scene.review_unannounced(number, MAINTAINER, "APPROVED", &seen),
        }

        let unseen = scene.push(number, Remote::BRANCH, &longer_axiom_list().and(harmless), &[]);
        let forced = json!({ "event": "head_ref_force_pushed", "created_at": chrono::Utc::now() });
        scene.github.records().events.insert(number, vec![forced]);
        scene.github.records().reviews.get_mut(&number).unwrap()[0]["commit_id"] = json!(unseen);
        scene.announce(number, "synchronize").await;
        assert_run(&scene.run(&unseen, 1).await, "action_required", &[AXIOMS]);

        scene.review(number, MAINTAINER, "APPROVED", &unseen).await;
        assert_run(&scene.run(&unseen, 2).await, "success", &["Approved by"]);
    }
}

#[tokio::test]
async fn an_edit_that_the_merge_carries_into_a_trusted_file_is_held() {
    let text = "Definition a := 0.\n".repeat(20);
    let scene = Scene::start(&controls_catalog().with("docs/Draft.v", &text), true, &[]).await;
    let head = scene.push(
        1,
        Remote::BRANCH,
        &Tree::default().with("docs/Draft.v", text.clone() + "Axiom no : False.\n"),
        &[],
    );
    scene.remote.commit(&controls_catalog().with("theories/Draft.v", &text));
    scene.announce(1, "opened").await;
    let held = async || scene.runs(&head).pop().filter(|run| run["conclusion"] == "action_required");
    assert_run(&crate::eventually("it is held", held).await, "action_required", &["theories/Draft.v"]);
}

#[tokio::test]
async fn a_merge_group_is_checked_at_its_own_head_and_is_as_approved_as_its_pull_requests() {
    let scene = Scene::start(&controls_catalog(), true, &[]).await;
    let head = scene.propose(1, &longer_axiom_list()).await;
    scene.run(&head, 1).await;
    let enqueue = async |parent: char, files: &Tree| {
        let reference = format!("{MERGE_QUEUES}/{}/pr-1-{}", Remote::BRANCH, parent.to_string().repeat(40));
        let group =
            json!({ "head_sha": scene.remote.propose(&reference, &head, files, &[]), "head_ref": reference });
        scene.deliver("merge_group", json!({ "action": "checks_requested", "merge_group": group })).await;
        (group["head_sha"].as_str().unwrap().to_owned(), group)
    };
    assert_run(&scene.run(&enqueue('a', &Tree::default()).await.0, 1).await, "action_required", &[AXIOMS]);
    scene.review(1, MAINTAINER, "APPROVED", &head).await;
    assert_run(&scene.run(&enqueue('b', &power_of_two("")).await.0, 1).await, "success", &["Newly proved"]);

    let (stuck, group) = enqueue('c', &crate::endless()).await;
    scene.running(&stuck).await;
    // The group ahead merges, which changes this one's plan and must not end its run.
    let first = scene.runs(&stuck).remove(0);
    scene.remote.merge(&head);
    scene.dev.sync().await;
    let taken_over =
        async || scene.runs(&stuck).pop().filter(|run| run["external_id"] != first["external_id"]);
    assert_eq!(crate::eventually("a new check reports", taken_over).await["id"], first["id"]);
    scene.deliver("merge_group", json!({ "action": "destroyed", "merge_group": group })).await;
    assert_run(&scene.run(&stuck, 1).await, "cancelled", &[]);
}
