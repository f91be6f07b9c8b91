//! The lists of statements: all of them, and those that are proved.

use std::collections::BTreeSet;

use askama::Template;
use axum::extract::Query;
use proofhouse_core::{HarnessId, Status, SubmissionId, in_words};
use proofhouse_store::{Filter, StatementRow};

use super::format;
use super::html::{Page, asset, link, render};
use super::session::Visitor;
use crate::services::{StatementSearch, page_size};

/// Links to the first page and the next, where there are such.
pub struct Paging {
    pub first: Option<String>,
    pub next: Option<String>,
}

impl Paging {
    pub fn of_statements(path: &str, search: &StatementSearch, next: Option<String>) -> Self {
        let at = |cursor| link(path, StatementSearch { cursor, ..search.clone() });
        Self { first: (!search.cursor.is_empty()).then(|| at(String::new())), next: next.map(at) }
    }
}

#[derive(Template)]
#[template(path = "statements.html")]
struct List<'a> {
    visitor: &'a Visitor,
    search: &'a StatementSearch,
    kinds: BTreeSet<String>,
    count: i64,
    rows: Vec<StatementRow>,
    paging: Paging,
}

pub async fn list(visitor: Visitor, Query(search): Query<StatementSearch>) -> Page {
    let (database, filter) = (visitor.database(), search.filter()?);
    let page = database.statements(&filter, page_size(search.limit)).await?;
    render(&List {
        visitor: &visitor,
        search: &search,
        kinds: database.totals().await?.into_iter().map(|total| total.kind).collect(),
        count: database.count_statements(&filter).await?,
        rows: page.items,
        paging: Paging::of_statements("/statements", &search, page.next),
    })
}

/// A row of `PROOFS.md`.
struct ProvedHarness<'a> {
    id: &'a HarnessId,
    rows: &'a [StatementRow],
    failures: String,
    builds: String,
    /// The submissions that have the proofs, and whether their files are the repository's.
    proofs: Vec<(SubmissionId, bool)>,
}

#[derive(Template)]
#[template(path = "proofs.html")]
struct Proofs<'a> {
    visitor: &'a Visitor,
    harnesses: Vec<ProvedHarness<'a>>,
    paging: Paging,
}

pub fn by_harness(rows: &[StatementRow]) -> impl Iterator<Item = (&HarnessId, &[StatementRow])> {
    rows.chunk_by(|a, b| a.statement.id.harness == b.statement.id.harness)
        .map(|rows| (&rows[0].statement.id.harness, rows))
}

pub async fn proofs(visitor: Visitor, Query(search): Query<StatementSearch>) -> Page {
    let filter = Filter { status: Some(Status::Proved), ..search.filter()? };
    let page = visitor.database().statements(&filter, page_size(search.limit.or(Some(1000)))).await?;
    let format = visitor.service.format().await?;
    let harnesses = by_harness(&page.items).map(|(id, rows)| {
        let failures = BTreeSet::from_iter(rows.iter().filter_map(|row| format.allowances(&row.statement)));
        let builds = BTreeSet::from_iter(rows.iter().flat_map(|row| row.statement.builds.clone()));
        let mut proofs = Vec::from_iter(rows.iter().filter_map(|row| Some((row.proof?, row.in_repository))));
        proofs.sort_by_key(|(id, _)| id.0);
        proofs.dedup();
        ProvedHarness {
            id,
            rows,
            failures: in_words(&Vec::from_iter(failures)),
            builds: in_words(&Vec::from_iter(builds)),
            proofs,
        }
    });
    render(&Proofs {
        visitor: &visitor,
        harnesses: harnesses.collect(),
        paging: Paging::of_statements("/proofs", &search, page.next.clone()),
    })
}
