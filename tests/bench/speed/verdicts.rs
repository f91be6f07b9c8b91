//! What it costs to write a verdict, as its harness fills with accepted ones.

use std::time::Duration;

use proofhouse_core::{Judgement, Purpose, Report};
use proofhouse_store::Conclusion;

use crate::support::Storage;
use crate::support::bare_queue::BareQueue;
use crate::{Target, median, timed, times_as_long};

const SAMPLE: usize = 100;

pub async fn measure() {
    let (queue, mut times) = (BareQueue::on(Storage::durable().await).await, Vec::new());
    for number in 0..10_000 + SAMPLE {
        times.push(accept(&queue, &number.to_string()).await);
    }
    let after = |count: usize| median(times[count..count + SAMPLE].into());
    for (count, words) in [(1_000, "1,000"), (10_000, "10,000")] {
        let measure =
            format!("writing a verdict after {words} accepted ones in its harness, to the first hundred");
        times_as_long(&measure, after(count), after(0), Target::AtMost(2.0));
    }
}

async fn accept(queue: &BareQueue, proof: &str) -> Duration {
    queue.submit_proof("prover", Purpose::Request, proof).await;
    let assignment = queue.take().await;
    let accepted =
        Judgement::Accepted { axioms: Vec::new(), universe_constraints: Vec::new(), library: Vec::new() };
    let conclusion = Conclusion {
        problem: Some(proofhouse_catalog::problem(&assignment.job).unwrap()),
        report: Report::of_all(1, accepted),
        ..Conclusion::default()
    };
    let (time, is_written) = timed(queue.database.conclude(&assignment, &conclusion)).await;
    assert!(is_written.unwrap());
    time
}
