//! `proofhouse digest`: builds a statement, and prints the digest of its export.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::Args;
use proofhouse_core::upload::Request;
use proofhouse_core::{AccountName, Digest, Kind, StatementId};
use proofhouse_server::{Access, Service, Upload};
use tokio_util::sync::CancellationToken;

use crate::catalog_options::CatalogOptions;
use crate::local::{Keeping, Local, LocalOptions};
use crate::terminal;

#[derive(Args)]
pub struct Arguments {
    /// Such as bytes/checksum/misses_at_most
    statement: StatementId,
    #[command(flatten)]
    catalog: CatalogOptions,
    #[command(flatten)]
    local: LocalOptions,
}

pub async fn run(mut arguments: Arguments, stop: CancellationToken) -> Result<()> {
    arguments.catalog.policy.packs = true;
    let load = async |local: &Local<'_>| arguments.catalog.start_in(local, Access::default()).await;
    let digest = async |local: &Local<'_>, service| digest(local, &service, &arguments.statement).await;
    arguments.local.run(Keeping::Nothing, stop, load, digest).await.map(terminal::line)
}

/// A statement is built when it is claimed, and packed whatever the verdict. So an empty proof will do.
async fn digest(local: &Local<'_>, service: &Arc<Service>, id: &StatementId) -> Result<Digest> {
    let harness = service.harness(&id.harness).await?;
    let is_filled_in =
        harness.iter().flat_map(|harness| harness.statements()).any(|it| it.kind.is_filled_in());
    ensure!(!is_filled_in, "digests are for catalogs of harnesses");
    let is_bounded = harness
        .iter()
        .flat_map(|harness| harness.statements())
        .any(|it| it.id == *id && it.kind == Kind::Bound);
    let bound = is_bounded.then(|| "1".parse().expect("it is a fraction"));
    let request = Request { statements: [id.clone()].into(), bound, ..Request::default() };
    let mut upload = Upload::new()?;
    upload.add_file("Proof.v", std::io::empty())?;
    let submitted = service.submit(&AccountName::service(), request, upload, None, None).await?;
    let (result, packed) = local.outcome_of(submitted).await?;
    Ok(packed.with_context(|| result.to_string())?.statement_digest())
}
