//! An account's batches of attempts.

use askama::Template;
use axum::extract::{Path, Query};
use proofhouse_core::attempt::Batch;
use proofhouse_store::Scores;
use serde::Deserialize;

use super::format;
use super::histogram::{Bar, histogram};
use super::html::{Page, asset, link, render};
use super::session::Visitor;
use super::statements::Paging;
use crate::services::{given, page_size};

const MAX_SUBJECTS: usize = 1000;

#[derive(Template)]
#[template(path = "batches.html")]
struct List<'a> {
    visitor: &'a Visitor,
    batches: Vec<Batch>,
    paging: Paging,
}

#[derive(Deserialize)]
pub struct Cursor {
    #[serde(default)]
    cursor: String,
}

pub async fn list(visitor: Visitor, Query(Cursor { cursor }): Query<Cursor>) -> Page {
    let page =
        visitor.signed_in()?.batches(given(&cursor, "a cursor from this page")?, page_size(None)).await?;
    let paging = Paging {
        first: (!cursor.is_empty()).then(|| "/attempts".into()),
        next: page.next.map(|id| link("/attempts", [("cursor", id.to_string())])),
    };
    render(&List { visitor: &visitor, batches: page.items, paging })
}

#[derive(Template)]
#[template(path = "batch.html")]
struct BatchPage<'a> {
    visitor: &'a Visitor,
    batch: Batch,
    scores: Scores,
    times: Vec<Bar>,
}

impl BatchPage<'_> {
    fn solved(&self) -> usize {
        self.scores.subjects.iter().filter(|subject| subject.accepted > 0).count()
    }

    fn tallest_bar(&self) -> usize {
        self.times.iter().map(|bar| bar.count).max().unwrap_or(1)
    }
}

pub async fn page(visitor: Visitor, Path(id): Path<String>) -> Page {
    let batch = visitor.signed_in()?.batch(id.parse().unwrap_or_default()).await?;
    let scores = visitor.database().scores(batch.id).await?;
    render(&BatchPage { visitor: &visitor, batch, times: histogram(&scores.seconds), scores })
}
