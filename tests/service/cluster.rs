//! One `serve` and several `worker` processes.

use std::collections::HashSet;

use rustix::process::Signal;

use crate::support::{Cluster, Dev, containers, eventually, output_of, proofhouse, run};
use crate::{POWER, assert_accepted, endless, power_of_two, running_step};

#[tokio::test]
async fn two_workers_share_a_submissions_files() {
    let cluster = Cluster::start().await;
    let _workers = [cluster.worker("first").await, cluster.worker("second").await];
    let mut tree = power_of_two("From Controls.Proofs.numbers.facts.lib Require F0 F1 F2 F3 F4 F5.");
    for file in 0..6 {
        tree = tree.with(&format!("proofs/numbers/facts/lib/F{file}.v"), "From Stdlib Require Import Arith.");
    }
    let submission = cluster.client.check(&tree).await;
    assert_accepted(&submission);
    let steps = cluster.client.steps(&submission).await;
    let compilers: HashSet<_> =
        steps.iter().filter(|step| step["kind"] == "compile").map(|step| step["worker"].as_str()).collect();
    assert_eq!(compilers.len(), 2);
    assert_eq!(cluster.client.status_of(POWER).await, "proved");
}

#[tokio::test]
async fn another_worker_finishes_what_a_dead_one_began() {
    let cluster = Cluster::start().await;
    let tree = power_of_two("Require Slow.")
        .with(&format!("proofs/{POWER}/Slow.v"), "Goal True. do 3000 (do 1000 idtac). exact I. Qed.");
    let submission = cluster.client.enqueue(&tree).await;
    assert_eq!(cluster.client.get(&submission).await.json()["state"], "queued");

    let mut doomed = cluster.worker("doomed").await;
    running_step(&cluster.client, &submission).await;
    doomed.crash();
    let _heir = cluster.worker("heir").await;
    assert_accepted(&cluster.client.finished(&submission).await);

    let of_the_doomed = || containers(&cluster.storage.folder.path().join("doomed"));
    let left = of_the_doomed();
    let _restarted = cluster.worker("doomed").await;
    assert!(!left.is_empty() && of_the_doomed().iter().all(|container| !left.contains(container)));
}

#[tokio::test]
async fn on_sigterm_a_worker_finishes_its_step_and_takes_no_other() {
    let cluster = Cluster::start().await;
    let mut leaving = cluster.worker("leaving").await;
    let tree = power_of_two("Require Slow.")
        .with(&format!("proofs/{POWER}/Slow.v"), "Goal True. do 9000 (do 1000 idtac). exact I. Qed.");
    let submission = cluster.client.enqueue(&tree).await;
    let step = running_step(&cluster.client, &submission).await;
    assert!(leaving.terminate().success());
    let waiting = cluster.client.get(&submission).await.json();
    let steps = cluster.client.steps(&waiting).await;
    assert!(waiting["state"] == "queued" && steps.len() == 1, "{waiting} {steps:?}");
    assert_eq!((&steps[0]["state"], &steps[0]["started_at"]), (&"succeeded".into(), &step["started_at"]));

    let mut impatient = cluster.worker("impatient").await;
    assert_accepted(&cluster.client.finished(&submission).await);
    let endless = cluster.client.enqueue(&endless()).await;
    running_step(&cluster.client, &endless).await;
    impatient.signal(Signal::TERM);
    eventually("it drains", async || impatient.log().contains("draining").then_some(())).await;
    assert!(impatient.terminate().success());
    assert!(containers(&cluster.storage.folder.path().join("impatient")).is_empty());
}

#[tokio::test]
async fn steps_run_in_the_runtime_that_is_named_and_an_unknown_one_is_refused() {
    let dev = Dev::start(&["--runtime", "io.containerd.runc.v2"]).await;
    running_step(&dev, &dev.enqueue(&endless()).await).await;
    let container = eventually("its container exists", async || containers(dev.data.path()).pop()).await;
    let runtime = output_of("docker", &["inspect", "--format", "{{.HostConfig.Runtime}}", &container]);
    assert_eq!(runtime.trim(), "io.containerd.runc.v2");

    let (status, output) =
        run(&mut proofhouse(&["worker", "--database-url=", "--blobs=", "--runtime", "none-such"]));
    assert!(status == 2 && output.contains("no runtime none-such; it has"), "{output}");
}
