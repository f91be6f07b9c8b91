//! Who is calling: the holder of a bearer token or, for reading only, of a dashboard's session.

use std::sync::Arc;

use axum::extract::{FromRequestParts, OptionalFromRequestParts};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};

use super::Problem;
use crate::Service;
use crate::dashboard::session_of;
use crate::operator::{Caller, Maintainer};

fn refuse(detail: &str) -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, detail)
}

pub fn no_token() -> Problem {
    refuse("this needs a token: send the header `Authorization: Bearer <token>`")
}

/// No token is no caller. A wrong one is still refused.
impl OptionalFromRequestParts<Arc<Service>> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(
        request: &mut Parts,
        service: &Arc<Service>,
    ) -> Result<Option<Self>, Problem> {
        let identity = match (request.headers.get(header::AUTHORIZATION), session_of(&request.headers)) {
            (Some(credentials), _) => {
                let credentials = credentials.to_str().ok().and_then(|value| value.split_once(' '));
                let (_, token) = credentials
                    .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
                    .ok_or_else(no_token)?;
                let identity = service.database.authenticate(token.trim()).await?;
                Some(identity.ok_or_else(|| refuse("the token is unknown, or was revoked"))?)
            }
            // Another site can make a browser send its cookie, so that must never be enough to change anything.
            (None, Some(session)) if request.method == Method::GET => {
                service.database.session(&session).await?
            }
            (None, _) => None,
        };
        let Some(identity) = identity else { return Ok(None) };
        let caller = Self { service: service.clone(), identity };
        caller.count_request().await?;
        Ok(Some(caller))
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
