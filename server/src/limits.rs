//! What one contributor's account, or one address with no token, may ask of the service.
//! Maintainers have no limits, so that they can steer in a flood.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use axum::http::request::Parts;

use crate::Service;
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
    /// How many proxies stand in front of the server. Each adds an address to `X-Forwarded-For`.
    pub proxies: u8,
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

impl Service {
    pub(crate) async fn count_anonymous_request(&self, request: &Parts) -> Result<(), Problem> {
        let Some(AccountLimits { requests_per_minute: limit, proxies, .. }) = self.settings.outside.limits
        else {
            return Ok(());
        };
        // Visitors who share GitHub's proxy must not use up its deliveries.
        let what = if request.uri.path().starts_with("/webhooks/") { "deliveries" } else { "visits" };
        match self
            .rates
            .count(&format!("{what}:{}", network_of(client_address(request, proxies))), limit)
            .await
        {
            Some(wait) => Err(Problem::too_many(
                format!("with no token, an address may make {limit} requests a minute"),
                wait,
            )),
            None => Ok(()),
        }
    }
}

/// Only what our own proxies have added to the header is believed.
fn client_address(request: &Parts, proxies: u8) -> IpAddr {
    let lines = request.headers.get_all("x-forwarded-for").into_iter().filter_map(|line| line.to_str().ok());
    let forwarded = lines.flat_map(|line| line.split(',')).rev().take(proxies.into()).last().map(str::trim);
    let forwarded =
        forwarded.and_then(|text| text.parse().or_else(|_| text.parse().map(|it: SocketAddr| it.ip())).ok());
    forwarded.or(request.extensions.get().map(SocketAddr::ip)).unwrap_or(Ipv6Addr::UNSPECIFIED.into())
}

/// One IPv6 customer has a whole /64.
fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

pub fn queue_is_full(cap: u32) -> Problem {
    let detail = format!("this account may have {cap} unfinished submissions; wait for some, or cancel them");
    Problem::too_many(detail, WHEN_QUEUE_IS_FULL)
}
