use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use backon::{BackoffBuilder, ExponentialBuilder};
use bytesize::ByteSize;
use proofhouse_queue::{Cluster, DatabaseError, Events, LEASE_TIME, Live, WorkerInfo};
use proofhouse_store::Database;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use uuid::Uuid;

use crate::Executor;
use crate::leases::Leases;

/// How long to go without a wake-up before looking at the tables anyway.
pub const PATIENCE: Duration = Duration::from_secs(2);

pub struct Config {
    pub name: String,
    /// How many steps run at once.
    pub slots: usize,
    /// What they may use between them.
    pub memory: ByteSize,
    pub live: Live,
    /// Once this is cancelled, the worker takes nothing new, and stops when its steps have ended.
    pub drain: CancellationToken,
    /// A file that is written again and again while the worker can take work.
    pub ready_file: Option<PathBuf>,
}

pub struct Worker<E> {
    pub info: WorkerInfo,
    pub database: Database,
    pub executor: E,
    pub events: Events,
    pub leases: Leases,
    pub cluster: watch::Sender<Cluster>,
    pub availability: watch::Sender<Availability>,
    pub drain: CancellationToken,
    /// Told when Postgres answers again after a while.
    pub reconnected: Notify,
    pub live: Live,
    pub tasks: TaskTracker,
}

#[derive(Default)]
pub struct Availability {
    /// By a maintainer.
    pub is_drained: bool,
    pub trouble: Option<String>,
}

impl Availability {
    pub fn takes_work(&self) -> bool {
        !self.is_drained && self.trouble.is_none()
    }
}

/// Works until `stop` is cancelled. Then it removes its containers, and hands back what it held.
pub async fn run(
    config: Config,
    database: Database,
    executor: impl Executor,
    stop: CancellationToken,
) -> Result<()> {
    let Config { name, slots, memory, live, drain, ready_file } = config;
    let info = WorkerInfo { id: Uuid::new_v4(), name, slots, memory };
    let worker = Arc::new(Worker {
        events: database.queue.listen().await?,
        cluster: watch::Sender::new(database.queue.heartbeat(&info, &[], &[]).await?.cluster),
        availability: watch::Sender::default(),
        drain,
        reconnected: Notify::new(),
        live,
        leases: Leases::default(),
        tasks: TaskTracker::new(),
        info,
        database,
        executor,
    });
    tokio::select! {
        () = stop.cancelled() => {}
        () = worker.drained() => {}
        () = worker.keep_leases() => {}
        () = worker.watch_health(ready_file.as_deref()) => {}
        () = worker.take_submissions() => {}
        () = worker.fill_slots() => {}
    }
    let held = worker.leases.give_up_all();
    worker.tasks.close();
    worker.tasks.wait().await;
    worker.executor.close().await;
    // If Postgres does not answer, the leases run out by themselves.
    Ok(tokio::time::timeout(LEASE_TIME, worker.database.queue.retire(&worker.info, &held)).await??)
}

impl<E: Executor> Worker<E> {
    async fn drained(&self) {
        self.drain.cancelled().await;
        tracing::info!("draining: the running steps may finish, and no new ones are taken");
        // This only tells the others that its slots no longer count.
        let _ = self.database.queue.set_draining(self.info.id, true).await;
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// Writes to Postgres, however long it is away. Only a failure while it answers is given up on.
    pub async fn until_written<T, F>(&self, write: impl Fn() -> F + Copy) -> Result<T>
    where
        F: Future<Output = Result<T, DatabaseError>>,
    {
        let mut pauses = patiently().build();
        loop {
            let error = match self.across_outages(write).await {
                Ok(written) => return Ok(written),
                Err(error) => error,
            };
            let pause = if self.is_well().await { pauses.next().ok_or(error)? } else { PATIENCE };
            tokio::time::sleep(pause).await;
        }
    }

    /// Starts `work` again whenever Postgres comes back, since a query that was under way may never be answered.
    pub async fn across_outages<F: Future>(&self, mut work: impl FnMut() -> F) -> F::Output {
        loop {
            tokio::select! {
                biased;
                output = work() => return output,
                () = self.reconnected.notified() => {}
            }
        }
    }
}

/// For work that should outlast a restart of Postgres or of the blob store.
pub fn patiently() -> ExponentialBuilder {
    ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(100))
        .with_max_delay(Duration::from_secs(5))
        .with_max_times(12)
}
