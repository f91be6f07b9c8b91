//! The leases that a worker holds.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use proofhouse_queue::Lease;
use tokio_util::sync::CancellationToken;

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

    pub fn lock(&self) -> MutexGuard<'_, HashMap<Lease, CancellationToken>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
