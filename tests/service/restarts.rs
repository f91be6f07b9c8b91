//! `proofhouse dev` across stops, crashes and changes to the catalog.

use tempfile::TempDir;

use crate::support::{Dev, containers, eventually, repository};
use crate::{POWER, assert_accepted, endless, power_of_two, running_step, verdicts};

#[tokio::test]
async fn a_stop_ends_everything_and_a_restart_has_lost_nothing() {
    let dev = Dev::alone(TempDir::new().unwrap(), &repository("tests/controls/catalog"), &[]).await;
    let proved = dev.enqueue(&power_of_two("")).await;
    assert_accepted(&dev.finished(&proved).await);
    let unfinished = dev.enqueue(&endless()).await;
    running_step(&dev, &unfinished).await;
    let token = std::fs::read(dev.data.path().join("admin-token")).unwrap();
    let pid_file = std::fs::read_to_string(dev.data.path().join("postgres/postmaster.pid")).unwrap();
    assert_eq!(pid_file.lines().nth(5), Some(""), "Postgres has no TCP address");

    let data = dev.stop();
    assert!(containers(data.path()).is_empty());
    assert!(!data.path().join("postgres/postmaster.pid").exists());

    let dev = Dev::alone(data, &repository("tests/controls/catalog"), &[]).await;
    assert_eq!(std::fs::read(dev.data.path().join("admin-token")).unwrap(), token);
    assert_accepted(&dev.get(&proved).await.json());
    assert_eq!(dev.status_of(POWER).await, "proved");
    running_step(&dev, &unfinished).await;
}

#[tokio::test]
async fn the_start_after_a_crash_clears_up_and_finishes_the_work() {
    let mut dev = Dev::alone(
        TempDir::new().unwrap(),
        &repository("tests/controls/catalog"),
        &["--step-timeout", "12s"],
    )
    .await;
    let submission = dev.enqueue(&endless()).await;
    running_step(&dev, &submission).await;
    let left = eventually("its container exists", async || containers(dev.data.path()).pop()).await;
    dev.process.crash();

    let dev = Dev::alone(dev.data, &repository("tests/controls/catalog"), &[]).await;
    assert!(!containers(dev.data.path()).contains(&left));
    assert_eq!(verdicts(&dev.finished(&submission).await), ["rejected time_limit"]);
}

#[tokio::test]
async fn an_older_release_cannot_put_its_rules_back() {
    let dev = Dev::start(&[]).await;
    let database = dev.database().await;
    let as_an_older_release_starts = [
        "UPDATE chosen_toolchains SET rules = sha256('older'), rank = rank - 1",
        "UPDATE chosen_toolchains SET rules = sha256('other')",
        "UPDATE service SET catalog = catalog - 'format'",
    ];
    for statement in as_an_older_release_starts {
        let refusal = sqlx::query(statement).execute(&database).await.expect_err(statement);
        assert!(refusal.to_string().contains("has to be upgraded"), "{refusal}");
    }
}
