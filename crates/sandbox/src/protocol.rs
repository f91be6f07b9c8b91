//! What a worker and the agent in one of its containers say to each other: a line of JSON for each message.

use std::collections::BTreeMap;
use std::time::Duration;

use proofhouse_core::Command;
use proofhouse_core::step::{Limits, StepSpec};
use proofhouse_core::warm::{Warm, WarmKey};
use serde::{Deserialize, Serialize};
use serde_with::base64::Base64;
use serde_with::serde_as;

/// How long a step that is out of time has to say where it was.
pub const LAST_WORDS: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// The answer is [`Report::Ready`].
    Ping,
    /// The answer is [`Report::Ended`].
    Start(Job),
    /// Ends the job, if there still is one.
    Cancel,
    /// Ends a warm process.
    Forget(WarmKey),
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub work: Work,
    pub environment: BTreeMap<String, String>,
    pub limits: Limits,
}

impl Job {
    pub fn of(spec: &StepSpec, limits: Limits) -> Self {
        let work = Work::Run(spec.commands.clone(), spec.warm().map(|(key, _)| key));
        Self { work, environment: spec.environment.clone(), limits }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    Warm(WarmKey, Warm),
    /// With the key of the warm process that may stand in for a command.
    Run(Vec<Command>, Option<WarmKey>),
}

#[serde_as]
#[derive(Serialize, Deserialize)]
pub enum Report {
    Ready(State),
    Printed(#[serde_as(as = "Base64")] Vec<u8>),
    /// No process of the job is left by then.
    Ended(End, State),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    /// Whether another job may follow: nothing of an earlier one is left, and nothing can be.
    pub is_reusable: bool,
    /// Each with the bytes of memory that it holds.
    pub warm: Vec<(WarmKey, u64)>,
}

#[derive(Serialize, Deserialize)]
pub struct End {
    pub stop: Stop,
    /// Of the command that was running, unless all have succeeded.
    pub note: Option<String>,
    pub peak_memory_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stop {
    Exited(u8),
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    Cancelled,
}
