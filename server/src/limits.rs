//! What one contributor's account may ask of the service. Maintainers have no limits, so that they can steer in a flood.

use std::time::Duration;

use crate::api::Problem;
use crate::operator::Caller;

/// Nobody knows when a submission will end.
const WHEN_QUEUE_IS_FULL: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub struct AccountLimits {
    pub requests_per_minute: u32,
    pub submissions_per_minute: u32,
    /// Submissions that are queued or running.
    pub max_queued: u32,
}

impl Caller {
    pub fn limits(&self) -> Option<AccountLimits> {
        self.service.settings.outside.limits.filter(|_| !self.is_maintainer())
    }

    pub async fn count_request(&self) -> Result<(), Problem> {
        self.count("requests", self.limits().map(|limits| limits.requests_per_minute)).await
    }

    pub async fn count_submission(&self) -> Result<(), Problem> {
        self.count("submissions", self.limits().map(|limits| limits.submissions_per_minute)).await
    }

    async fn count(&self, what: &str, limit: Option<u32>) -> Result<(), Problem> {
        let Some(limit) = limit else { return Ok(()) };
        match self.service.rates.count(&format!("{what}:{}", self.identity.account), limit).await {
            Some(wait) => {
                Err(Problem::too_many(format!("this account may make {limit} {what} a minute"), wait))
            }
            None => Ok(()),
        }
    }
}

pub fn queue_is_full(cap: u32) -> Problem {
    let detail = format!("this account may have {cap} unfinished submissions; wait for some, or cancel them");
    Problem::too_many(detail, WHEN_QUEUE_IS_FULL)
}
