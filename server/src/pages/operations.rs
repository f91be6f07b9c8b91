//! The maintainers' pages.

use askama::Template;
use axum::extract::{Path, Query};
use proofhouse_core::engine::Description;
use proofhouse_core::pull_request::Check;
use proofhouse_core::{EngineName, ListedSubmission, State, Toolchain, ToolchainName, Verdict};
use proofhouse_store::{Alarm, AuditEntry, CatalogState, Preview, QueueState, SubmissionFilter, TokenInfo};

use super::format;
use super::html::{Page, asset, link, render};
use super::session::Visitor;
use super::statements::Paging;
use super::submissions::name_of;
use super::verdicts::{Fault, Judged};
use crate::services;
use crate::services::{Failure, Older};

const SHOWN: u32 = 25;

#[derive(Template)]
#[template(path = "operations.html")]
struct QueuePage<'a> {
    visitor: &'a Visitor,
    queue: QueueState,
    alarms: Vec<Alarm>,
    submissions: Vec<ListedSubmission>,
    checks: Vec<Check>,
    catalog: CatalogState,
    /// Those of the usual engine, which can be previewed.
    images: Vec<Image>,
}

struct Image {
    toolchain: Toolchain,
    description: Description,
    is_active: bool,
}

async fn image(visitor: &Visitor, toolchain: Toolchain) -> Result<Image, Failure> {
    let active = visitor.database().active_toolchain(&ToolchainName::usual(&toolchain.engine)).await?;
    let is_active = active.is_some_and(|active| active.image == toolchain.image);
    Ok(Image { description: visitor.service.describe(&toolchain), toolchain, is_active })
}

pub async fn queue(visitor: Visitor) -> Page {
    visitor.maintainer()?;
    let (database, mut submissions) = (visitor.database(), Vec::new());
    for state in [State::Running, State::Queued] {
        let filter = SubmissionFilter { state: Some(state), ..SubmissionFilter::default() };
        submissions.extend(database.submissions(&filter, SHOWN).await?.items);
    }
    let toolchains = database.toolchains(&EngineName::default()).await?;
    render(&QueuePage {
        visitor: &visitor,
        queue: database.queue_state().await?,
        alarms: database.alarms().await?,
        submissions,
        checks: database.current_checks(SHOWN).await?,
        catalog: visitor.service.loaded_catalog().await?,
        images: futures::future::try_join_all(
            toolchains.into_iter().map(|toolchain| image(&visitor, toolchain)),
        )
        .await?,
    })
}

#[derive(Template)]
#[template(path = "preview.html")]
struct PreviewPage<'a> {
    visitor: &'a Visitor,
    preview: &'a Preview,
    image: Image,
    verdicts: Vec<Judged>,
}

pub async fn preview(visitor: Visitor, Path(name): Path<String>) -> Page {
    let preview = visitor.maintainer()?.preview(&name).await?;
    let image = image(&visitor, visitor.maintainer()?.known_toolchain(&name).await?).await?;
    let verdicts = preview.broken.iter().map(|broken| Judged {
        submission: broken.submission,
        result: broken.result.clone(),
        faults: broken.result.diagnostics.iter().take(1).map(|fault| Fault::of(fault, &[])).collect(),
    });
    render(&PreviewPage { visitor: &visitor, preview: &preview, image, verdicts: verdicts.collect() })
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
    let page = visitor.maintainer()?.audit_log(&older).await?;
    let paging = Paging { first, next: page.next.map(|id| link(PATH, [("cursor", id)])) };
    render(&AuditPage { visitor: &visitor, entries: page.items, paging })
}
