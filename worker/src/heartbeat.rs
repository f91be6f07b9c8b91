//! Keeps a worker's leases alive, and stops the work whose lease is gone.

use std::time::{Duration, Instant};

use proofhouse_queue::{Event, LEASE_TIME};

use crate::Executor;
use crate::worker::Worker;

const RENEWAL: Duration = Duration::from_secs(1);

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
                    self.database.queue.reap().await?;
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
        let (leases, warm) = (Vec::from_iter(before.keys().copied()), self.executor.warm_keys());
        let heartbeat = self.database.queue.heartbeat(&self.info, &leases, &warm).await?;
        self.cluster.send_replace(heartbeat.cluster);
        self.availability.send_modify(|now| now.is_drained = heartbeat.draining);
        for (_, lost) in before.iter().filter(|(lease, _)| !heartbeat.held.contains(lease)) {
            lost.cancel();
        }
        Ok(())
    }
}
