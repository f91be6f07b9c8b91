//! Tells GitHub how each check stands: as a check run, or as a commit status.

use anyhow::{Context, Result};
use proofhouse_core::pull_request::{Check, CheckState};
use proofhouse_core::{Diagnostic, TracedLine};
use proofhouse_queue::Event;
use proofhouse_store::Unreported;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::checks::{Checks, TICK};
use super::markdown::cut;
use super::{Credentials, report};
use crate::services;

/// What a maintainer makes required.
const NAME: &str = "proofhouse";
/// What GitHub takes in one request. More would need several, which a retry could not repeat safely.
const MAX_ANNOTATIONS: usize = 50;
/// After this many tries, a superseded check stops holding up those behind it.
const MAX_TRIES_WHEN_SUPERSEDED: u32 = 5;

#[derive(Deserialize)]
struct Run {
    id: i64,
    external_id: Option<String>,
    status: String,
}

impl Checks<'_> {
    pub(super) async fn keep_reporting(&self) -> Result<()> {
        loop {
            let mut events = self.service.events.subscribe();
            match self.service.database.next_unreported().await? {
                Some(due) => self.report(&due).await?,
                None => {
                    events
                        .wait_for(TICK, |event| matches!(event, Event::GitHub | Event::SubmissionDone(_)))
                        .await
                }
            }
        }
    }

    /// Only a failure of the database is returned. After any other, the check comes due again.
    async fn report(&self, due: &Unreported) -> Result<()> {
        let database = &self.service.database;
        let check = database.check(due.id).await?.context("a check is gone")?;
        if check.awaits_a_new_plan() {
            tokio::time::sleep(TICK).await;
        }
        let (state, title) = (check.state(), services::title(&check));
        let is_app = matches!(self.settings.credentials, Credentials::App(_));
        let is_needless = match state {
            CheckState::Pending => due.reported.as_ref() == Some(&title),
            // A merge queue takes `cancelled` for a failure, however soon a new run follows.
            CheckState::Superseded if due.is_followed && (due.tries == 0 || !is_app) => {
                return Ok(database.hand_over(check.id).await?);
            }
            CheckState::Superseded => {
                due.reported.is_none() && due.run.is_none() && due.tries == 0
                    || due.tries >= MAX_TRIES_WHEN_SUPERSEDED
            }
            _ => false,
        };
        let mut run = due.run;
        if !is_needless {
            database.trying_to_report(check.id).await?;
            let sent = if is_app {
                self.send_run(&check, &title, due).await
            } else {
                self.send_status(&check, &title).await.map(|()| None)
            };
            match sent {
                Ok(id) => run = id,
                Err(error) => {
                    tracing::warn!("cannot report on {} yet: {error:#}", check.subject);
                    return Ok(());
                }
            }
        }
        Ok(database.reported(check.id, run, &title, state != CheckState::Pending).await?)
    }

    fn link(&self, check: &Check) -> Option<String> {
        self.service.settings.access.public_url.as_ref().map(|url| format!("{url}/checks/{}", check.id))
    }

    async fn send_status(&self, check: &Check, title: &str) -> Result<()> {
        let state = match check.state() {
            CheckState::Pending => "pending",
            CheckState::Passed => "success",
            CheckState::Failed | CheckState::Held => "failure",
            CheckState::NotJudged | CheckState::Superseded => "error",
        };
        let status = json!({ "context": NAME, "state": state, "description": cut(title, 140), "target_url": self.link(check) });
        self.client.write(Method::POST, &format!("/statuses/{}", check.head), &status).await.map(drop)
    }

    /// Returns the run's id.
    async fn send_run(&self, check: &Check, title: &str, due: &Unreported) -> Result<Option<i64>> {
        let mut run = due.run;
        // An earlier try may have arrived. Another would make a second run, or repeat its annotations.
        if due.tries > 0 {
            let path = format!("/commits/{}/check-runs", check.head);
            let runs: Vec<Run> =
                self.client.list(&path, &[("check_name", NAME), ("filter", "all")], "/check_runs").await?;
            match runs.into_iter().find(|run| run.external_id == Some(check.id.to_string())) {
                Some(found) if found.status == "completed" => return Ok(Some(found.id)),
                found => run = found.map(|found| found.id).or(run),
            }
        }
        let mut body = run_body(check, title, self.link(check).as_deref());
        let answer = match run {
            Some(id) => self.client.write(Method::PATCH, &format!("/check-runs/{id}"), &body).await?,
            None if !check.current => return Ok(None),
            None => {
                body["head_sha"] = json!(check.head);
                self.client.write(Method::POST, "/check-runs", &body).await?
            }
        };
        Ok(Some(answer["id"].as_i64().context("GitHub gave the run no id")?))
    }
}

fn run_body(check: &Check, title: &str, link: Option<&str>) -> Value {
    let mut body = json!({
        "name": NAME,
        "external_id": check.id,
        "status": "in_progress",
        "output": { "title": title, "summary": report::summary(check, link) },
    });
    if let Some(link) = link {
        body["details_url"] = json!(link);
    }
    // Never `neutral` or `skipped`, which a required check takes for a pass.
    let conclusion = match check.state() {
        CheckState::Pending => return body,
        CheckState::Passed => "success",
        CheckState::Failed => "failure",
        CheckState::Held => "action_required",
        CheckState::NotJudged | CheckState::Superseded => "cancelled",
    };
    (body["status"], body["conclusion"]) = (json!("completed"), json!(conclusion));
    if check.current {
        body["output"]["annotations"] = annotations(check).take(MAX_ANNOTATIONS).collect();
    }
    body
}

/// Columns are left out: Rocq counts them in bytes, and GitHub does not.
fn annotations(check: &Check) -> impl Iterator<Item = Value> {
    let faults = services::faults(check);
    let step = |(heading, fault): &(String, Diagnostic)| {
        let on_the_way = (1..)
            .zip(&fault.trace)
            .filter(|(_, it)| (Some(&it.path), Some(it.line)) != (fault.path.as_ref(), fault.line));
        let annotation = |(number, TracedLine { path, line, .. }): (usize, &TracedLine)| {
            json!({
                "path": path,
                "start_line": line.max(&1),
                "end_line": line.max(&1),
                "annotation_level": "notice",
                "title": cut(heading, 255),
                "message": format!("Step {number} of {} on the way to {}", fault.trace.len(), fault.place()),
            })
        };
        Vec::from_iter(on_the_way.map(annotation))
    };
    // Those nearest to a failure go first, since not all may fit.
    let steps = Vec::from_iter(faults.iter().flat_map(|fault| step(fault).into_iter().rev()));
    let failures = faults.into_iter().filter_map(|(heading, fault)| {
        let line = fault.line.unwrap_or(1).max(1);
        Some(json!({
            "path": fault.path?,
            "start_line": line,
            "end_line": line,
            "annotation_level": "failure",
            "title": cut(&heading, 255),
            "message": cut(if fault.message.trim().is_empty() { &heading } else { &fault.message }, 64_000),
        }))
    });
    failures.chain(steps)
}
