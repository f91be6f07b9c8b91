//! The queue's own cost, beside the least that Postgres could do.

use std::time::{Duration, Instant};

use futures::future::join_all;
use proofhouse_core::Files;
use proofhouse_core::step::{Ending, Outcome};
use proofhouse_store::Blobs;
use sqlx::postgres::PgListener;
use sqlx::{Connection, PgConnection};
use tokio::sync::mpsc;

use crate::simulation::SimulatedWorker;
use crate::support::bare_queue::BareQueue;
use crate::support::text;
use crate::{Target, median, row, timed, times_as_long};

const WAKE_UPS: usize = 100;
/// Long enough for the worker to be idle again.
const REST: Duration = Duration::from_millis(50);
const STEPS: usize = 20_000;
const CLIENTS: usize = 4;

const BARE_TABLE: &str = "DROP TABLE IF EXISTS bare;
    CREATE TABLE bare (id bigint PRIMARY KEY, state text NOT NULL DEFAULT 'queued');
    CREATE INDEX ON bare (id) WHERE state = 'queued'";
const BARE_CLAIM_AND_FINISH: &str = "UPDATE bare SET state = 'running' WHERE id = \
    (SELECT id FROM bare WHERE state = 'queued' ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id \\gset
    UPDATE bare SET state = 'done' WHERE id = :id;\n";

/// Our queue does not wait for the disk, so each baseline is taken both ways.
const COMMITS: [(&str, &str); 2] = [("on", "Postgres's defaults"), ("off", "`synchronous_commit=off`")];

pub async fn measure() {
    let queue = BareQueue::on(crate::support::Storage::durable().await).await;
    let ours = throughput(&queue).await;
    for (setting, words) in COMMITS {
        let bare = pgbench(&queue, setting).await;
        let measure = format!("claim and finish of empty steps, to `pgbench` with {words}");
        row(&measure, &format!("{ours:.0}/s"), &format!("{bare:.0}/s"), ours / bare, Target::AtLeast(0.5));
    }
    let queue = BareQueue::on(crate::support::Storage::durable().await).await;
    let ours = wake_up(&queue).await;
    for (setting, words) in COMMITS {
        let measure = format!("ready to claimed, to a bare notify and update with {words}");
        times_as_long(&measure, ours, bare_wake_up(&queue, setting).await, Target::AtMost(5.0));
    }
}

async fn throughput(queue: &BareQueue) -> f64 {
    let submission = queue.submission("prover").await;
    for steps in Vec::from_iter((0..STEPS).map(BareQueue::step)).chunks(1000) {
        queue.enqueue(&submission, steps).await;
    }
    let outcome = Outcome::from(Ending::Succeeded { outputs: Files::new() });
    let client = async || {
        while let Some(step) = queue.claim().await {
            assert!(queue.database.queue.finish_step(&step, &outcome).await.unwrap());
        }
    };
    STEPS as f64 / timed(join_all((0..CLIENTS).map(|_| client()))).await.0.as_secs_f64()
}

async fn pgbench(queue: &BareQueue, synchronous_commit: &str) -> f64 {
    let mut connection = PgConnection::connect(&queue.storage.url).await.unwrap();
    sqlx::raw_sql(BARE_TABLE).execute(&mut connection).await.unwrap();
    sqlx::query("INSERT INTO bare SELECT generate_series(1, $1)")
        .bind(STEPS as i64)
        .execute(&mut connection)
        .await
        .unwrap();
    sqlx::raw_sql("ANALYZE bare").execute(&mut connection).await.unwrap();
    let script = queue.storage.folder.path().join("claim.sql");
    std::fs::write(&script, BARE_CLAIM_AND_FINISH).unwrap();
    let output = std::process::Command::new("pgbench")
        .args(["--no-vacuum", "--protocol=prepared", "--file", text(&script), &format!("--client={CLIENTS}")])
        .args([&format!("--transactions={}", STEPS / CLIENTS), &queue.storage.url])
        .env("PGOPTIONS", format!("-c synchronous_commit={synchronous_commit}"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report = String::from_utf8(output.stdout).unwrap();
    report.split_once("tps = ").unwrap().1.split(' ').next().unwrap().parse().unwrap()
}

/// From just before a step is queued until a real, idle worker begins to run it.
async fn wake_up(queue: &BareQueue) -> Duration {
    let submission = queue.submission("prover").await;
    let (began, mut beginnings) = mpsc::unbounded_channel();
    let blobs = Blobs::in_folder(&queue.storage.folder.path().join("blobs")).unwrap();
    let note_the_time = move |_: &_| began.send(Instant::now()).map(|()| Duration::ZERO).unwrap();
    let worker = SimulatedWorker::start(&queue.database, blobs, 2, note_the_time, |_| false).await;
    let mut times = Vec::new();
    for step in (0..WAKE_UPS).map(BareQueue::step) {
        tokio::time::sleep(REST).await;
        let ready = Instant::now();
        queue.enqueue(&submission, &[step]).await;
        times.push(beginnings.recv().await.unwrap() - ready);
    }
    worker.stop().await;
    median(times)
}

async fn bare_wake_up(queue: &BareQueue, synchronous_commit: &str) -> Duration {
    let url = format!("{}&options=-c%20synchronous_commit%3D{synchronous_commit}", queue.storage.url);
    let (mut sender, mut listener) =
        (PgConnection::connect(&url).await.unwrap(), PgListener::connect(&url).await.unwrap());
    sqlx::raw_sql(BARE_TABLE).execute(&mut sender).await.unwrap();
    sqlx::raw_sql("INSERT INTO bare VALUES (1)").execute(&mut sender).await.unwrap();
    listener.listen("bare").await.unwrap();
    let mut times = Vec::new();
    for _ in 0..WAKE_UPS {
        tokio::time::sleep(REST).await;
        let round_trip = async {
            sqlx::query("NOTIFY bare").execute(&mut sender).await.unwrap();
            listener.recv().await.unwrap();
            sqlx::query("UPDATE bare SET state = 'running' WHERE id = 1")
                .execute(&mut listener)
                .await
                .unwrap();
        };
        times.push(timed(round_trip).await.0);
    }
    median(times)
}
