//! `make bench`: each measure beside a baseline taken in the same run. See `docs/performance.md`.

#[path = "../../support/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
mod support;

mod attempts;
mod catalog;
mod cost;
mod crowd;
mod kernel;
mod queue;
mod scale;
mod simulation;
mod verdicts;
mod workloads;

use std::time::{Duration, Instant};

const MEASURES: [&str; 15] = [
    "kernel", "small", "check", "stdpp", "flocq", "reflect", "wide", "fairness", "crowd", "queue", "slots",
    "graph", "verdicts", "catalog", "attempts",
];

enum Target {
    AtMost(f64),
    AtLeast(f64),
    None,
}

/// Prints one row of the table. `figure` is what the target is about: mostly a ratio.
fn row(measure: &str, ours: &str, baseline: &str, figure: f64, target: Target) {
    let (target, is_met) = match target {
        Target::AtMost(limit) => (format!("at most {limit}"), Some(figure <= limit)),
        Target::AtLeast(limit) => (format!("at least {limit}"), Some(figure >= limit)),
        Target::None => ("-".into(), None),
    };
    let outcome = is_met.map_or("-", |is_met| if is_met { "met" } else { "**missed**" });
    let decimals = if figure.fract() == 0.0 || figure >= 20.0 {
        0
    } else if figure < 0.1 {
        3
    } else {
        2
    };
    println!("| {measure} | {ours} | {baseline} | {figure:.decimals$} | {target} | {outcome} |");
}

/// A row whose figure is our time as a multiple of the baseline's.
fn times_as_long(measure: &str, ours: Duration, baseline: Duration, target: Target) {
    row(measure, &format!("{ours:.2?}"), &format!("{baseline:.2?}"), ours.div_duration_f64(baseline), target);
}

async fn timed<T>(work: impl Future<Output = T>) -> (Duration, T) {
    let started = Instant::now();
    let result = work.await;
    (started.elapsed(), result)
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

#[tokio::main]
async fn main() {
    let asked = Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    assert!(asked.iter().all(|name| MEASURES.contains(&name.as_str())), "the measures are {MEASURES:?}");
    println!("| measure | Proofhouse | baseline | figure | target | |\n|---|---:|---:|---:|---|---|");
    for measure in
        MEASURES.into_iter().filter(|name| asked.is_empty() || asked.iter().any(|asked| asked == name))
    {
        match measure {
            "kernel" => kernel::measure(),
            "attempts" => attempts::measure().await,
            "queue" => queue::measure().await,
            "verdicts" => verdicts::measure().await,
            "check" => workloads::second_check().await,
            "fairness" => workloads::fairness().await,
            "crowd" => crowd::measure().await,
            "slots" => scale::many_slots().await,
            "graph" => scale::cached_graph().await,
            "catalog" => catalog::measure().await,
            workload => workloads::measure(workload).await,
        }
    }
}
