//! The connections to Postgres, which have to outlast its restarts and a network that drops everything.

use std::io;
use std::str::FromStr;
use std::time::Duration;

use anyhow::Context;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool, PgTransaction, Result};

/// Postgres has to notice when a host vanishes, or that host's locks would stay.
const SETTINGS: &str =
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = '25s'";

/// What a crash takes from the queue is worked out again, so its commits need not wait for the disk.
/// A verdict's commit does wait, and so flushes all that came before it.
///
/// The queue goes from empty to thousands of rows faster than the planner's statistics follow, so its
/// queries are held to their indexes, and planned once.
const QUEUE_SETTINGS: &str = "SET synchronous_commit = off; SET enable_seqscan = off; SET enable_bitmapscan = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off; SET plan_cache_mode = force_generic_plan";

/// A connection that has been idle for longer is tested before it is used.
const FRESH: Duration = Duration::from_secs(1);
pub(crate) const PING_TIME: Duration = Duration::from_secs(3);

/// Clones share its connections.
#[derive(Clone)]
pub struct Queue {
    /// With Postgres's usual settings.
    pub durable: PgPool,
    /// See [`QUEUE_SETTINGS`].
    pub quick: PgPool,
    /// So that a busy worker is not taken for dead.
    pub(crate) heartbeats: PgPool,
}

impl Queue {
    pub async fn connect(url: &str) -> anyhow::Result<Self> {
        let options = PgConnectOptions::from_str(url).context("the database URL is not a postgres:// URL")?;
        let options = options.application_name("proofhouse").disable_statement_logging();
        // A pool would try for half a minute, and then not say what went wrong.
        let first = options.connect().await;
        first
            .context("cannot connect to Postgres; check that it runs, and check --database-url")?
            .close()
            .await?;
        Ok(Self {
            durable: pool(options.clone(), &[SETTINGS]),
            quick: pool(options.clone(), &[SETTINGS, QUEUE_SETTINGS]),
            heartbeats: pool(options, &[SETTINGS, QUEUE_SETTINGS]),
        })
    }

    pub async fn close(&self) {
        self.durable.close().await;
        self.quick.close().await;
        self.heartbeats.close().await;
    }
}

fn pool(options: PgConnectOptions, settings: &'static [&'static str]) -> PgPool {
    PgPoolOptions::new()
        .after_connect(move |connection, _| {
            Box::pin(async move {
                for settings in settings {
                    sqlx::raw_sql(*settings).execute(&mut *connection).await?;
                }
                Ok(())
            })
        })
        // The pool's own tests wait for ever, and a few dead connections would then fill it.
        .test_before_acquire(false)
        .before_acquire(|connection, state| {
            Box::pin(async move {
                if state.idle_for > FRESH {
                    within(PING_TIME, connection.ping()).await?;
                }
                Ok(true)
            })
        })
        .after_release(|connection, _| {
            Box::pin(async { within(PING_TIME, connection.ping()).await.map(|()| true) })
        })
        .connect_lazy_with(options)
}

/// A query to a host that has vanished never ends by itself.
pub async fn within<T>(time: Duration, query: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(time, query).await.map_err(io::Error::from)?
}

/// A transaction that Postgres ends if this process freezes in it, since others wait for its locks.
pub async fn brief_transaction(pool: &PgPool) -> Result<PgTransaction<'static>> {
    pool.begin_with("BEGIN; SET LOCAL idle_in_transaction_session_timeout = '5s'").await
}
