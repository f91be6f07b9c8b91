//! Shares a worker's memory between its steps.

use std::sync::Arc;

use bytesize::{ByteSize, MIB};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Rocq takes about a third of this just to start.
const LEAST: ByteSize = ByteSize::mib(512);

/// The memory to ask for, for work that peaked at `peak` before.
pub fn wanted_after(peak: ByteSize) -> ByteSize {
    ByteSize(peak.as_u64() + peak.as_u64() / 4)
}

pub struct Memory {
    free: Arc<Semaphore>,
    total: ByteSize,
    slots: u64,
}

pub struct Reservation {
    pub size: ByteSize,
    _permit: OwnedSemaphorePermit,
}

impl Memory {
    pub fn new(total: ByteSize, slots: usize) -> Self {
        Self {
            free: Arc::new(Semaphore::new(total.as_u64().div_ceil(MIB) as usize)),
            total,
            slots: slots as u64,
        }
    }

    /// Waits for `wanted`, and adds to it up to one slot's share of what is free, since a step that
    /// outgrows its reservation has to start again.
    pub async fn reserve(&self, wanted: ByteSize, limit: ByteSize) -> Reservation {
        let spare = (self.total.as_u64() / self.slots).min(self.free.available_permits() as u64 * MIB);
        let size = wanted.max(LEAST).max(ByteSize(spare)).min(limit).min(self.total);
        let permit = self.free.clone().acquire_many_owned(size.as_u64().div_ceil(MIB) as u32).await;
        Reservation { size, _permit: permit.expect("the semaphore is never closed") }
    }
}

#[derive(Debug, PartialEq)]
pub enum AfterExhaustion {
    RetryWith(ByteSize),
    /// The step had all that a step may have.
    OverTheLimit,
    FitsNoWorker,
}

/// What becomes of a step that ran out of the memory that it `had`.
pub fn after_exhaustion(had: ByteSize, limit: ByteSize, largest_worker: ByteSize) -> AfterExhaustion {
    if had >= limit {
        AfterExhaustion::OverTheLimit
    } else if had >= largest_worker {
        AfterExhaustion::FitsNoWorker
    } else {
        AfterExhaustion::RetryWith((had + had).min(limit).min(largest_worker))
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_large_step_waits_until_its_memory_is_free() {
        let gib = ByteSize::gib;
        let memory = Memory::new(gib(8), 4);
        let small = memory.reserve(gib(0), gib(32)).await;
        assert_eq!(small.size, gib(2));
        assert!(memory.reserve(gib(7), gib(32)).now_or_never().is_none());
        drop(small);
        let large = memory.reserve(gib(7), gib(32)).await;
        assert_eq!((large.size, memory.reserve(gib(0), gib(32)).await.size), (gib(7), gib(1)));
    }

    #[test]
    fn only_a_step_that_had_the_whole_limit_is_over_it() {
        let gib = ByteSize::gib;
        assert_eq!(after_exhaustion(gib(4), gib(32), gib(20)), AfterExhaustion::RetryWith(gib(8)));
        assert_eq!(after_exhaustion(gib(16), gib(32), gib(20)), AfterExhaustion::RetryWith(gib(20)));
        assert_eq!(after_exhaustion(gib(20), gib(32), gib(20)), AfterExhaustion::FitsNoWorker);
        assert_eq!(after_exhaustion(gib(32), gib(32), gib(64)), AfterExhaustion::OverTheLimit);
    }
}
