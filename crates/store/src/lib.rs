//! All that is durable: Postgres, which is also the queue, and blobs by their SHA-256.

mod alarms;
mod blobs;
mod catalog;
mod checkers;
mod checks;
mod connections;
mod drivers;
mod events;
mod figures;
mod findings;
mod garbage;
mod github;
mod leases;
mod listing;
mod live;
mod logs;
mod mail;
mod operations;
mod outbox;
mod ownership;
mod proofs;
mod queue;
mod rates;
mod revocations;
mod s3;
mod statements;
mod steps;
mod submissions;
mod sweeps;
mod tokens;
mod totals;
mod trace;
mod upkeep;
mod uploads;

use std::fmt;
use std::str::FromStr;

use proofhouse_core::AccountName;
use uuid::Uuid;

pub use alarms::{Alarm, AlarmKind};
pub use blobs::{BlobLost, Blobs, StoredBlob};
pub use catalog::{CatalogState, CatalogUpdate};
pub use checks::NewCheck;
pub use connections::Database;
pub use drivers::{Assignment, Conclusion, Room};
pub use events::{Event, Events};
pub use figures::Figures;
pub use findings::FindingPage;
pub use garbage::Collected;
pub use github::{Lead, Notice, Task};
pub use leases::{Cluster, Heartbeat, LEASE_TIME, Lease, WorkerInfo};
pub use listing::{SubmissionFilter, SubmissionPage};
pub use live::{Attempt, Live};
pub use logs::StepLog;
pub use mail::{Mail, Topic};
pub use operations::{AuditEntry, Queue, WorkerState};
pub use outbox::Unreported;
pub use proofs::{Evidence, Record};
pub use queue::{ClaimedStep, Requeue, StepId, Turns};
pub use rates::Rates;
pub use sqlx::Error as DatabaseError;
pub use statements::{Difference, Filter, Page, StatementRow};
pub use steps::{Advance, StepRecord, StepState};
pub use submissions::{NewSubmission, Submitted};
pub use tokens::{Identity, SESSION_TIME, TokenInfo};
pub use totals::{ProjectTotal, Total};
pub use trace::{TRACE_TARGET, TraceParent};
pub use upkeep::{Due, Errand, Preview};

/// Whose a cache entry or an upload is. Nobody can tell what another account has sent or compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Everything in it is public already, so everyone may use it.
    Public,
    /// The catalog's own files. They are stored when a submission first needs them, so no account may learn which are.
    Catalog,
    Account(AccountName),
    /// For one submission alone, which therefore has no cache.
    Sweep(Uuid),
}

impl Scope {
    /// The scopes whose entries this one may use.
    fn readable(&self) -> Vec<String> {
        vec![self.to_string(), self.for_the_catalog().to_string()]
    }

    /// The scope in which this one builds statements.
    fn for_the_catalog(&self) -> &Self {
        if matches!(self, Self::Sweep(_)) { self } else { &Self::Public }
    }

    pub fn uncached() -> Self {
        Self::Sweep(Uuid::new_v4())
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Public => f.write_str("public"),
            Self::Catalog => f.write_str("catalog"),
            Self::Account(name) => write!(f, "account:{name}"),
            Self::Sweep(id) => write!(f, "sweep:{id}"),
        }
    }
}

impl FromStr for Scope {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        match text.split_once(':') {
            None if text == "public" => Ok(Self::Public),
            None if text == "catalog" => Ok(Self::Catalog),
            Some(("account", name)) => Ok(Self::Account(name.parse()?)),
            Some(("sweep", id)) => Ok(Self::Sweep(id.parse()?)),
            _ => anyhow::bail!("{text:?} is not a scope"),
        }
    }
}

type Result<T> = sqlx::Result<T>;

/// A digest, as Postgres takes and gives it.
type Bytes32 = [u8; 32];
