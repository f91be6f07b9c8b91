//! Who is calling: the holder of a bearer token or, for reading only, of a dashboard's session.

use std::sync::Arc;

use axum::extract::{FromRequestParts, OptionalFromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use proofhouse_store::Identity;

use super::{Problem, Shared, body};
use crate::Service;
use crate::dashboard::session_of;
use crate::operator::{Caller, Maintainer};

/// They must answer whatever else does not.
const PROBES: [&str; 2] = ["/healthz", "/readyz"];

fn refuse(detail: &str) -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, detail)
}

pub fn no_token() -> Problem {
    refuse("this needs a token: send the header `Authorization: Bearer <token>`")
}

/// What a request has shown. [`admit`] adds it to the request's extensions.
#[derive(Clone, Default)]
pub struct Credentials {
    /// `None` if it has no token. A wrong one is refused only by a route that asks who is calling.
    token: Option<Result<Identity, Problem>>,
    pub session: Option<Identity>,
}

impl Credentials {
    pub fn of(request: &Parts) -> Self {
        request.extensions.get().cloned().unwrap_or_default()
    }

    async fn look_up(service: &Service, request: &Parts) -> Result<Self, Problem> {
        let mut found = Self::default();
        if let Some(header) = request.headers.get(header::AUTHORIZATION) {
            found.token = Some(match bearer(header) {
                Some(token) => service
                    .database
                    .authenticate(token)
                    .await?
                    .ok_or_else(|| refuse("the token is unknown, or was revoked")),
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
            None => service.count_anonymous_request(&parts).await?,
        }
        Ok::<_, Problem>(credentials)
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
    type Rejection = Problem;

    async fn from_request_parts(
        request: &mut Parts,
        service: &Arc<Service>,
    ) -> Result<Option<Self>, Problem> {
        let Credentials { token, session } = Credentials::of(request);
        // Another site can make a browser send its cookie, so that must never be enough to change anything.
        let identity = token.transpose()?.or(session.filter(|_| request.method == Method::GET));
        Ok(identity.map(|identity| Self { service: service.clone(), identity }))
    }
}

impl FromRequestParts<Arc<Service>> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, service: &Arc<Service>) -> Result<Self, Problem> {
        <Self as OptionalFromRequestParts<_>>::from_request_parts(request, service)
            .await?
            .ok_or_else(no_token)
    }
}

impl FromRequestParts<Arc<Service>> for Maintainer {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, service: &Arc<Service>) -> Result<Self, Problem> {
        <Caller as FromRequestParts<_>>::from_request_parts(request, service).await?.maintainer()
    }
}
