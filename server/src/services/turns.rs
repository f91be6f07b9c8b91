//! Bounds what uploads take of the server: its disk while they arrive, and its memory while they are unpacked.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use proofhouse_core::AccountName;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const UNPACKING: usize = 4;
/// No account can keep the others waiting.
const UNPACKING_FOR_ONE: usize = 2;
const RECEIVING_FOR_ONE: usize = 8;

pub struct Turns {
    unpacking: Arc<Semaphore>,
    by_account: Mutex<HashMap<AccountName, Own>>,
}

#[derive(Clone)]
struct Own {
    receiving: Arc<Semaphore>,
    batching: Arc<Semaphore>,
    unpacking: Arc<Semaphore>,
}

/// It ends when it is dropped.
pub struct Turn {
    _permits: Vec<OwnedSemaphorePermit>,
}

impl Default for Turns {
    fn default() -> Self {
        Self { unpacking: Semaphore::new(UNPACKING).into(), by_account: Mutex::default() }
    }
}

impl Turns {
    pub async fn to_receive(&self, account: &AccountName) -> anyhow::Result<Turn> {
        Ok(Turn { _permits: vec![self.of(account).receiving.acquire_owned().await?] })
    }

    /// A batch may wait for long, so it takes none of the turns of submissions.
    pub async fn to_send_a_batch(&self, account: &AccountName) -> anyhow::Result<Turn> {
        Ok(Turn { _permits: vec![self.of(account).batching.acquire_owned().await?] })
    }

    pub async fn to_unpack(&self, account: &AccountName) -> anyhow::Result<Turn> {
        let own = self.of(account).unpacking.acquire_owned().await?;
        Ok(Turn { _permits: vec![own, self.unpacking.clone().acquire_owned().await?] })
    }

    fn of(&self, account: &AccountName) -> Own {
        let new = || Own {
            receiving: Semaphore::new(RECEIVING_FOR_ONE).into(),
            batching: Semaphore::new(RECEIVING_FOR_ONE).into(),
            unpacking: Semaphore::new(UNPACKING_FOR_ONE).into(),
        };
        self.by_account
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(account.clone())
            .or_insert_with(new)
            .clone()
    }
}
