//! Unit proofs and lemmas, apart from the proofs.

use askama::Template;
use axum::extract::Query;
use proofhouse_core::{Kind, figures_in_words};
use proofhouse_store::{Filter, StatementRow};

use super::coverage::Coverage;
use super::format;
use super::html::{Page, asset, render};
use super::session::Visitor;
use super::statements::Paging;
use crate::services::{Failure, StatementSearch, page_size};

#[derive(Template)]
#[template(path = "evidence.html")]
struct Evidence<'a> {
    visitor: &'a Visitor,
    kind: Kind,
    rows: Vec<StatementRow>,
    paging: Paging,
    coverage: Option<Coverage>,
}

impl Evidence<'_> {
    fn figures(&self, row: &StatementRow) -> String {
        Vec::from_iter(figures_in_words(&row.figures)).join(", ")
    }
}

pub async fn page(visitor: Visitor, Query(search): Query<StatementSearch>) -> Page {
    let rows_of = async |kind: &Kind| {
        let filter = Filter { kind: Some(kind.to_string()), ..search.filter()? };
        Ok::<_, Failure>(visitor.database().statements(&filter, page_size(search.limit)).await?)
    };
    let asked = search.kind.parse().ok().filter(Kind::is_of_code);
    let mut kind = asked.clone().unwrap_or(Kind::UnitProof);
    let mut page = rows_of(&kind).await?;
    // A Go module has no other kind.
    if asked.is_none() && page.items.is_empty() {
        let of_go = rows_of(&Kind::Go).await?;
        if !of_go.items.is_empty() {
            (kind, page) = (Kind::Go, of_go);
        }
    }
    render(&Evidence {
        visitor: &visitor,
        kind,
        coverage: Coverage::behind(&page.items, &visitor).await?,
        rows: page.items,
        paging: Paging::of_statements("/evidence", &search, page.next),
    })
}
