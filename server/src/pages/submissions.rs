//! Submissions, and the checks of pull requests that are made of them.

use askama::Template;
use axum::extract::{Path, Query};
use chrono::Utc;
use proofhouse_core::pull_request::{Check, CheckId, CheckState, Subject};
use proofhouse_core::{ListedSubmission, Purpose, State, StepTime, Submission, Verdict};
use proofhouse_queue::StepRecord;

use super::format;
use super::html::{Page, asset, link, render};
use super::session::Visitor;
use super::statements::Paging;
use super::timeline::Timeline;
use super::verdicts::{Fault, Judged, judged};
use crate::http::parse_id;
use crate::services;
use crate::services::{Changes, SubmissionSearch};

#[derive(Template)]
#[template(path = "submissions.html")]
struct List<'a> {
    visitor: &'a Visitor,
    search: &'a SubmissionSearch,
    submissions: Vec<ListedSubmission>,
    paging: Paging,
}

pub async fn list(visitor: Visitor, Query(search): Query<SubmissionSearch>) -> Page {
    let page = search.run(visitor.signed_in()?).await?;
    let at = |cursor| link("/submissions", SubmissionSearch { cursor, ..search.clone() });
    let paging = Paging {
        first: (!search.cursor.is_empty()).then(|| at(String::new())),
        next: page.next.map(|id| at(id.to_string())),
    };
    render(&List { visitor: &visitor, search: &search, submissions: page.items, paging })
}

#[derive(Template)]
#[template(path = "submission.html")]
struct SubmissionPage<'a> {
    visitor: &'a Visitor,
    submission: &'a Submission,
    verdicts: Vec<Judged>,
    timeline: Option<Timeline>,
    running: Vec<&'a StepRecord>,
}

impl SubmissionPage<'_> {
    fn is_done(&self) -> bool {
        self.submission.state == State::Done
    }

    fn can_be_retried(&self) -> bool {
        self.is_done() && matches!(self.submission.purpose, Purpose::Request | Purpose::Upkeep)
    }

    fn costly_steps(&self) -> impl Iterator<Item = (&'static str, &Vec<StepTime>)> {
        let timing = self.submission.timing.iter();
        let lists = timing.flat_map(|timing| {
            [("Critical path", &timing.critical_path), ("Slowest files", &timing.slowest_files)]
        });
        lists.filter(|(_, steps)| !steps.is_empty())
    }

    fn estimate(&self) -> String {
        match self.submission.expected_at.map(|at| (at - Utc::now()).to_std()) {
            Some(Ok(left)) => format!("about {} left", format::duration(left)),
            Some(Err(_)) => "taking longer than expected".into(),
            None if self.submission.state == State::Queued => "waiting for a worker".into(),
            None => "reading the files".into(),
        }
    }
}

pub async fn page(visitor: Visitor, Path(id): Path<String>) -> Page {
    let submission = visitor.signed_in()?.submission(parse_id(&id)).await?;
    let steps = visitor.database().queue.steps_of(submission.id).await?;
    render(&SubmissionPage {
        visitor: &visitor,
        submission: &submission,
        verdicts: judged(&visitor.service, &submission).await?,
        timeline: Timeline::of(&submission, &steps, Utc::now()),
        running: steps.iter().filter(|step| step.state == "running").collect(),
    })
}

#[derive(Template)]
#[template(path = "check.html")]
struct CheckPage<'a> {
    visitor: &'a Visitor,
    check: &'a Check,
    changes: Changes<'a>,
    faults: Vec<Fault>,
    verdicts: Vec<Judged>,
    /// The page of the subject's current check, if this is no longer that.
    newer: Option<CheckId>,
}

pub fn name_of(subject: &Subject) -> String {
    match subject {
        Subject::PullRequest(number) => format!("Pull request #{number}"),
        Subject::MergeGroup { last, .. } => format!("Merge group of #{last}"),
    }
}

pub async fn check(visitor: Visitor, Path(id): Path<CheckId>) -> Page {
    let check = visitor.service.check(id).await?;
    let mut verdicts = Vec::new();
    for submission in &check.submissions {
        verdicts.extend(judged(&visitor.service, submission).await?);
    }
    let newer = if check.current { None } else { visitor.database().current_check(&check.subject).await? };
    render(&CheckPage {
        visitor: &visitor,
        check: &check,
        changes: services::changes(&check),
        faults: check.plan.all_faults().map(|fault| Fault::of(fault, &[])).collect(),
        verdicts,
        newer: newer.map(|check| check.id),
    })
}
