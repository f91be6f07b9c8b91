use anyhow::Result;
use clap::Args;
use proofhouse_core::{Statement, printable};
use serde::Serialize;
use serde_json::json;

use crate::catalog_options::source;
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
    /// List those of this catalog, and not the service's. Nothing is built
    #[arg(long, value_name = "FOLDER|URL")]
    catalog: Option<String>,
    #[command(flatten)]
    server: ServerOptions,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    let (limit, as_json) = (arguments.limit.unwrap_or(usize::MAX), arguments.server.json);
    if let Some(catalog) = &arguments.catalog {
        let statements =
            Vec::from_iter(read(catalog).await?.into_iter().filter(|it| arguments.wants(it)).take(limit));
        show(as_json, &json!({ "items": statements, "next": null }), statements.iter());
    } else {
        let Arguments { search, status, project, kind, server, .. } = arguments;
        let filter = [("q", search), ("status", status), ("project", project), ("kind", kind)];
        let page = server.client()?.statements(&filter, limit).await?;
        show(as_json, &page, page.items.iter().map(|row| &row.statement));
    }
    Ok(())
}

impl Arguments {
    fn wants(&self, Statement { id, kind, status, .. }: &Statement) -> bool {
        let is = |wanted: &Option<String>, found: &str| wanted.as_ref().is_none_or(|wanted| wanted == found);
        self.search.as_ref().is_none_or(|part| id.to_string().to_lowercase().contains(&part.to_lowercase()))
            && is(&self.status, &status.to_string())
            && is(&self.project, id.harness.project())
            && is(&self.kind, &kind.to_string())
    }
}

async fn read(catalog: &str) -> Result<Vec<Statement>> {
    let checkout = tempfile::tempdir()?;
    let reading = source(catalog, None, checkout.path()).await?.read().await?;
    reading.problems.iter().for_each(|problem| eprintln!("{}", printable(&problem.to_string())));
    Ok(reading
        .changed
        .into_iter()
        .flat_map(|harness| harness.statements)
        .map(|entry| entry.statement)
        .collect())
}

fn show<'a>(as_json: bool, page: &impl Serialize, statements: impl Iterator<Item = &'a Statement>) {
    let row = |it: &Statement| [it.id.to_string(), it.kind.to_string(), it.status.to_string()];
    if as_json {
        terminal::json(page)
    } else {
        terminal::table(["id", "kind", "status"], statements.map(row))
    }
}
