//! The maintainers' inbox.

use askama::Template;
use axum::Json;
use axum::extract::{Path, Query};
use proofhouse_core::finding::{BuildProblem, Finding, FindingId, FindingState};
use proofhouse_core::{Files, printable};
use proofhouse_store::AuditEntry;

use super::statements::Paging;
use super::{Page, Visitor, asset, format, link, render};
use crate::api::findings::{self, FindingDetail, Search};

#[derive(Template)]
#[template(path = "findings.html")]
struct Inbox<'a> {
    visitor: &'a Visitor,
    search: &'a Search,
    findings: Vec<Finding>,
    problems: Vec<BuildProblem>,
    paging: Paging,
}

pub async fn inbox(visitor: Visitor, Query(search): Query<Search>) -> Page {
    let Json(page) = findings::list(visitor.maintainer()?, Query(search.clone())).await?;
    let Json(problems) = findings::build_problems(visitor.maintainer()?).await?;
    let at = |cursor| link("/findings", Search { cursor, ..search.clone() });
    let paging = Paging {
        first: (!search.cursor.is_empty()).then(|| at(String::new())),
        next: page.next.map(|id| at(id.to_string())),
    };
    render(&Inbox {
        visitor: &visitor,
        search: &search,
        findings: page.items,
        problems: problems.items,
        paging,
    })
}

#[derive(Template)]
#[template(path = "finding.html")]
struct FindingPage<'a> {
    visitor: &'a Visitor,
    finding: Finding,
    publishes: Files,
    audit: Vec<AuditEntry>,
}

pub async fn page(visitor: Visitor, id: Path<FindingId>) -> Page {
    let Json(FindingDetail { finding, publishes, audit }) = findings::show(visitor.maintainer()?, id).await?;
    render(&FindingPage { visitor: &visitor, finding, publishes, audit })
}
