//! Who is looking, signing in, and the guards against requests that another site makes a browser send.

use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use axum::Form;
use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use proofhouse_core::{Digest, Submission};
use proofhouse_store::{Database, SESSION_TIME};
use serde::Deserialize;

use super::html::{Page, asset, link, render};
use crate::http::{Credentials, SESSION_COOKIE, no_token, origin_of, session_of};
use crate::services::{Caller, Failure, Maintainer, Service};

pub struct Visitor {
    pub service: Arc<Service>,
    pub caller: Option<Caller>,
    session: Option<String>,
    /// The path and query of the page, or `/` for a form's target.
    pub here: String,
    /// The service's URL, as this visitor reaches it.
    pub origin: String,
}

impl FromRequestParts<Arc<Service>> for Visitor {
    type Rejection = Failure;

    async fn from_request_parts(request: &mut Parts, service: &Arc<Service>) -> Result<Self, Failure> {
        let session = session_of(&request.headers);
        let caller = match &session {
            Some(_) => {
                Credentials::of(request).session.map(|identity| Caller { service: service.clone(), identity })
            }
            None => Option::<Caller>::from_request_parts(request, service).await?,
        };
        let reached = || origin_of(&request.headers).unwrap_or("http://localhost".into());
        let here = request.uri.path_and_query().filter(|_| request.method == Method::GET);
        Ok(Self {
            origin: service.settings.access.public_url.clone().unwrap_or_else(reached),
            here: here.map_or("/".into(), ToString::to_string),
            service: service.clone(),
            caller,
            session,
        })
    }
}

impl Visitor {
    pub fn database(&self) -> &Database {
        &self.service.database
    }

    pub fn signed_in(&self) -> Result<&Caller, Failure> {
        self.caller.as_ref().ok_or_else(no_token)
    }

    pub fn maintainer(&self) -> Result<Maintainer, Failure> {
        self.signed_in()?.clone().maintainer()
    }

    pub fn is_maintainer(&self) -> bool {
        self.caller.as_ref().is_some_and(Caller::is_maintainer)
    }

    pub fn may_see(&self, submission: &Submission) -> bool {
        self.caller.as_ref().is_some_and(|caller| caller.may_see(submission))
    }

    /// The paths and names in the navigation bar.
    pub fn sections(&self) -> Vec<(&'static str, &'static str)> {
        let mut sections = vec![
            ("/proofs", "Proofs"),
            ("/evidence", "Evidence"),
            ("/statements", "Statements"),
            ("/projects", "Projects"),
        ];
        sections.extend(self.caller.is_some().then_some(("/submissions", "Submissions")));
        sections.extend(self.caller.is_some().then_some(("/attempts", "Attempts")));
        sections.extend(self.is_maintainer().then_some(("/findings", "Findings")));
        sections.extend(self.is_maintainer().then_some(("/operations", "Operations")));
        sections.push(("/docs", "API"));
        sections
    }

    /// Whether the page is `section`, or is under it.
    pub fn is_in(&self, section: &str) -> bool {
        self.here.strip_prefix(section).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
    }

    pub fn sign_in_link(&self) -> String {
        link("/sign-in", [("next", if self.is_in("/sign-in") { "" } else { &self.here })])
    }

    /// Every form sends this. Only a page of ours, read with this session, can know it.
    pub fn csrf_token(&self) -> String {
        Digest::of_json(&("csrf", &self.session)).to_string()
    }

    pub fn check_form(&self, headers: &HeaderMap, csrf_token: &str) -> Result<(), Failure> {
        check_origin(headers)?;
        // Comparing digests takes a time that tells nothing of the token.
        if self.session.is_none() || Digest::of(csrf_token) != Digest::of(self.csrf_token()) {
            return Err(Failure::forbidden(
                "this form is from another session; reload the page, and try again",
            ));
        }
        Ok(())
    }

    pub async fn sign_out(&self) -> Result<Response, Failure> {
        self.database().end_session(self.session.as_deref().unwrap_or_default()).await?;
        Ok(self.set_cookie("", Duration::ZERO, "/"))
    }

    fn set_cookie(&self, secret: &str, lasts: Duration, next: &str) -> Response {
        // Browsers take a secure cookie from localhost too.
        let is_plain =
            self.service.settings.access.public_url.as_ref().is_some_and(|url| url.starts_with("http:"));
        let cookie = Cookie::build((SESSION_COOKIE, secret.to_owned()))
            .path("/")
            .http_only(true)
            .secure(!is_plain)
            .same_site(SameSite::Lax);
        let cookie = cookie.max_age(lasts.try_into().unwrap_or_default());
        (CookieJar::new().add(cookie), go_to(next)).into_response()
    }
}

/// Leads only to a page of this service.
pub fn go_to(path: &str) -> Redirect {
    let is_ours = path.starts_with('/')
        && !path.starts_with("//")
        && path.chars().all(|c| c.is_ascii_graphic() && c != '\\');
    Redirect::to(if is_ours { path } else { "/" })
}

fn check_origin(headers: &HeaderMap) -> Result<(), Failure> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_ours = match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => origin.split_once("://").is_some_and(|(_, host)| Some(host) == text("host")),
        (None, None) => true,
    };
    is_ours.then_some(()).ok_or_else(|| Failure::forbidden("this form was sent from another site"))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SignIn {
    token: String,
    next: String,
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    visitor: &'a Visitor,
    next: &'a str,
    was_refused: bool,
}

pub async fn form(visitor: Visitor, Query(SignIn { next, .. }): Query<SignIn>) -> Page {
    render(&SignInPage { visitor: &visitor, next: &next, was_refused: false })
}

pub async fn sign_in(
    visitor: Visitor,
    headers: HeaderMap,
    Form(SignIn { token, next }): Form<SignIn>,
) -> Result<Response, Failure> {
    check_origin(&headers)?;
    Ok(match visitor.database().begin_session(token.trim()).await? {
        Some(secret) => visitor.set_cookie(&secret, SESSION_TIME, &next),
        None => {
            (StatusCode::FORBIDDEN, render(&SignInPage { visitor: &visitor, next: &next, was_refused: true }))
                .into_response()
        }
    })
}
