use anyhow::Context;
use proofhouse_queue::Queue;
use sqlx::PgPool;

/// The connection to Postgres. Clones share it.
#[derive(Clone)]
pub struct Database {
    pub queue: Queue,
    pub(crate) pool: PgPool,
}

impl Database {
    pub async fn connect(url: &str) -> anyhow::Result<Self> {
        let queue = Queue::connect(url).await?;
        Ok(Self { pool: queue.durable.clone(), queue })
    }

    pub async fn migrate(&self) -> anyhow::Result<()> {
        let mut migrations = sqlx::migrate!("../../migrations");
        // During an upgrade, the older processes meet migrations that they do not know.
        migrations.set_ignore_missing(true);
        migrations.run(&self.pool).await.context("cannot migrate the database")
    }
}

/// Text for a `json` column, which Postgres takes far faster than `jsonb`.
pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("stored values have string keys")
}
