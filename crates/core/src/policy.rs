use std::time::Duration;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use crate::step::{Limits, StepKind};
use crate::upload::Refusal;

/// What a challenge gets, however little its proofs do.
const CHALLENGE_TIME: Duration = Duration::from_mins(1);

/// How the service checks. It travels with each submission, so every worker applies the same.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Policy {
    pub lint: bool,
    pub limits: Limits,
    /// The service's own, if the submitter asked for less. Work on the catalog is everyone's, and keeps these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub catalog_limits: Option<Limits>,
    /// The most that the submission's steps may run between them.
    pub total_time: Option<Duration>,
    /// Whether to keep, for each claim, the exports with which it can be checked elsewhere.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub packs: bool,
}

impl Policy {
    /// With a shorter time limit for each step of the submission's own.
    pub fn with_timeout(self, time: Duration) -> Result<Self, Refusal> {
        if !(Duration::from_secs(1)..=self.limits.time).contains(&time) {
            let most = humantime::format_duration(self.limits.time);
            return Err(Refusal::new(format!(
                "`timeout` must be between 1s and {most}, which is this service's limit"
            )));
        }
        Ok(Self {
            limits: Limits { time, ..self.limits },
            catalog_limits: Some(self.catalog_limits.unwrap_or(self.limits)),
            ..self
        })
    }

    /// With lower limits for each step of the submission's own, where `limits` are lower.
    pub fn within(self, time: Option<Duration>, memory: Option<ByteSize>) -> Self {
        let own = self.limits;
        let limits = Limits {
            time: time.map_or(own.time, |it| it.min(own.time)),
            memory: memory.map_or(own.memory, |it| it.min(own.memory)),
        };
        Self { limits, catalog_limits: self.catalog_limits.or(Some(own)), ..self }
    }

    pub fn limits_for(&self, kind: StepKind) -> Limits {
        let full = self.catalog_limits.unwrap_or(self.limits);
        match kind {
            StepKind::Statements => full,
            StepKind::Challenge => {
                Limits { time: self.limits.time.max(CHALLENGE_TIME.min(full.time)), ..self.limits }
            }
            _ => self.limits,
        }
    }
}
