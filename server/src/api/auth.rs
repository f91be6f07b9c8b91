use std::sync::Arc;

use axum::extract::{FromRequestParts, OptionalFromRequestParts};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use proofhouse_model::{Role, Submission};
use proofhouse_store::Identity;

use super::Problem;
use crate::Service;

/// The holder of the request's bearer token.
pub struct Caller(pub Identity);

impl Caller {
    pub fn may_see(&self, submission: &Submission) -> bool {
        self.0.role == Role::Maintainer || self.0.account == submission.account
    }
}

impl FromRequestParts<Arc<Service>> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, service: &Arc<Service>) -> Result<Self, Problem> {
        let refuse = |detail| Problem::new(StatusCode::UNAUTHORIZED, detail);
        let credentials =
            request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let (_, token) = credentials
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or_else(|| refuse("this needs a token: send the header `Authorization: Bearer <token>`"))?;
        let identity = service.database.authenticate(token.trim()).await?;
        identity.map(Self).ok_or_else(|| refuse("the token is unknown, or was revoked"))
    }
}

/// No token is no caller. A wrong one is still refused.
impl OptionalFromRequestParts<Arc<Service>> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(
        request: &mut Parts,
        service: &Arc<Service>,
    ) -> Result<Option<Self>, Problem> {
        if !request.headers.contains_key(header::AUTHORIZATION) {
            return Ok(None);
        }
        <Self as FromRequestParts<_>>::from_request_parts(request, service).await.map(Some)
    }
}

/// A caller who is a maintainer.
pub struct Maintainer(pub Identity);

impl FromRequestParts<Arc<Service>> for Maintainer {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, service: &Arc<Service>) -> Result<Self, Problem> {
        let Caller(identity) = <Caller as FromRequestParts<_>>::from_request_parts(request, service).await?;
        match identity.role {
            Role::Maintainer => Ok(Self(identity)),
            Role::Contributor => Err(Problem::new(StatusCode::FORBIDDEN, "this needs a maintainer's token")),
        }
    }
}
