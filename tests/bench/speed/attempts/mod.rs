//! Attempts a second, beside a pool of compilers that checks nothing.

mod samples;
mod stub;

use std::time::Duration;

use serde_json::{Value, json};

use crate::cost::{Cost, cpu_time_of};
use crate::support::{Cluster, Storage, Tree, in_the_image};
use crate::{Target, row};
use samples::{Sample, TRIES};

const COUNT: usize = 2_000;

fn cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

fn rate(count: usize, cost: Cost) -> (f64, String) {
    let (rate, each) = (count as f64 / cost.wall.as_secs_f64(), cost.cpu / count as u32);
    (rate, format!("{rate:.1}/s ({} CPU-ms each)", each.as_millis()))
}

fn times_as_many(measure: &str, ours: (f64, String), baseline: (f64, String), target: Target) {
    row(measure, &ours.1, &baseline.1, ours.0 / baseline.0, target);
}

pub async fn measure() {
    let all = |tries| Vec::from_iter((0..COUNT).map(|number| Sample::numbered(number, tries)));
    let (samples, mut plain) = (all(TRIES), Vec::new());
    // The pool takes far longer, so a part of its work comes before each of our runs, and one after.
    let mut parts = samples.chunks(COUNT / 4);
    let mut pool_takes_a_turn = async || plain.push(pool(parts.next().unwrap()).await);
    pool_takes_a_turn().await;
    let (one, central) = service(&samples, 1).await;
    pool_takes_a_turn().await;
    let (two, _) = service(&samples, 2).await;
    pool_takes_a_turn().await;
    let (unrelated, _) = service(&all(1), 1).await;
    pool_takes_a_turn().await;

    let plain = Cost { wall: plain.iter().map(|it| it.wall).sum(), cpu: plain.iter().map(|it| it.cpu).sum() };
    let of = |cost| rate(COUNT, cost);
    times_as_many("attempts a second, to a pool of `rocq compile`", of(one), of(plain), Target::AtLeast(8.0));
    times_as_many(
        "with two workers that each have half the cores, to one",
        of(two),
        of(one),
        Target::AtLeast(0.9),
    );
    times_as_many(
        "with a new challenge for each attempt, to the pool",
        of(unrelated),
        of(plain),
        Target::None,
    );
    let [part, whole] = [central, one.cpu].map(|time| format!("{:.1?}", time / COUNT as u32));
    let share = central.div_duration_f64(one.cpu);
    row(
        "the server's and the database's CPU time for an attempt, to the total",
        &part,
        &whole,
        share,
        Target::AtMost(0.2),
    );
    stub::measure().await;
}

async fn pool(samples: &[Sample]) -> Cost {
    let files =
        samples.iter().enumerate().map(|(number, sample)| (format!("F{number}.v"), sample.file().into()));
    let folder = Tree(files.collect()).folder();
    let script =
        format!("ls *.v | xargs -n 1 -P {} rocq compile -q -noglob >/dev/null 2>&1 || ls *.vo", cores());
    let (cost, compiled) = Cost::of(async { in_the_image(folder.path(), &script) }).await;
    for (number, sample) in samples.iter().enumerate() {
        assert_eq!(
            compiled.lines().any(|file| file == format!("F{number}.vo")),
            sample.is_right,
            "{}",
            sample.file()
        );
    }
    cost
}

/// On a new service, which has yet to load the imports. Also gives the CPU time of its server and its database.
async fn service(samples: &[Sample], workers: usize) -> (Cost, Duration) {
    let (cluster, mut running) = (Cluster::on(Storage::durable().await, Vec::new()).await, Vec::new());
    for number in 0..workers {
        running.push(cluster.worker_with_slots(&number.to_string(), (cores() / workers).max(1)).await);
    }
    let central = || cpu_time_of(cluster.server.id()) + cpu_time_of(cluster.storage.postmaster());
    let (before, attempts) = (central(), Vec::from_iter(samples.iter().map(Sample::attempt)));
    let (cost, lines) = Cost::of(cluster.client.attempt(attempts)).await;
    for (line, sample) in lines.iter().zip(samples) {
        let expected = if sample.is_right {
            json!(["accepted", Value::Null])
        } else {
            json!(["rejected", "compile_error"])
        };
        assert_eq!(json!([line["verdict"], line["reason"]]), expected, "{line}\n{}", sample.file());
    }
    (cost, central() - before)
}
