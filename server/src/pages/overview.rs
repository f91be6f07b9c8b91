use askama::Template;
use chrono::{DateTime, Utc};
use proofhouse_core::finding::FindingState;
use proofhouse_core::{Kind, ListedSubmission, StatementId, Status};
use proofhouse_store::{Alarm, QueueState, SubmissionFilter, Total};

use super::chart::Chart;
use super::format;
use super::html::{Page, asset, link, render};
use super::session::Visitor;

const RECENT: usize = 10;

#[derive(Template)]
#[template(path = "overview.html")]
struct Overview<'a> {
    visitor: &'a Visitor,
    totals: Vec<Total>,
    chart: Option<Chart>,
    recent: Vec<(StatementId, DateTime<Utc>)>,
    backstage: Option<Backstage>,
}

/// What only maintainers see.
struct Backstage {
    queue: QueueState,
    alarms: Vec<Alarm>,
    has_private_findings: bool,
    submissions: Vec<ListedSubmission>,
}

impl Overview<'_> {
    /// Those that some statement has.
    fn statuses(&self) -> Vec<&'static str> {
        Status::names().iter().copied().filter(|status| self.count("", status) > 0).collect()
    }

    fn kinds(&self) -> Vec<String> {
        let kinds = self.totals.iter().filter_map(|total| total.kind.parse::<Kind>().ok());
        std::collections::BTreeSet::from_iter(kinds).iter().map(ToString::to_string).collect()
    }

    /// An empty `kind` or `status` stands for any.
    fn count(&self, kind: &str, status: &str) -> i64 {
        let wanted = |total: &&Total| {
            (kind.is_empty() || total.kind == kind)
                && (status.is_empty() || total.status.to_string() == status)
        };
        self.totals.iter().filter(wanted).map(|total| total.count).sum()
    }

    fn filtered(&self, kind: &str, status: &str) -> String {
        link("/statements", [("kind", kind), ("status", status)])
    }
}

pub async fn page(visitor: Visitor) -> Page {
    let database = visitor.database();
    let proved = database.proved_at().await?;
    let backstage = if visitor.is_maintainer() {
        let submissions = database.submissions(&SubmissionFilter::default(), RECENT as u32).await?.items;
        let has_private_findings =
            !database.findings(Some(FindingState::Private), None, 1).await?.items.is_empty();
        Some(Backstage {
            has_private_findings,
            queue: database.queue_state().await?,
            alarms: database.alarms().await?,
            submissions,
        })
    } else {
        None
    };
    render(&Overview {
        visitor: &visitor,
        totals: database.totals().await?,
        chart: Chart::of(&Vec::from_iter(proved.iter().map(|(_, at)| *at)), Utc::now()),
        recent: proved.into_iter().rev().take(RECENT).collect(),
        backstage,
    })
}
