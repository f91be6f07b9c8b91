//! Unpacking and planning a submission takes tens of megabytes, so only a few are at it at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use proofhouse_model::AccountName;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const AT_ONCE: usize = 4;
/// No account can keep the others waiting.
const OF_ONE_ACCOUNT: usize = 2;

pub struct Turns {
    all: Arc<Semaphore>,
    by_account: Mutex<HashMap<AccountName, Arc<Semaphore>>>,
}

/// It ends when it is dropped.
pub struct Turn {
    _permits: [OwnedSemaphorePermit; 2],
}

impl Default for Turns {
    fn default() -> Self {
        Self { all: Semaphore::new(AT_ONCE).into(), by_account: Mutex::default() }
    }
}

impl Turns {
    pub async fn take(&self, account: &AccountName) -> anyhow::Result<Turn> {
        let own = {
            let mut by_account = self.by_account.lock().unwrap_or_else(PoisonError::into_inner);
            by_account.entry(account.clone()).or_insert_with(|| Semaphore::new(OF_ONE_ACCOUNT).into()).clone()
        };
        Ok(Turn { _permits: [own.acquire_owned().await?, self.all.clone().acquire_owned().await?] })
    }
}
