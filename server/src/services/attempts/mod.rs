//! Attempts. A batch is stored as it comes, and then fed to the queue a few attempts at a time.

mod batches;
mod feeding;
mod intake;
mod posing;

pub use batches::BatchPage;
