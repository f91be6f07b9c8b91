//! The outbox, against a GitHub that limits, forgets and fails.

use axum::http::StatusCode;
use serde_json::json;

use super::{STATEMENTS, Scene, assert_run};
use crate::support::github::Mishap;
use crate::support::{Remote, Tree, eventually};
use crate::{controls_catalog, path_of, power_of_two};

#[tokio::test]
async fn a_plain_token_reports_commit_statuses() {
    let scene = Scene::start(&controls_catalog(), false, &[]).await;
    let good = scene.propose(1, &power_of_two("")).await;
    let status = scene.status(&good, "success").await;
    assert_eq!(
        (&status["context"], &status["description"]),
        (&json!("proofhouse"), &json!("1 proof accepted"))
    );
    assert_eq!(scene.github.records().statuses[0]["state"], "pending");
    scene.status(&scene.propose(1, &power_of_two("Broken.")).await, "failure").await;

    let held = scene
        .propose(1, &Tree::default().with(STATEMENTS, "").with(&format!("tools/{}", "∀".repeat(60)), ""))
        .await;
    let status = scene.status(&held, "failure").await;
    assert!(
        status["description"].as_str().unwrap().ends_with(&format!("{STATEMENTS} and 1 other path")),
        "{status}"
    );
    let id = scene.check_of(&status).await["id"].as_str().unwrap().to_owned();
    assert!(scene.dev.public().get(&format!("/checks/{id}")).await.text.contains("<code>tools/∀"));

    // GitHub's API names a head that its git does not have.
    let missing = "f".repeat(40);
    scene.github.records().pulls.get_mut(&1).unwrap()["head"]["sha"] = json!(missing);
    scene.announce(1, "synchronize").await;
    scene.status(&missing, "error").await;
}

#[tokio::test]
async fn rate_limits_expired_tokens_and_lost_answers_cost_no_report_and_repeat_none() {
    let scene = Scene::start(&controls_catalog(), true, &[]).await;
    let limits = [StatusCode::FORBIDDEN, StatusCode::TOO_MANY_REQUESTS].map(Mishap::Limited);
    scene.github.records().mishaps.extend(limits);
    assert_run(
        &scene.run(&scene.propose(1, &Tree::default().with("docs/a.md", "")).await, 1).await,
        "success",
        &[],
    );
    assert!(scene.github.records().mishaps.is_empty());

    scene.github.records().tokens.clear();
    scene.github.records().mishaps.extend([Mishap::AnswerLost; 2]);
    let head = scene.propose(1, &power_of_two("Broken.")).await;
    scene.run(&head, 1).await;
    let (database, unsettled) = (scene.dev.database().await, "SELECT FROM checks HAVING bool_and(settled)");
    eventually("the outbox is empty", async || {
        sqlx::query(unsettled).fetch_optional(&database).await.unwrap()
    })
    .await;
    let [run] = &scene.runs(&head)[..] else { panic!("{:#?}", scene.runs(&head)) };
    assert_eq!(run["annotations"].as_array().unwrap().len(), 1);
    assert_eq!(scene.github.records().tokens_issued, 2);
}

#[tokio::test]
async fn a_server_that_is_killed_between_verdict_and_report_reports_on_its_return() {
    let scene = Scene::start(&controls_catalog(), true, &[]).await;
    let head = scene.propose(1, &power_of_two("")).await;
    let run = eventually("the run begins", async || {
        let mut records = scene.github.records();
        records.refuses_writes = !records.runs.is_empty();
        records.runs.first().cloned()
    });
    let check = scene.check_of(&run.await).await;
    crate::assert_accepted(&scene.dev.finished(&path_of(&check["submissions"][0])).await);

    let Scene { mut dev, hosted } = scene;
    dev.process.crash();
    assert_eq!(hosted.runs(&head)[0]["status"], "in_progress");
    hosted.github.records().refuses_writes = false;
    let scene = hosted.serve(dev.data).await;
    assert_run(&scene.run(&head, 1).await, "success", &["Newly proved"]);
    scene.settle().await;
    assert_eq!(scene.runs(&head).len(), 1);
}

#[tokio::test]
async fn a_broken_base_branch_is_nobodys_pass_and_not_the_contributors_fault() {
    let scene = Scene::start(&controls_catalog(), true, &[]).await;
    scene.remote.amend(&Tree::default().with("release.yaml", "namespace: ["));
    let run = scene.run(&scene.propose(1, &power_of_two("")).await, 1).await;
    assert_run(&run, "cancelled", &["the base branch is broken"]);

    let mended = scene.push(2, Remote::BRANCH, &controls_catalog(), &[]);
    scene.announce(2, "opened").await;
    assert_run(&scene.run(&mended, 1).await, "action_required", &["release.yaml"]);
}
