//! Keeps a worker's leases alive, and stops the work whose lease is gone.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use proofhouse_store::{Event, LEASE_TIME, Lease};
use tokio_util::sync::CancellationToken;

use crate::{Executor, Worker};

const RENEWAL: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub struct Leases(Arc<Mutex<HashMap<Lease, CancellationToken>>>);

/// A lease that is renewed until this is dropped.
pub struct Held {
    leases: Leases,
    lease: Lease,
    /// Cancelled when the work is no longer wanted, or no longer ours.
    pub lost: CancellationToken,
}

impl Drop for Held {
    fn drop(&mut self) {
        self.leases.lock().remove(&self.lease);
    }
}

impl Leases {
    pub fn hold(&self, lease: Lease) -> Held {
        let lost = CancellationToken::new();
        self.lock().insert(lease, lost.clone());
        Held { leases: self.clone(), lease, lost }
    }

    pub fn give_up_all(&self) -> Vec<Lease> {
        let leases = self.lock();
        leases.values().for_each(CancellationToken::cancel);
        leases.keys().copied().collect()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Lease, CancellationToken>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<E: Executor> Worker<E> {
    pub(crate) async fn keep_leases(&self) {
        // For all that a new worker knows, there has just been an outage.
        let (mut last_contact, mut last_outage) = (Instant::now(), Instant::now());
        loop {
            let mut events = self.events.subscribe();
            let round = async {
                self.renew().await?;
                if std::mem::replace(&mut last_contact, Instant::now()).elapsed() > LEASE_TIME / 2 {
                    last_outage = Instant::now();
                    self.reconnected.notify_waiters();
                }
                // The outage may have been everyone's, so the others get time to renew theirs.
                if last_outage.elapsed() > LEASE_TIME / 2 {
                    self.database.reap().await?;
                }
                anyhow::Ok(())
            };
            if let Err(error) =
                tokio::time::timeout(LEASE_TIME, round).await.map_err(anyhow::Error::from).flatten()
            {
                tracing::warn!("cannot renew leases: {error:#}");
            }
            events.wait_for(RENEWAL, |event| event == Event::Withdrawn).await;
        }
    }

    async fn renew(&self) -> anyhow::Result<()> {
        let before = self.leases.lock().clone();
        let heartbeat = self.database.heartbeat(&self.info, &Vec::from_iter(before.keys().copied())).await?;
        self.cluster.send_replace(heartbeat.cluster);
        self.availability.send_modify(|now| now.is_drained = heartbeat.draining);
        for (_, lost) in before.iter().filter(|(lease, _)| !heartbeat.held.contains(lease)) {
            lost.cancel();
        }
        Ok(())
    }
}
