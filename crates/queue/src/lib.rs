//! The queue of steps, which is also their cache, with the leases and events that go with it.
//!
//! It knows a step by its key, and a submission as something that waits for steps. It knows nothing of proofs.

mod claims;
mod connections;
mod events;
mod leases;
mod live;
mod logs;
mod scope;
mod step_id;
mod steps;
mod trace;

pub use claims::{ClaimedStep, FIRST_REFUSAL, Offer, Requeue, Turns};
pub use connections::{Queue, brief_transaction, within};
pub use events::{Event, Events};
pub use leases::{Cluster, Heartbeat, LEASE_TIME, Lease, WorkerInfo};
pub use live::{Live, StepRun};
pub use logs::{Logs, StepLog};
pub use scope::Scope;
pub use sqlx::Error as DatabaseError;
pub use step_id::StepId;
pub use steps::{Advance, Driver, StepRecord, StepState, withdraw};
pub use trace::{TRACE_TARGET, TraceParent};
