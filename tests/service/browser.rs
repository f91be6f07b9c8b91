//! The dashboard, in a real browser.

use serde_json::json;

use crate::support::{Browser, Client, Dev};
use crate::{MARKUP, POWER, assert_accepted, hostile, power_of_two, talkative, verdicts};

/// Opens a page that needs a sign-in, and signs in.
async fn signed_in(client: &Client, page: &str) -> Browser {
    let browser = Browser::start(&client.url).await;
    browser.open(page).await;
    browser.enter("[name=token]", client.token.as_ref().unwrap()).await;
    browser.sees(".account", "Sign out").await;
    assert_eq!(browser.evaluate("[location.pathname, document.cookie]").await, json!([page, ""]));
    browser
}

fn page_of(submission: &str) -> &str {
    submission.strip_prefix("/api/v1").unwrap()
}

#[tokio::test]
async fn a_contributor_signs_in_searches_watches_a_verdict_come_and_cancels_a_run() {
    let dev = Dev::start(&["--slots", "1"]).await;
    let prover = dev.contributor("prover");
    let browser = signed_in(&prover, "/submissions").await;
    browser.click("nav [href='/statements']").await;
    browser.enter("[name=q]", "POWER").await;
    browser.sees("main", "1 statement\n").await;
    assert!(browser.evaluate("location.search").await.as_str().unwrap().contains("q=POWER"));
    browser.click("tbody a").await;
    browser.sees(".source", "Definition power_of_two").await;

    // This takes the only slot, so the next cannot end before it is being watched.
    let blocking = prover.enqueue(&talkative("still going")).await;
    browser.open(page_of(&blocking)).await;
    browser.sees("#log", "still going").await;
    browser.sees("#progress", "power_of_two/Proof.v").await;
    browser.open(page_of(&prover.enqueue(&power_of_two("Check 1 + 41.")).await)).await;
    browser.sees("#verdicts", "pending").await;
    browser.evaluate("window.wasNotReloaded = true").await;
    prover.post(&format!("{blocking}/cancel")).await.json();
    browser.sees("#verdicts", "accepted").await;
    browser.sees("#log", "1 + 41").await;
    assert_eq!(
        browser.evaluate("[wasNotReloaded, document.querySelectorAll('rect.critical').length]").await,
        json!([true, 2])
    );

    let doomed = prover.enqueue(&talkative("again")).await;
    browser.open(page_of(&doomed)).await;
    browser.click("[value=cancel]").await;
    browser.sees("#verdicts", "cancelled").await;
    assert_eq!(verdicts(&prover.finished(&doomed).await), ["cancelled"]);
    assert_eq!(browser.complaints().await, json!([]));

    browser.click("[value=sign-out]").await;
    browser.sees(".account", "Sign in").await;
    browser.sees("main", POWER).await;
}

#[tokio::test]
async fn an_error_shows_in_its_source_with_its_goals_and_all_of_it_stays_text() {
    let dev = Dev::start(&[]).await;
    let broken = dev.enqueue(&hostile()).await;
    let browser = signed_in(&dev, page_of(&broken)).await;
    assert!(browser.sees(".goals", "n : nat").await.ends_with("n = n"));
    assert!(browser.sees("[data-line='3'] mark", MARKUP).await.starts_with("fail"));
    for selector in [".message", "#log"] {
        browser.sees(selector, &format!("{MARKUP}\\u{{1b}}[2J")).await;
    }
    let images = "document.querySelectorAll('main img[src=x]').length";
    assert_eq!(browser.evaluate(images).await, 0);

    assert_accepted(&dev.check(&power_of_two("").with(&format!("proofs/{POWER}/{MARKUP}.md"), "")).await);
    browser.open(&format!("/statements/{POWER}")).await;
    browser.sees("main", &format!("{MARKUP}.md")).await;
    assert_eq!((browser.evaluate(images).await, browser.complaints().await), (json!(0), json!([])));
}

#[tokio::test]
async fn the_page_of_the_api_shows_its_routes_within_the_content_security_policy() {
    let dev = Dev::start(&[]).await;
    let browser = Browser::start(&dev.url).await;
    browser.open("/docs").await;
    browser.click("#operations-Submissions-submit button").await;
    browser.sees("#operations-Submissions-submit", "Idempotency-Key").await;
    assert_eq!(browser.complaints().await, json!([]));
}

#[tokio::test]
async fn a_batch_shows_its_scores_as_they_come_and_can_be_cancelled() {
    let dev = Dev::start(&["--slots", "2"]).await;
    let (prover, markup) = (dev.contributor("prover"), format!("fail \"{MARKUP}\"."));
    let proofs = ["reflexivity.", &markup, "Admitted.", "do 2000000000 do 2000000000 idtac."];
    let attempts = proofs.map(|proof| json!({ "label": MARKUP, "statement": POWER, "proof": proof }));
    let browser = signed_in(&prover, "/attempts").await;
    let batch = prover.start_batch(json!({ "attempts": attempts })).await;
    browser.click("tbody a").await;
    browser.sees("#progress", "3\nof 4 attempts ended").await;
    let scores = browser.sees("#scores", "1 of 3").await;
    assert!(
        [POWER, "compile error", "forbidden command", "up to"].iter().all(|part| scores.contains(part)),
        "{scores}"
    );
    browser.evaluate("window.confirm = () => true").await;
    browser.click("#controls button").await;
    browser.sees("#scores", "cancelled").await;
    assert_eq!(browser.complaints().await, json!([]));
    assert_eq!(
        [prover.get(page_of(&batch.path)).await.status, dev.get(page_of(&batch.path)).await.status],
        [200, 404]
    );
}
