//! `make chaos`: the whole fault campaign. See `docs/operations.md`.

#[path = "../support/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
mod support;

use std::time::Duration;

use support::chaos::{self, Plan};

const TAKEOVER: Duration = Duration::from_secs(15);

#[tokio::main]
async fn main() {
    let seed = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let seed = seed.map_or(1, |seed| seed.parse().expect("the seed is a number"));
    let outages = Duration::from_secs(1)..Duration::from_secs(32);
    let report = chaos::run(Plan { seed, rounds: 5, submissions_a_fault: 3, outages }).await;
    println!("| measure, with seed {seed} | figure |\n|---|---:|");
    println!("| faults | {} |", report.faults);
    println!("| submissions, each with one verdict, and the right one | {} |", report.submissions);
    println!("| files compiled | {} |", report.compiled_files);
    println!("| compiled again, all after their output was corrupted | {} |", report.rebuilt_files);
    println!("| sandboxes killed | {} |", report.killed_sandboxes);
    println!("| sandboxes whose warm processes were killed | {} |", report.killed_warm_processes);
    for (fault, times) in &report.takeovers {
        println!(
            "| `{fault:?}`: longest until its steps ran elsewhere | {:.1?} |",
            times.iter().max().unwrap()
        );
    }
    assert!(
        report.takeovers.values().flatten().all(|time| *time <= TAKEOVER),
        "a takeover took over {TAKEOVER:?}"
    );
}
