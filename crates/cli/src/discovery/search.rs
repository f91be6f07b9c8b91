//! Asks the catalog how its proofs are laid out, and looks for those.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use proofhouse_catalog::{library, project};
use proofhouse_core::catalog::Folders;
use proofhouse_core::{FormatName, Statement, StatementId};
use proofhouse_server::Service;
use proofhouse_store::{Database, Filter};
use serde::Deserialize;

use super::code::Code;
use super::parcel::{Found, Parcel};
use super::{proofs, solutions};
use crate::client::Client;

pub enum Catalog<'a> {
    Here(&'a Service, &'a Database),
    Behind(&'a Client),
}

#[derive(Deserialize)]
struct State {
    #[serde(default)]
    format: FormatName,
}

#[derive(Deserialize)]
struct Detail {
    loads: Vec<String>,
}

impl Catalog<'_> {
    async fn format(&self) -> Result<FormatName> {
        Ok(match self {
            Self::Here(_, database) => {
                database.catalog_state().await?.context("no catalog is loaded")?.format
            }
            Self::Behind(client) => client.json::<State>("/api/v1/catalog").await?.format,
        })
    }

    async fn statements(&self) -> Result<Vec<Statement>> {
        let page = match self {
            Self::Here(_, database) => database.statements(&Filter::default(), u32::MAX).await?,
            Self::Behind(client) => client.statements(&[], usize::MAX).await?,
        };
        Ok(page.items.into_iter().map(|row| row.statement).collect())
    }

    /// The catalog's files that a statement's file loads.
    async fn loads(&self, statement: &Statement) -> Result<Vec<String>> {
        let id = &statement.id;
        Ok(match self {
            Self::Here(service, _) => {
                service
                    .harness(&id.harness)
                    .await?
                    .context("the catalog has changed")?
                    .explain(statement)
                    .loads
            }
            Self::Behind(client) => client.json::<Detail>(&format!("/api/v1/statements/{id}")).await?.loads,
        })
    }
}

/// Changed code is for the statements that are `chosen` or, with none, for all.
pub async fn find(paths: &[PathBuf], chosen: &[StatementId], catalog: Catalog<'_>) -> Result<Found> {
    let format = catalog.format().await?;
    if let Some(is_source) = library::sources_of(&format) {
        let folders = if let Catalog::Here(service, _) = catalog {
            service.folders().await
        } else {
            Folders::default()
        };
        let mut statements = chosen.to_vec();
        if chosen.is_empty() {
            statements.extend(catalog.statements().await?.into_iter().map(|statement| statement.id));
        }
        return Ok(Code::under(paths, is_source, folders)?.for_all(&statements));
    }
    ensure!(chosen.is_empty(), "proofs say themselves what they are for; give --statement or a path");
    if format == project::NAME {
        return solutions::find(paths, &catalog.statements().await?, async |statement| {
            catalog.loads(statement).await
        })
        .await;
    }
    let mut found = Found::default();
    for path in paths {
        found
            .parcels
            .extend(proofs::find(path)?.into_iter().map(|folder| Box::new(folder) as Box<dyn Parcel>));
    }
    Ok(found)
}

/// What the catalog itself holds for `statements` or, with none, for any.
pub async fn committed(
    mut statements: Vec<StatementId>,
    service: &Service,
    database: &Database,
) -> Result<Found> {
    statements.sort();
    statements.dedup();
    if statements.is_empty() {
        statements = database.committed_statements().await?;
    }
    ensure!(
        !statements.is_empty(),
        "the catalog holds no proof and no code of its own; give the path of what to check"
    );
    Ok(Code::of_the_catalog(service.folders().await).for_all(&statements))
}
