//! One `serve` and several `worker` processes.

use std::collections::HashSet;

use crate::support::{Cluster, containers};
use crate::{POWER, assert_accepted, power_of_two, running_step};

#[tokio::test]
async fn two_workers_share_a_submissions_files() {
    let cluster = Cluster::start(false).await;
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
    let cluster = Cluster::start(false).await;
    let tree = power_of_two("Require Slow.")
        .with(&format!("proofs/{POWER}/Slow.v"), "Goal True. do 3000 (do 1000 idtac). exact I. Qed.");
    let submission = cluster.client.enqueue(&tree).await;
    assert_eq!(cluster.client.get(&submission).await.json()["state"], "queued");

    let mut doomed = cluster.worker("doomed").await;
    running_step(&cluster.client, &submission).await;
    doomed.crash();
    let _heir = cluster.worker("heir").await;
    assert_accepted(&cluster.client.finished(&submission).await);

    let _restarted = cluster.worker("doomed").await;
    assert!(containers(&cluster.folder.path().join("doomed")).is_empty());
}
