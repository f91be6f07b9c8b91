//! A worker. It drives submissions, and runs any submission's steps in its slots.

pub mod sandbox;

mod driver;
mod leases;
mod memory;
mod output;
mod queued_steps;
mod slots;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use backon::ExponentialBuilder;
use bytesize::ByteSize;
use proofhouse_model::step::{Limits, Outcome, StepSpec};
use proofhouse_model::{Digest, ImageId};
use proofhouse_store::{Cluster, Database, Events, Live, WorkerInfo};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use uuid::Uuid;

pub use output::Printer;

use leases::Leases;

/// How long to go without a wake-up before looking at the tables anyway.
const PATIENCE: Duration = Duration::from_secs(2);

/// What runs steps: the [`sandbox`], or a simulation in a benchmark.
pub trait Executor: Send + Sync + 'static {
    fn images(&self) -> Vec<ImageId>;

    /// Runs a step and stores its outputs, or returns `None` once `stop` is cancelled.
    /// An error is our own failure, and the step may be tried again.
    fn run(
        &self,
        spec: &StepSpec,
        limits: Limits,
        printer: Printer,
        stop: &CancellationToken,
    ) -> impl Future<Output = Result<Option<Outcome>>> + Send;

    fn read(&self, blob: Digest) -> impl Future<Output = Result<Vec<u8>>> + Send;
}

pub struct Config {
    pub name: String,
    /// How many steps run at once.
    pub slots: usize,
    /// What they may use between them.
    pub memory: ByteSize,
    pub live: Live,
}

struct Worker<E> {
    info: WorkerInfo,
    database: Database,
    executor: E,
    events: Events,
    leases: Leases,
    cluster: watch::Sender<Cluster>,
    draining: watch::Sender<bool>,
    live: Live,
    tasks: TaskTracker,
}

/// Works until `stop` is cancelled. Then it removes its containers, and hands back what it held.
pub async fn run(
    config: Config,
    database: Database,
    executor: impl Executor,
    stop: CancellationToken,
) -> Result<()> {
    let Config { name, slots, memory, live } = config;
    let info = WorkerInfo { id: Uuid::new_v4(), name, slots, memory };
    let worker = Arc::new(Worker {
        events: database.listen().await?,
        cluster: watch::Sender::new(database.heartbeat(&info, &[]).await?.cluster),
        draining: watch::Sender::new(false),
        live,
        leases: Leases::default(),
        tasks: TaskTracker::new(),
        info,
        database,
        executor,
    });
    tokio::select! {
        () = stop.cancelled() => {}
        () = worker.keep_leases() => {}
        () = worker.take_submissions() => {}
        () = worker.fill_slots() => {}
    }
    let held = worker.leases.give_up_all();
    worker.tasks.close();
    worker.tasks.wait().await;
    Ok(worker.database.retire(&worker.info, &held).await?)
}

impl<E> Worker<E> {
    async fn while_draining(&self) {
        let _ = self.draining.subscribe().wait_for(|draining| !draining).await;
    }
}

/// For work that should outlast a restart of Postgres or of the blob store.
fn patiently() -> ExponentialBuilder {
    ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(100))
        .with_max_delay(Duration::from_secs(5))
        .with_max_times(12)
}
