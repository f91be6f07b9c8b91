//! The maintainers' pages.

use askama::Template;
use axum::Json;
use axum::extract::{Path, Query};
use proofhouse_core::pull_request::Check;
use proofhouse_core::{Checker, ListedSubmission, State, Verdict};
use proofhouse_store::{Alarm, AuditEntry, CatalogState, Preview, Queue, SubmissionFilter, TokenInfo};

use super::statements::Paging;
use super::submissions::name_of;
use super::verdicts::{Fault, Judged};
use super::{Page, Visitor, asset, format, link, render};
use crate::api::maintenance::{self, Older};
use crate::api::{Problem, loaded_catalog};
use crate::github::report;

const SHOWN: u32 = 25;

#[derive(Template)]
#[template(path = "operations.html")]
struct QueuePage<'a> {
    visitor: &'a Visitor,
    queue: Queue,
    alarms: Vec<Alarm>,
    submissions: Vec<ListedSubmission>,
    checks: Vec<Check>,
    catalog: CatalogState,
    checkers: Vec<Checker>,
    active: Option<Checker>,
}

impl QueuePage<'_> {
    fn is_active(&self, checker: &Checker) -> bool {
        self.active.as_ref().is_some_and(|active| active.image == checker.image)
    }
}

pub async fn queue(visitor: Visitor) -> Page {
    visitor.maintainer()?;
    let (database, mut submissions) = (visitor.database(), Vec::new());
    for state in [State::Running, State::Queued] {
        let filter = SubmissionFilter { state: Some(state), ..SubmissionFilter::default() };
        submissions.extend(database.submissions(&filter, SHOWN).await?.items);
    }
    render(&QueuePage {
        visitor: &visitor,
        queue: database.queue().await?,
        alarms: database.alarms().await?,
        submissions,
        checks: database.current_checks(SHOWN).await?,
        catalog: loaded_catalog(&visitor.service).await?,
        checkers: database.checkers().await?,
        active: database.active_checker().await?,
    })
}

#[derive(Template)]
#[template(path = "preview.html")]
struct PreviewPage<'a> {
    visitor: &'a Visitor,
    preview: &'a Preview,
    checker: Checker,
    is_active: bool,
    verdicts: Vec<Judged>,
}

pub async fn preview(visitor: Visitor, Path(image): Path<String>) -> Page {
    let preview = visitor.maintainer()?.preview(&image).await?;
    let checker =
        visitor.database().checkers().await?.into_iter().find(|checker| checker.image == preview.image);
    let verdicts = preview.broken.iter().map(|broken| Judged {
        submission: broken.submission,
        result: broken.result.clone(),
        faults: broken.result.diagnostics.iter().take(1).map(|fault| Fault::of(fault, &[])).collect(),
    });
    render(&PreviewPage {
        visitor: &visitor,
        preview: &preview,
        checker: checker.ok_or_else(|| Problem::not_found("there is no such image"))?,
        is_active: visitor
            .database()
            .active_checker()
            .await?
            .is_some_and(|active| active.image == preview.image),
        verdicts: verdicts.collect(),
    })
}

#[derive(Template)]
#[template(path = "tokens.html")]
struct TokensPage<'a> {
    visitor: &'a Visitor,
    tokens: Vec<TokenInfo>,
    created: Option<String>,
}

pub async fn tokens(visitor: Visitor) -> Page {
    tokens_with(&visitor, None).await
}

/// Also shows a token that was just `created`.
pub async fn tokens_with(visitor: &Visitor, created: Option<String>) -> Page {
    visitor.maintainer()?;
    render(&TokensPage { visitor, tokens: visitor.database().tokens().await?, created })
}

#[derive(Template)]
#[template(path = "audit.html")]
struct AuditPage<'a> {
    visitor: &'a Visitor,
    entries: Vec<AuditEntry>,
    paging: Paging,
}

pub async fn audit_log(visitor: Visitor, older: Query<Older>) -> Page {
    const PATH: &str = "/operations/audit";
    let first = older.cursor.map(|_| PATH.into());
    let Json(page) = maintenance::audit_log(visitor.maintainer()?, older).await?;
    let paging = Paging { first, next: page.next.map(|id| link(PATH, [("cursor", id)])) };
    render(&AuditPage { visitor: &visitor, entries: page.items, paging })
}
