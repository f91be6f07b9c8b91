//! Who is calling: the holder of a bearer token or, for reading only, of a dashboard's session.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::{FromRequestParts, OptionalFromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum_extra::extract::CookieJar;
use proofhouse_store::Identity;

use super::{Shared, body};
use crate::services::{Caller, Failure, Maintainer, Service};

/// They must answer whatever else does not.
const PROBES: [&str; 2] = ["/healthz", "/readyz"];

pub const SESSION_COOKIE: &str = "proofhouse_session";

pub fn session_of(headers: &HeaderMap) -> Option<String> {
    CookieJar::from_headers(headers).get(SESSION_COOKIE).map(|cookie| cookie.value().into())
}

pub fn no_token() -> Failure {
    Failure::unauthorized("this needs a token: send the header `Authorization: Bearer <token>`")
}

/// What a request has shown. [`admit`] adds it to the request's extensions.
#[derive(Clone, Default)]
pub struct Credentials {
    /// `None` if it has no token. A wrong one is refused only by a route that asks who is calling.
    token: Option<Result<Identity, Failure>>,
    pub session: Option<Identity>,
}

impl Credentials {
    pub fn of(request: &Parts) -> Self {
        request.extensions.get().cloned().unwrap_or_default()
    }

    async fn look_up(service: &Service, request: &Parts) -> Result<Self, Failure> {
        let mut found = Self::default();
        if let Some(header) = request.headers.get(header::AUTHORIZATION) {
            found.token = Some(match bearer(header) {
                Some(token) => service
                    .database
                    .authenticate(token)
                    .await?
                    .ok_or_else(|| Failure::unauthorized("the token is unknown, or was revoked")),
                None => Err(no_token()),
            });
        }
        if let Some(session) = session_of(&request.headers) {
            found.session = service.database.session(&session).await?;
        }
        Ok(found)
    }
}

fn bearer(header: &HeaderValue) -> Option<&str> {
    let (scheme, token) = header.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// Only what our own proxies have added to the header is believed.
fn client_address(request: &Parts, proxies: u8) -> IpAddr {
    let lines = request.headers.get_all("x-forwarded-for").into_iter().filter_map(|line| line.to_str().ok());
    let forwarded = lines.flat_map(|line| line.split(',')).rev().take(proxies.into()).last().map(str::trim);
    let forwarded =
        forwarded.and_then(|text| text.parse().or_else(|_| text.parse().map(|it: SocketAddr| it.ip())).ok());
    forwarded.or(request.extensions.get().map(SocketAddr::ip)).unwrap_or(Ipv6Addr::UNSPECIFIED.into())
}

/// Finds out who is calling, and counts the request against their limit. Every route lies behind this.
pub async fn admit(State(service): Shared, request: Request, next: Next) -> Response {
    if PROBES.contains(&request.uri().path()) {
        return next.run(request).await;
    }
    let (mut parts, content) = request.into_parts();
    let admitted = async {
        let credentials = Credentials::look_up(&service, &parts).await?;
        match credentials.token.clone().and_then(Result::ok).or(credentials.session.clone()) {
            Some(identity) => Caller { service: service.clone(), identity }.count_request().await?,
            None => {
                // Visitors who share GitHub's proxy must not use up its deliveries.
                let what = if parts.uri.path().starts_with("/webhooks/") { "deliveries" } else { "visits" };
                let proxies = service.settings.access.limits.map_or(0, |limits| limits.proxies);
                service.count_anonymous_request(what, client_address(&parts, proxies)).await?
            }
        }
        Ok::<_, Failure>(credentials)
    };
    match admitted.await {
        Ok(credentials) => {
            parts.extensions.insert(credentials);
            next.run(Request::from_parts(parts, content)).await
        }
        Err(problem) => {
            body::drain(content).await;
            problem.into_response()
        }
    }
}

/// No token is no caller. A wrong one is still refused.
impl OptionalFromRequestParts<Arc<Service>> for Caller {
    type Rejection = Failure;

    async fn from_request_parts(
        request: &mut Parts,
        service: &Arc<Service>,
    ) -> Result<Option<Self>, Failure> {
        let Credentials { token, session } = Credentials::of(request);
        // Another site can make a browser send its cookie, so that must never be enough to change anything.
        let identity = token.transpose()?.or(session.filter(|_| request.method == Method::GET));
        Ok(identity.map(|identity| Self { service: service.clone(), identity }))
    }
}

impl FromRequestParts<Arc<Service>> for Caller {
    type Rejection = Failure;

    async fn from_request_parts(request: &mut Parts, service: &Arc<Service>) -> Result<Self, Failure> {
        <Self as OptionalFromRequestParts<_>>::from_request_parts(request, service)
            .await?
            .ok_or_else(no_token)
    }
}

impl FromRequestParts<Arc<Service>> for Maintainer {
    type Rejection = Failure;

    async fn from_request_parts(request: &mut Parts, service: &Arc<Service>) -> Result<Self, Failure> {
        <Caller as FromRequestParts<_>>::from_request_parts(request, service).await?.maintainer()
    }
}
