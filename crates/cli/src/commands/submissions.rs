//! `status`, `logs` and `cancel`.

use std::pin::pin;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use console::style;
use eventsource_stream::Eventsource;
use futures::StreamExt;
use proofhouse_core::{
    ListedResult, ListedSubmission, Output, State, Submission, SubmissionId, decode_text, printable,
};
use proofhouse_store::{Identity, SubmissionPage};
use reqwest::{Method, StatusCode};
use serde_json::json;

use crate::client::{Client, patiently};
use crate::login::ServerOptions;
use crate::{checked, terminal};

#[derive(Args)]
pub struct Status {
    /// The submission [default: list the newest ones]
    id: Option<SubmissionId>,
    /// Wait for the submission's verdicts, and exit as `submit` does
    #[arg(long, requires = "id")]
    wait: bool,
    /// List only those for this statement, harness or project
    #[arg(long, value_name = "ID", conflicts_with = "id")]
    statement: Option<String>,
    /// List only those that are queued, running or done
    #[arg(long, conflicts_with = "id")]
    state: Option<State>,
    /// How many to list
    #[arg(long, default_value = "20", value_name = "N")]
    limit: u32,
    #[command(flatten)]
    server: ServerOptions,
}

pub async fn status(arguments: Status) -> Result<ExitCode> {
    let (client, as_json) = (arguments.server.client()?, arguments.server.json);
    let Some(id) = arguments.id else {
        let query =
            [("statement", arguments.statement), ("state", arguments.state.map(|state| state.to_string()))];
        let page = own_submissions(&client, &query, arguments.limit).await?;
        if as_json {
            terminal::json(&page)
        } else {
            list(&page.items)
        }
        return Ok(ExitCode::SUCCESS);
    };
    let mut submission = client.json(&format!("/api/v1/submissions/{id}")).await?;
    if arguments.wait {
        submission = client.finished(submission).await?;
    }
    show(&submission, as_json);
    Ok(if arguments.wait { checked::status(&submission) } else { 0 }.into())
}

/// A maintainer would otherwise get everyone's.
async fn own_submissions(
    client: &Client,
    query: &[(&str, Option<String>)],
    limit: u32,
) -> Result<SubmissionPage> {
    let Identity { account, .. } = client.json("/api/v1/me").await?;
    let request = client.request(Method::GET, "/api/v1/submissions").query(query);
    client.call(request.query(&json!({ "account": account, "limit": limit }))).await
}

fn list(submissions: &[ListedSubmission]) {
    let row = |submission: &ListedSubmission, result: &ListedResult| {
        let verdict = result.verdict.map_or(submission.state.to_string(), |verdict| verdict.to_string());
        [
            submission.id.to_string(),
            result.statement.to_string(),
            if result.revoked { "revoked".into() } else { verdict },
            result.reason.map_or("-".into(), |reason| reason.to_string()),
            submission.created_at.to_rfc3339_opts(chrono::SecondsFormat::Secs, true),
        ]
    };
    let rows = submissions
        .iter()
        .flat_map(|submission| submission.results.iter().map(move |result| row(submission, result)));
    terminal::table(["id", "statement", "verdict", "reason", "sent"], rows);
}

fn show(submission: &Submission, as_json: bool) {
    let Submission { id, state, steps, results, .. } = submission;
    terminal::answer(
        as_json,
        submission,
        format!("{id} is {state}: {} of {} steps, {} from the cache", steps.done, steps.total, steps.cached),
    );
    results.iter().filter(|_| !as_json).for_each(|result| terminal::result(result, |_| None));
}

#[derive(Args)]
pub struct Cancel {
    id: SubmissionId,
    #[command(flatten)]
    server: ServerOptions,
}

pub async fn cancel(Cancel { id, server }: Cancel) -> Result<()> {
    let client = server.client()?;
    show(
        &client.call(client.request(Method::POST, &format!("/api/v1/submissions/{id}/cancel"))).await?,
        server.json,
    );
    Ok(())
}

#[derive(Args)]
pub struct Logs {
    /// The submission [default: the newest]
    id: Option<SubmissionId>,
    /// Go on printing until it is done. With --json, each piece is a line
    #[arg(long, short)]
    follow: bool,
    #[command(flatten)]
    server: ServerOptions,
}

pub async fn logs(Logs { id, follow, server }: Logs) -> Result<()> {
    let client = server.client()?;
    let id = match id {
        Some(id) => id,
        None => {
            own_submissions(&client, &[], 1).await?.items.first().context("there is no submission yet")?.id
        }
    };
    let path = format!("/api/v1/submissions/{id}");
    if !follow {
        let log = client.get(&format!("{path}/log")).await?;
        let log = decode_text(&log);
        terminal::answer(server.json, &json!({ "log": log }), log.trim_end());
        return Ok(());
    }
    client.json::<Submission>(&path).await?;
    follow_log(&client, &path, server.json).await?;
    if !server.json {
        show(&client.json(&path).await?, false);
    }
    Ok(())
}

/// Takes the stream up again wherever it breaks off.
async fn follow_log(client: &Client, submission: &str, as_json: bool) -> Result<()> {
    let (path, mut last_id, mut last_step) =
        (format!("{submission}/log/events"), String::new(), String::new());
    loop {
        let response =
            patiently(|| client.send(client.request(Method::GET, &path).header("last-event-id", &last_id)))
                .await?;
        if response.status() == StatusCode::NO_CONTENT {
            return Ok(());
        }
        let mut events = pin!(response.bytes_stream().eventsource());
        while let Some(Ok(event)) = events.next().await {
            if event.event == "done" || terminal::reader_has_left() {
                return Ok(());
            }
            let output: Output = serde_json::from_str(&event.data)?;
            let step = printable(&format!("== {} {}", output.kind, output.subject));
            if as_json {
                terminal::json_text(&json!(output).to_string());
            } else {
                if step != last_step {
                    terminal::line(style(&step).bold());
                }
                terminal::line(printable(output.text.strip_suffix('\n').unwrap_or(&output.text)));
            }
            (last_id, last_step) = (event.id, step);
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
