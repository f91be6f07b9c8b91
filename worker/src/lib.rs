//! A worker. It drives submissions, and runs any submission's steps in its slots.

pub mod engines;

mod driver;
mod executor;
mod health;
mod heartbeat;
mod host;
mod leases;
mod memory;
mod output;
mod queued_steps;
mod running;
mod seats;
mod slots;
mod storage;
mod worker;
mod workshop;

pub use executor::Executor;
pub use host::{Host, ImageBuilder};
pub use storage::SharedStorage;
pub use worker::{Config, run};
pub use workshop::Bench;
