//! The maintainers' inbox.

use askama::Template;
use axum::extract::{Path, Query};
use proofhouse_core::finding::{BuildProblem, Finding, FindingId, FindingState};
use proofhouse_core::{Files, printable};
use proofhouse_store::AuditEntry;

use super::format;
use super::html::{Page, asset, link, render};
use super::session::Visitor;
use super::statements::Paging;
use crate::services::{FindingDetail, FindingSearch};

#[derive(Template)]
#[template(path = "findings.html")]
struct Inbox<'a> {
    visitor: &'a Visitor,
    search: &'a FindingSearch,
    findings: Vec<Finding>,
    problems: Vec<BuildProblem>,
    paging: Paging,
}

pub async fn inbox(visitor: Visitor, Query(search): Query<FindingSearch>) -> Page {
    let (page, problems) =
        (visitor.maintainer()?.findings(&search).await?, visitor.maintainer()?.build_problems().await?);
    let at = |cursor| link("/findings", FindingSearch { cursor, ..search.clone() });
    let paging = Paging {
        first: (!search.cursor.is_empty()).then(|| at(String::new())),
        next: page.next.map(|id| at(id.to_string())),
    };
    render(&Inbox { visitor: &visitor, search: &search, findings: page.items, problems, paging })
}

#[derive(Template)]
#[template(path = "finding.html")]
struct FindingPage<'a> {
    visitor: &'a Visitor,
    finding: Finding,
    publishes: Files,
    audit: Vec<AuditEntry>,
}

pub async fn page(visitor: Visitor, Path(id): Path<FindingId>) -> Page {
    let FindingDetail { finding, publishes, audit } = visitor.maintainer()?.finding_in_detail(id).await?;
    render(&FindingPage { visitor: &visitor, finding, publishes, audit })
}
