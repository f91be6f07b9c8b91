use anyhow::Result;
use clap::Args;
use proofhouse_store::{Page, StatementRow};
use reqwest::Method;

use crate::login::ServerOptions;
use crate::terminal;

#[derive(Args)]
pub struct Arguments {
    /// Part of the id, in any case
    search: Option<String>,
    /// Such as open or proved
    #[arg(long)]
    status: Option<String>,
    #[arg(long)]
    project: Option<String>,
    /// Such as halts or agreement
    #[arg(long)]
    kind: Option<String>,
    /// The most to list [default: all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    server: ServerOptions,
}

pub async fn run(Arguments { search, status, project, kind, limit, server }: Arguments) -> Result<()> {
    let (client, limit) = (server.client()?, limit.unwrap_or(usize::MAX));
    let filter = [("q", search), ("status", status), ("project", project), ("kind", kind)];
    let mut all = Page { items: Vec::new(), next: None };
    while all.items.len() < limit {
        let request =
            client.request(Method::GET, "/api/v1/statements").query(&filter).query(&[("cursor", &all.next)]);
        let page: Page =
            client.call(request.query(&[("limit", (limit - all.items.len()).min(1000))])).await?;
        all.items.extend(page.items);
        all.next = page.next;
        if all.next.is_none() {
            break;
        }
    }
    let row = |StatementRow { statement, .. }: &StatementRow| {
        [statement.id.to_string(), statement.kind.to_string(), statement.status.to_string()]
    };
    if server.json {
        terminal::json(&all)
    } else {
        terminal::table(["id", "kind", "status"], all.items.iter().map(row))
    }
    Ok(())
}
