//! What running steps have printed so far. Nothing here is durable: a step's whole log is stored when it ends.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use redis::AsyncCommands;
use redis::aio::{ConnectionManager, ConnectionManagerConfig};

/// How long Redis keeps the output of a step whose worker has died.
const KEEP_SECONDS: i64 = 24 * 60 * 60;

/// One run of a step.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attempt(pub String);

impl Attempt {
    fn key(&self) -> String {
        format!("proofhouse:output:{}", self.0)
    }
}

type Outputs = HashMap<Attempt, Vec<u8>>;

/// Clones share it.
#[derive(Clone)]
pub enum Live {
    InProcess(Arc<Mutex<Outputs>>),
    Redis(ConnectionManager),
}

fn lock(outputs: &Mutex<Outputs>) -> MutexGuard<'_, Outputs> {
    outputs.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Live {
    /// Redis is not asked until it is needed, so the service starts and runs without it.
    pub fn open(redis_url: Option<&str>) -> Result<Self> {
        let Some(url) = redis_url else { return Ok(Self::InProcess(Arc::default())) };
        let client = redis::Client::open(url).context("--redis-url is not a redis:// URL")?;
        Ok(Self::Redis(
            client.get_connection_manager_lazy(ConnectionManagerConfig::new().set_number_of_retries(0))?,
        ))
    }

    pub fn redis(&self) -> Option<ConnectionManager> {
        if let Self::Redis(redis) = self { Some(redis.clone()) } else { None }
    }

    /// Whether Redis answers, if there is one.
    pub async fn is_reachable(&self) -> Option<bool> {
        Some(self.redis()?.ping::<()>().await.is_ok())
    }

    /// `offset` is how much was appended before. After a failure, nothing more may be.
    pub async fn append(&self, attempt: &Attempt, offset: usize, bytes: &[u8]) -> Result<()> {
        match self {
            Self::InProcess(outputs) => lock(outputs).entry(attempt.clone()).or_default().extend(bytes),
            Self::Redis(redis) => {
                let mut append = redis::pipe();
                append.append(attempt.key(), bytes).expire(attempt.key(), KEEP_SECONDS).ignore();
                let (length,): (usize,) = append.query_async(&mut redis.clone()).await?;
                ensure!(length == offset + bytes.len(), "Redis has lost the start of it");
            }
        }
        Ok(())
    }

    pub async fn read(&self, attempt: &Attempt, offset: usize) -> Result<Vec<u8>> {
        Ok(match self {
            Self::InProcess(outputs) => {
                lock(outputs).get(attempt).and_then(|bytes| bytes.get(offset..)).unwrap_or_default().into()
            }
            Self::Redis(redis) => redis.clone().getrange(attempt.key(), isize::try_from(offset)?, -1).await?,
        })
    }

    pub async fn forget(&self, attempt: &Attempt) {
        match self {
            Self::InProcess(outputs) => drop(lock(outputs).remove(attempt)),
            // It expires in any case.
            Self::Redis(redis) => drop(redis.clone().del::<_, ()>(attempt.key()).await),
        }
    }
}
