use anyhow::Result;
use clap::{Args, Subcommand};
use proofhouse_core::finding::{Finding, FindingId, FindingState};
use proofhouse_core::printable;
use proofhouse_store::FindingPage;
use reqwest::Method;
use serde_json::Value;

use crate::login::ServerOptions;
use crate::terminal;

#[derive(Args)]
pub struct One {
    id: FindingId,
    #[command(flatten)]
    server: ServerOptions,
}

#[derive(Subcommand)]
pub enum Command {
    /// List them, newest first
    List {
        /// Only those that are private, published, committed or revoked
        #[arg(long)]
        state: Option<FindingState>,
        #[command(flatten)]
        server: ServerOptions,
    },
    /// Show what a project is told of one, and how its mail stands
    Show(One),
    /// Make one public, with its files. This cannot be undone
    Publish(One),
}

pub async fn run(command: Command) -> Result<()> {
    match command {
        Command::List { state, server } => list(state, &server).await,
        Command::Show(one) => show(one, Method::GET, "").await,
        Command::Publish(one) => show(one, Method::POST, "/publish").await,
    }
}

async fn list(state: Option<FindingState>, server: &ServerOptions) -> Result<()> {
    let (client, mut all) = (server.client()?, FindingPage { items: Vec::new(), next: None });
    loop {
        let request = client.request(Method::GET, "/api/v1/findings").query(&[("state", state)]);
        let page: FindingPage = client.call(request.query(&[("cursor", all.next)])).await?;
        all.items.extend(page.items);
        all.next = page.next;
        if all.next.is_none() {
            break;
        }
    }
    let row = |Finding { id, statement, state, delivery, .. }: &Finding| {
        [id.to_string(), statement.to_string(), state.to_string(), delivery.state.to_string()]
    };
    if server.json {
        terminal::json(&all)
    } else {
        terminal::table(["id", "statement", "state", "mail"], all.items.iter().map(row))
    }
    Ok(())
}

async fn show(One { id, server }: One, method: Method, action: &str) -> Result<()> {
    let client = server.client()?;
    let answer: Value =
        client.call(client.request(method, &format!("/api/v1/findings/{id}{action}"))).await?;
    let Finding { statement, state, delivery, report, .. } = serde_json::from_value(answer.clone())?;
    let files = answer["publishes"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(path, _)| format!("\n  {}", printable(path)));
    let files = String::from_iter(files);
    let text = format!(
        "The finding about {statement} is {state}.\nMail: {delivery}\nFiles that are published with it:{files}\n\n{report}"
    );
    terminal::answer(server.json, &answer, text.trim_end());
    Ok(())
}
