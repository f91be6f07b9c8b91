//! The webhook, and events that come twice, late or never.

use reqwest::Method;
use serde_json::json;

use super::{Hosted, Scene, assert_run};
use crate::support::github::{REPOSITORY, SECRET, signature};
use crate::support::{Dev, Remote, Reply, Tree, proofhouse, run};
use crate::{controls_catalog, power_of_two};

async fn post(dev: &Dev, event: &str, body: &str, signed: Option<&str>) -> Reply {
    let request = dev.public().request(Method::POST, "/webhooks/github").header("x-github-event", event);
    let sign = |request: reqwest::RequestBuilder, text: &str| {
        request.header("x-hub-signature-256", signature(text.as_bytes()))
    };
    Reply::to(signed.into_iter().fold(request, sign).body(body.to_owned())).await
}

#[tokio::test]
async fn only_signed_deliveries_are_read_and_only_ours_are_acted_on() {
    let scene = Scene::start(&controls_catalog(), false, &[]).await;
    let push = |name: &str, size| {
        json!({ "ref": "refs/heads/a", "repository": { "full_name": name }, "filler": "x".repeat(size) })
            .to_string()
    };
    let ours = push(REPOSITORY, 0);
    let cases = [
        ("push", ours.clone(), 202),
        ("push", serde_urlencoded::to_string([("payload", &ours)]).unwrap(), 202),
        ("push", push(REPOSITORY, 24_900_000), 202),
        ("push", push("another/repository", 0), 200),
        ("a_new_event", ours.clone(), 200),
        ("ping", "{}".into(), 200),
        ("pull_request", ours.clone(), 200),
        ("push", "{".into(), 400),
    ];
    for (event, body, status) in cases {
        assert_eq!(post(&scene.dev, event, &body, Some(&body)).await.status, status, "{event} {body:.80}");
        post(&scene.dev, event, &body, None).await.assert_problem(401, "Signature");
        post(&scene.dev, event, &body, Some("another body")).await.assert_problem(401, "Signature");
    }
    let with_no_secret = Dev::start(&["--github-webhook-secret", ""]).await;
    post(&with_no_secret, "push", &ours, Some(&ours)).await.assert_problem(404, "--github-webhook-secret");
}

#[test]
fn flags_that_cannot_work_are_refused_at_the_start() {
    let cases: [(&[&str], &str); 4] = [
        (&["--github-repo=a/b"], "needs --github-token"),
        (&["--github-repo=https://github.com/a/b", "--github-token=t"], "OWNER/NAME"),
        (&["--github-repo=a/b", "--github-app-id=1", "--github-app-key=/dev/null"], "not an RSA private key"),
        (&["--public-url=example.org"], "https://"),
    ];
    for (flags, cause) in cases {
        let (status, output) =
            run(proofhouse(&["dev", "--catalog=none", "--github-webhook-secret", SECRET]).args(flags));
        assert!(status == 2 && output.contains(cause), "{output}");
    }
}

#[tokio::test]
async fn a_duplicate_or_late_delivery_changes_nothing_and_a_rerun_checks_again() {
    let scene = Scene::start(&controls_catalog(), true, &[]).await;
    scene.push(1, Remote::BRANCH, &power_of_two("Broken."), &[]);
    let late = json!({ "action": "opened", "pull_request": scene.github.records().pulls[&1] });
    let head = scene.propose(1, &power_of_two("")).await;
    let first = scene.run(&head, 1).await;
    assert_run(&first, "success", &[]);

    let rerun = json!({ "action": "rerequested", "check_run": { "head_sha": head, "pull_requests": [] } });
    scene.deliver_as("rerun", "check_run", rerun.clone()).await;
    assert_run(&scene.run(&head, 2).await, "success", &["3 of 3 steps from the cache"]);
    let before = scene.github.records().runs.clone();
    scene.deliver_as("rerun", "check_run", rerun).await;
    scene.deliver("pull_request", late).await;
    scene
        .deliver(
            "pull_request",
            json!({ "action": "closed", "pull_request": { "number": 1, "state": "closed" } }),
        )
        .await;
    scene.settle().await;
    assert_eq!(scene.check_of(before.last().unwrap()).await["state"], "passed");
    assert_eq!(scene.github.records().runs, before);
}

#[tokio::test]
async fn what_happened_during_downtime_is_caught_up_with() {
    let hosted = Hosted::new(&controls_catalog(), true, &[]).await;
    let docs = |name| Tree::default().with(&format!("docs/{name}.md"), "");
    let elsewhere = hosted.push(3, Remote::BRANCH, &docs("elsewhere"), &[]);
    hosted.github.records().pulls.get_mut(&3).unwrap()["base"]["ref"] = json!("another");
    let stuck = hosted.push(1, Remote::BRANCH, &crate::endless(), &[]);
    let scene = hosted.serve(tempfile::TempDir::new().unwrap()).await;
    scene.announce(3, "opened").await;
    scene.running(&stuck).await;

    let Scene { dev, hosted } = scene;
    let data = dev.stop();
    hosted.github.records().pulls.get_mut(&1).unwrap()["state"] = json!("closed");
    let opened = hosted.push(2, Remote::BRANCH, &docs("opened"), &[]);
    let scene = hosted.serve(data).await;
    assert_run(&scene.run(&opened, 1).await, "success", &[]);
    assert_run(&scene.run(&stuck, 1).await, "cancelled", &[]);
    assert!(scene.runs(&elsewhere).is_empty());
}
