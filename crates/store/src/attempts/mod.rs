//! Batches of attempts.
//!
//! Whatever ends an attempt locks its batch first, then its submission, and then any steps.

mod batches;
mod checking;
mod scores;

pub use batches::NewBatch;
pub use checking::{Course, Fed, Ticket};
pub use scores::{Scores, SubjectScore};
