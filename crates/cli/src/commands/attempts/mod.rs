//! `proofhouse attempts`: scores a file of attempts.

mod command;
mod input;
mod ledger;
mod summary;

pub use command::{Arguments, run};
