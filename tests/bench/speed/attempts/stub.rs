//! Many more attempts than this machine could really compile, through the real server, queue and driver.

use std::time::Duration;

use futures::{StreamExt, stream};
use proofhouse_core::step::{Company, StepSpec};
use serde_json::json;

use super::{rate, times_as_many};
use crate::cost::Cost;
use crate::scale::{cluster, mebibytes, peak_mebibytes};
use crate::simulation::SimulatedWorker;
use crate::support::Client;
use crate::{Target, row};

const BATCH: usize = 10_000;
const FEW: usize = 2 * BATCH;
const MANY: usize = 20 * BATCH;
const SLOTS: usize = 8;

/// Two batches are under way at a time, as our clients have it.
async fn send(client: &Client, numbers: std::ops::Range<usize>) -> Cost {
    let batch = async |start| {
        let attempt = |number| json!({ "statement": "numbers/facts/power_of_two", "proof": format!("do {number} idtac.") });
        let mut lines = client
            .start_batch(json!({ "attempts": Vec::from_iter((start..start + BATCH).map(attempt)) }))
            .await;
        let (mut count, mut accepted) = (0, 0);
        while let Some(line) = lines.next().await {
            assert!(line["verdict"] == "accepted" || line["reason"] == "compile_error", "{line}");
            (count, accepted) = (count + 1, accepted + usize::from(line["verdict"] == "accepted"));
        }
        assert!(count == BATCH && (BATCH / 6..BATCH / 4).contains(&accepted), "{accepted} of {count}");
    };
    Cost::of(stream::iter(numbers.step_by(BATCH)).for_each_concurrent(2, batch)).await.0
}

pub async fn measure() {
    let (cluster, database, blobs) = cluster().await;
    let fails = |spec: &StepSpec| {
        spec.company == Company::SubmittedCode && !spec.key().0.bytes()[0].is_multiple_of(5)
    };
    let worker = SimulatedWorker::start(&database, blobs, SLOTS, |_| Duration::ZERO, fails).await;
    // The worker is in this process.
    let memory = || [peak_mebibytes(&cluster.server), mebibytes(std::process::id(), "VmRSS")];
    let (few, early) = (send(&cluster.client, 0..FEW).await, memory());
    let (rest, late) = (send(&cluster.client, FEW..MANY).await, memory());
    let many = Cost { wall: few.wall + rest.wall, cpu: few.cpu + rest.cpu };
    let measure = "200,000 attempts with a stub compiler, to the first 20,000: attempts a second";
    times_as_many(measure, rate(MANY, many), rate(FEW, few), Target::AtLeast(0.9));
    for (measure, (late, early)) in
        ["the server's peak memory", "the worker's memory"].into_iter().zip(late.into_iter().zip(early))
    {
        row(measure, &format!("{late} MiB"), &format!("{early} MiB"), late / early, Target::AtMost(1.1));
    }
    worker.stop().await;
}
