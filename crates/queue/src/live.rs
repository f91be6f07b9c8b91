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
pub struct StepRun(pub String);

impl StepRun {
    fn key(&self) -> String {
        format!("proofhouse:output:{}", self.0)
    }
}

type Outputs = HashMap<StepRun, Vec<u8>>;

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
    pub async fn append(&self, run: &StepRun, offset: usize, bytes: &[u8]) -> Result<()> {
        match self {
            Self::InProcess(outputs) => lock(outputs).entry(run.clone()).or_default().extend(bytes),
            Self::Redis(redis) => {
                let mut append = redis::pipe();
                append.append(run.key(), bytes).expire(run.key(), KEEP_SECONDS).ignore();
                let (length,): (usize,) = append.query_async(&mut redis.clone()).await?;
                ensure!(length == offset + bytes.len(), "Redis has lost the start of it");
            }
        }
        Ok(())
    }

    pub async fn read(&self, run: &StepRun, offset: usize) -> Result<Vec<u8>> {
        Ok(match self {
            Self::InProcess(outputs) => {
                lock(outputs).get(run).and_then(|bytes| bytes.get(offset..)).unwrap_or_default().into()
            }
            Self::Redis(redis) => redis.clone().getrange(run.key(), isize::try_from(offset)?, -1).await?,
        })
    }

    pub async fn forget(&self, run: &StepRun) {
        match self {
            Self::InProcess(outputs) => drop(lock(outputs).remove(run)),
            // It expires in any case.
            Self::Redis(redis) => drop(redis.clone().del::<_, ()>(run.key()).await),
        }
    }
}
