use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use proofhouse_core::Role;
use proofhouse_store::Identity;
use tokio_util::sync::CancellationToken;

use super::serve::ServeOptions;
use crate::catalog_options::CatalogOptions;
use crate::data::ADMIN_TOKEN;
use crate::github_options::GitHubOptions;
use crate::local::{Keeping, Local, LocalOptions};
use crate::mail_options::MailOptions;
use crate::telemetry::TelemetryOptions;

#[derive(Args)]
pub struct Arguments {
    /// Where the database, the files and the maintainer's token are kept
    #[arg(long, default_value = ".proofhouse", value_name = "FOLDER")]
    data: PathBuf,
    #[command(flatten)]
    serve: ServeOptions,
    #[command(flatten)]
    catalog: CatalogOptions,
    #[command(flatten)]
    local: LocalOptions,
    #[command(flatten)]
    github: GitHubOptions,
    #[command(flatten)]
    mail: MailOptions,
    #[command(flatten)]
    pub telemetry: TelemetryOptions,
}

pub async fn run(mut arguments: Arguments, stop: CancellationToken) -> Result<()> {
    arguments.local.worker.is_a_service = true;
    let doors = arguments.mail.add_to(arguments.github.doors(arguments.serve.limits())?)?;
    let load = async |local: &Local<'_>| arguments.catalog.start_in(local, doors.access()).await;
    let serve = async |local: &Local<'_>, service| {
        keep_admin_token(local).await?;
        arguments.serve.serve(&doors, service).await
    };
    arguments.local.run(Keeping::In(&arguments.data), stop, load, serve).await
}

/// The token of an earlier run stays, unless it was revoked.
async fn keep_admin_token(local: &Local<'_>) -> Result<()> {
    let file = local.data.folder.join(ADMIN_TOKEN);
    let earlier = std::fs::read_to_string(&file).unwrap_or_default();
    if local.storage.database.authenticate(earlier.trim()).await?.is_none() {
        let token = local
            .storage
            .database
            .create_token(&Identity { account: "admin".parse()?, role: Role::Maintainer })
            .await?;
        local.data.write_secret(ADMIN_TOKEN, &token)?;
    }
    tracing::info!("a maintainer's token is in {}", file.display());
    Ok(())
}
