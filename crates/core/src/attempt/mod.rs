//! Attempts: private tries that never count. They come in batches, and each is checked as a submission is.

mod batch;
mod outcome;
mod request;

pub use batch::{Batch, BatchId};
pub use outcome::{AttemptOutcome, AttemptResult, Filled, Script, TheoremResult};
pub use request::{Attempt, BatchRequest, MAX_ATTEMPT, MAX_ATTEMPTS, MAX_BATCH, Timeout};
