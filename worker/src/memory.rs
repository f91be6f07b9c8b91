//! How much memory a step is to have.

use bytesize::ByteSize;

/// The memory to ask for, for work that peaked at `peak` before.
pub fn wanted_after(peak: ByteSize) -> ByteSize {
    ByteSize(peak.as_u64() + peak.as_u64() / 4)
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
    use super::*;

    #[test]
    fn only_a_step_that_had_the_whole_limit_is_over_it() {
        let gib = ByteSize::gib;
        assert_eq!(after_exhaustion(gib(4), gib(32), gib(20)), AfterExhaustion::RetryWith(gib(8)));
        assert_eq!(after_exhaustion(gib(16), gib(32), gib(20)), AfterExhaustion::RetryWith(gib(20)));
        assert_eq!(after_exhaustion(gib(20), gib(32), gib(20)), AfterExhaustion::FitsNoWorker);
        assert_eq!(after_exhaustion(gib(32), gib(32), gib(64)), AfterExhaustion::OverTheLimit);
    }
}
