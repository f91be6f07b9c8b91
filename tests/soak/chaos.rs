//! The short version of `make chaos`.

use std::time::Duration;

use crate::support::chaos::{self, Fault, Plan};

#[tokio::test(flavor = "multi_thread")]
async fn the_compose_stack_loses_nothing_to_one_fault_of_each_kind() {
    // Longer than a lease.
    let outages = Duration::from_secs(9)..Duration::from_secs(10);
    let report = chaos::run(Plan { seed: 0, rounds: 1, submissions_a_fault: 1, outages }).await;
    // A fault that did not bite would leave no such trace.
    let taken_over = [Fault::WorkerKilled, Fault::WorkerPaused, Fault::WorkerCutOff];
    assert!(report.takeovers.keys().eq(&taken_over) && report.rebuilt_files > 0, "{report:?}");
    assert!(report.killed_sandboxes > 0 && report.killed_warm_processes > 0, "{report:?}");
}
