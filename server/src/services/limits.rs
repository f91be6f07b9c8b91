//! What one contributor's account, or one address with no token, may ask of the service.
//! Maintainers have no limits, so that they can steer in a flood.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use super::{AccountLimits, Caller, Failure, Service};

/// Nobody knows when a submission will end.
const WHEN_QUEUE_IS_FULL: Duration = Duration::from_secs(30);

impl Caller {
    pub fn limits(&self) -> Option<AccountLimits> {
        self.service.settings.access.limits.filter(|_| !self.is_maintainer())
    }

    pub fn max_queued(&self) -> Option<u32> {
        self.limits().map(|limits| limits.max_queued)
    }

    pub async fn count_request(&self) -> Result<(), Failure> {
        self.count("requests", self.limits().map(|limits| limits.requests_per_minute)).await
    }

    pub async fn count_submission(&self) -> Result<(), Failure> {
        self.count("submissions", self.limits().map(|limits| limits.submissions_per_minute)).await
    }

    async fn count(&self, what: &str, limit: Option<u32>) -> Result<(), Failure> {
        let Some(limit) = limit else { return Ok(()) };
        match self.service.rates.count(&format!("{what}:{}", self.identity.account), limit).await {
            Some(wait) => {
                Err(Failure::too_many(format!("this account may make {limit} {what} a minute"), wait))
            }
            None => Ok(()),
        }
    }
}

impl Service {
    pub(crate) async fn count_anonymous_request(&self, what: &str, address: IpAddr) -> Result<(), Failure> {
        let Some(AccountLimits { requests_per_minute: limit, .. }) = self.settings.access.limits else {
            return Ok(());
        };
        match self.rates.count(&format!("{what}:{}", network_of(address)), limit).await {
            Some(wait) => Err(Failure::too_many(
                format!("with no token, an address may make {limit} requests a minute"),
                wait,
            )),
            None => Ok(()),
        }
    }
}

/// One IPv6 customer has a whole /64.
fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

pub fn queue_is_full(cap: u32) -> Failure {
    let detail = format!("this account may have {cap} unfinished submissions; wait for some, or cancel them");
    Failure::too_many(detail, WHEN_QUEUE_IS_FULL)
}
