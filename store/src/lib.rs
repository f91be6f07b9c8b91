//! All that is durable: Postgres, which is also the queue, and blobs by their SHA-256.

mod alarms;
mod blobs;
mod catalog;
mod checkers;
mod checks;
mod drivers;
mod events;
mod github;
mod leases;
mod listing;
mod live;
mod logs;
mod operations;
mod outbox;
mod proofs;
mod queue;
mod statements;
mod steps;
mod submissions;
mod sweeps;
mod tokens;
mod totals;
mod upkeep;
mod uploads;

use std::fmt;
use std::str::FromStr;

use anyhow::Context;
use proofhouse_model::AccountName;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};
use uuid::Uuid;

pub use alarms::Alarm;
pub use blobs::{BlobLost, Blobs};
pub use catalog::{CatalogState, CatalogUpdate};
pub use checks::NewCheck;
pub use drivers::{Assignment, Conclusion, Room};
pub use events::{Event, Events};
pub use github::{Lead, Notice, Task};
pub use leases::{Cluster, Heartbeat, LEASE_TIME, Lease, WorkerInfo};
pub use listing::{SubmissionFilter, SubmissionPage};
pub use live::{Attempt, Live};
pub use logs::StepLog;
pub use operations::{AuditEntry, Queue};
pub use outbox::Unreported;
pub use proofs::{Evidence, Record};
pub use queue::{ClaimedStep, Requeue, StepId};
pub use sqlx::Error as DatabaseError;
pub use statements::{Difference, Filter, Page, StatementRow};
pub use steps::{Advance, StepRecord, StepState};
pub use submissions::{NewSubmission, Submitted};
pub use tokens::{Identity, SESSION_TIME, TokenInfo};
pub use totals::{ProjectTotal, Total};
pub use upkeep::{Due, Errand, Preview};

/// Whose a cache entry or an upload is. Nobody can tell what another account has sent or compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Everything in it is public already, so everyone may use it.
    Public,
    Account(AccountName),
    /// For one submission alone, which therefore has no cache.
    Sweep(Uuid),
}

impl Scope {
    /// The scopes whose entries this one may use.
    fn readable(&self) -> Vec<String> {
        vec![self.to_string(), self.for_the_catalog().to_string()]
    }

    /// The scope in which this one builds statements.
    fn for_the_catalog(&self) -> &Self {
        if matches!(self, Self::Sweep(_)) { self } else { &Self::Public }
    }

    pub fn uncached() -> Self {
        Self::Sweep(Uuid::new_v4())
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Public => f.write_str("public"),
            Self::Account(name) => write!(f, "account:{name}"),
            Self::Sweep(id) => write!(f, "sweep:{id}"),
        }
    }
}

impl FromStr for Scope {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        match text.split_once(':') {
            None if text == "public" => Ok(Self::Public),
            Some(("account", name)) => Ok(Self::Account(name.parse()?)),
            Some(("sweep", id)) => Ok(Self::Sweep(id.parse()?)),
            _ => anyhow::bail!("{text:?} is not a scope"),
        }
    }
}

/// The connection to Postgres. Clones share it.
#[derive(Clone)]
pub struct Database {
    pool: PgPool,
    /// For the step queue. See [`QUEUE_SETTINGS`].
    queue: PgPool,
}

/// What a crash takes from the queue is worked out again, so its commits need not wait for the disk.
/// A verdict's commit does wait, and so flushes all that came before it.
///
/// The queue goes from empty to thousands of rows faster than the planner's statistics follow, so its
/// queries are held to their indexes, and planned once.
const QUEUE_SETTINGS: &str = "SET synchronous_commit = off; SET enable_seqscan = off; SET enable_bitmapscan = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off; SET plan_cache_mode = force_generic_plan";

impl Database {
    pub async fn connect(url: &str) -> anyhow::Result<Self> {
        let options = PgConnectOptions::from_str(url).context("the database URL is not a postgres:// URL")?;
        let options = options.application_name("proofhouse").disable_statement_logging();
        // A pool would try for half a minute, and then not say what went wrong.
        let first = options.connect().await;
        first
            .context("cannot connect to Postgres; check that it runs, and check --database-url")?
            .close()
            .await?;
        let pool = || PgPoolOptions::new().test_before_acquire(false);
        let queue = pool().after_connect(|connection, _| {
            Box::pin(async move { sqlx::raw_sql(QUEUE_SETTINGS).execute(connection).await.map(drop) })
        });
        Ok(Self { pool: pool().connect_lazy_with(options.clone()), queue: queue.connect_lazy_with(options) })
    }

    pub async fn migrate(&self) -> anyhow::Result<()> {
        let mut migrations = sqlx::migrate!("../migrations");
        // During an upgrade, the older processes meet migrations that they do not know.
        migrations.set_ignore_missing(true);
        migrations.run(&self.pool).await.context("cannot migrate the database")
    }

    pub async fn close(&self) {
        self.pool.close().await;
        self.queue.close().await;
    }
}

type Result<T> = sqlx::Result<T>;

/// A digest, as Postgres takes and gives it.
type Bytes32 = [u8; 32];
