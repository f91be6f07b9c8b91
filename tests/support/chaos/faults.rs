//! Each fault, from its start until it is mended.

use std::process::Command;
use std::time::{Duration, Instant};

use rand::Rng;
use rand::seq::IndexedRandom;
use tokio::time::sleep;

use super::Campaign;
use super::proofs::{POISON, Proof, SHARED};
use super::stack::{SECRET, docker};
use crate::support::{Dev, eventually, repository, run};

/// Fails if it finds none. Their forks are spared.
const KILL_WARM_PROCESSES: &str =
    r#"kill -9 $(grep -l '^[0-9]* (warm) . 1 ' /proc/[0-9]*/stat | cut -d / -f 3)"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    WorkerKilled,
    WorkerPaused,
    WorkerCutOff,
    WorkerReplaced,
    ServerKilled,
    DevKilled,
    PostgresRestarted,
    RedisLost,
    StorageAway,
    BlobCorrupt,
    DiskFull,
    PoisonStep,
    SandboxesKilled,
    WarmProcessesKilled,
}

impl Fault {
    pub const ALL: [Self; 14] = [
        Self::WorkerKilled,
        Self::WorkerPaused,
        Self::WorkerCutOff,
        Self::WorkerReplaced,
        Self::ServerKilled,
        Self::DevKilled,
        Self::PostgresRestarted,
        Self::RedisLost,
        Self::StorageAway,
        Self::BlobCorrupt,
        Self::DiskFull,
        Self::PoisonStep,
        Self::SandboxesKilled,
        Self::WarmProcessesKilled,
    ];
}

impl Campaign {
    /// `worker` is the container of one that is in the middle of a step.
    pub(super) async fn inject(&mut self, fault: Fault, worker: &str) {
        let outage = self.random.random_range(self.plan.outages.clone());
        let network = self.stack.network();
        match fault {
            Fault::WorkerKilled => self.lose(fault, worker, &["kill"], &["start"], Duration::ZERO).await,
            Fault::WorkerPaused => self.lose(fault, worker, &["pause"], &["unpause"], outage).await,
            Fault::WorkerCutOff => {
                self.lose(
                    fault,
                    worker,
                    &["network", "disconnect", &network],
                    &["network", "connect", &network],
                    outage,
                )
                .await
            }
            Fault::WorkerReplaced => interrupt(worker, "stop", Duration::ZERO).await,
            Fault::ServerKilled => {
                let server = self.stack.all("server").choose(&mut self.random).unwrap().clone();
                interrupt(&server, "kill", outage / 4).await
            }
            Fault::DevKilled => self.kill_dev().await,
            Fault::PostgresRestarted => {
                interrupt(&self.stack.only("postgres"), "stop", outage).await;
                self.database = self.stack.database().await;
            }
            Fault::RedisLost => interrupt(&self.stack.only("redis"), "kill", outage / 4).await,
            Fault::StorageAway => interrupt(&self.stack.only("s3"), "kill", outage).await,
            Fault::BlobCorrupt => self.corrupt_a_blob().await,
            Fault::DiskFull => {
                self.stack.shell("disk", "! cat /dev/zero >/data/filler");
                self.until(
                    "a worker reports its disk",
                    "SELECT bool_or(trouble LIKE '%is full') FROM workers",
                )
                .await;
                sleep(outage / 4).await;
                self.stack.shell("disk", "rm /data/filler");
            }
            Fault::PoisonStep => self.poison().await,
            Fault::SandboxesKilled => {
                let sandboxes = self.stack.step_containers();
                self.report.killed_sandboxes += sandboxes.iter().filter(|id| succeeds(&["kill", id])).count();
            }
            Fault::WarmProcessesKilled => {
                let sandboxes = self.stack.step_containers();
                let killed =
                    sandboxes.iter().filter(|id| succeeds(&["exec", id, "sh", "-c", KILL_WARM_PROCESSES]));
                self.report.killed_warm_processes += killed.count();
            }
        }
    }

    /// Takes a worker away until its steps run elsewhere, and for at least `outage`.
    async fn lose(&mut self, fault: Fault, worker: &str, away: &[&str], back: &[&str], outage: Duration) {
        docker(&[away, &[worker]].concat());
        let lost = Instant::now();
        let waiting = format!(
            "SELECT id FROM steps WHERE state IN ('queued', 'running') AND starts_with(worker, '{worker}')"
        );
        self.until("its steps run elsewhere", &format!("SELECT NOT EXISTS ({waiting})")).await;
        self.report.takeovers.entry(fault).or_default().push(lost.elapsed());
        sleep(outage.saturating_sub(lost.elapsed())).await;
        docker(&[back, &[worker]].concat());
    }

    async fn kill_dev(&mut self) {
        let mut dev = self.dev.take().unwrap();
        for proof in [Proof::Slow, Proof::Broken] {
            self.at_dev.push((proof, dev.enqueue(&proof.tree(self.at_dev.len())).await));
        }
        let is_busy = async || (dev.get("/api/v1/queue").await.json()["running_steps"] != 0).then_some(());
        eventually("dev runs a step", is_busy).await;
        sleep(Duration::from_millis(self.random.random_range(0..2000))).await;
        dev.process.crash();
        self.dev = Some(Dev::alone(dev.data, &repository("tests/controls/catalog"), &["--slots", "1"]).await);
    }

    /// Overwrites a compiled file that the next proof needs, and removes the workers' copies.
    ///
    /// A worker that meets the rubbish before its copy is gone mends the store with that, and this is then done again.
    async fn corrupt_a_blob(&mut self) {
        let output = format!(
            "SELECT max(outcome #>> '{{ending,succeeded,outputs,vo}}') FROM steps WHERE subject = '{SHARED}'"
        );
        let blob: String = self.ask(&output).await;
        let put = format!(
            "curl --fail --silent --aws-sigv4 aws:amz:us-east-1:s3 --user proofhouse:{SECRET} --request PUT"
        );
        let compiles = format!("SELECT count(*) FROM witnessed WHERE subject = '{SHARED}'");
        let before: i64 = self.ask(&compiles).await;
        for _ in 0..5 {
            self.stack.shell(
                "s3",
                &format!("{put} --data rubbish http://127.0.0.1:8333/proofhouse/{}/{blob}", &blob[..2]),
            );
            self.stack.shell("disk", &format!("rm -f /data/worker-*/cache/{blob}"));
            self.check(Proof::Honest).await;
            if self.ask::<i64>(&compiles).await > before {
                return;
            }
        }
        panic!("the corrupt file is never compiled again");
    }

    async fn poison(&mut self) {
        let first: i64 = self.ask("SELECT max(id) FROM steps").await;
        self.send(Proof::Poison, Duration::ZERO);
        let step = format!("FROM steps WHERE id > {first} AND subject = '{POISON}'");
        let mut fatal_lease = String::new();
        for kills in 0.. {
            let next = format!(
                "SELECT concat(worker, ' ', lease) {step} AND (state = 'failed' OR lease::text <> '{fatal_lease}')"
            );
            let claim: String = self.ask(&next).await;
            let (worker, lease) = claim.split_once(' ').unwrap();
            if lease.is_empty() {
                break;
            }
            assert!(kills < 10, "the step is never given up");
            // On its last try, it first waits for the worker's other steps.
            let has_started =
                || !self.stack.shell("disk", "find /data/*/scratch -name Poison.v || true").is_empty();
            eventually("the step starts", async || has_started().then_some(())).await;
            interrupt(worker.split_once('-').unwrap().0, "kill", Duration::ZERO).await;
            fatal_lease = lease.into();
        }
    }
}

async fn interrupt(container: &str, how: &str, outage: Duration) {
    docker(&[how, container]);
    sleep(outage).await;
    docker(&["start", container]);
}

/// A sandbox may go by itself at any time.
fn succeeds(arguments: &[&str]) -> bool {
    run(Command::new("docker").args(arguments)).0 == 0
}
