//! Receipts, as a reader of one checks them.

use anyhow::{Result, ensure};
use proofhouse_core::{ClaimKind, Files, Job, Policy, Receipt, clean_path};
use serde::Deserialize;

use super::names::{binary_path, harness_id, is_namespace, main_file, statement_name};
use super::record::Record;
use super::sources::Sources;
use super::upload::place;
use super::{Catalog, Layout};

/// The job that gives the verdict again. A receipt may come from anyone, and its names go into commands and Rocq files.
pub fn job(receipt: &Receipt, policy: Policy) -> Result<Job> {
    let (Receipt { claim, files, binaries, .. }, sources) =
        (receipt, Sources::deserialize(&receipt.catalog)?);
    ensure!(claim.kind != ClaimKind::Counterexample && sources.tasks.is_empty(), "it is of no proof");
    ensure!(is_namespace(&sources.namespace), "its namespace is not a Rocq identifier");
    for path in files.keys().chain(sources.files.keys()).chain(binaries.keys()) {
        ensure!(clean_path(path)?.as_ref() == Some(path), "the path {path:?} is not plain");
    }
    let harness = harness_id(claim.statement.harness.project(), claim.statement.harness.name())?;
    let folder = Layout::default().proofs(&harness);
    let sent = files.iter().map(|(path, blob)| (format!("{folder}/{path}"), *blob)).collect();
    place(&sent, &harness, &[statement_name(claim.statement.name.as_str())?].into())?;
    ensure!(files.contains_key(&main_file(claim)), "it has no {}", main_file(claim));
    let pinned = Files::from_iter(
        sources.binaries.iter().map(|(name, pin)| (binary_path(&harness, name), pin.sha256)),
    );
    ensure!(
        binaries.iter().all(|(path, blob)| pinned.get(path) == Some(blob)),
        "it has a binary that is not pinned"
    );

    let record = Record {
        sources,
        targets: Default::default(),
        builds: Default::default(),
        layout: Layout::default(),
    };
    Ok(Job {
        binaries: binaries.clone(),
        ..record.into_job(&harness, vec![claim.clone()], files.clone(), policy)
    })
}

/// Whether the receipt is of a statement of the catalog, as that stands now.
pub fn is_of_catalog(receipt: &Receipt, catalog: &Catalog) -> Result<bool> {
    let id = &receipt.claim.statement;
    let harness = catalog.harness(&id.harness, &catalog.shared()?)?;
    Ok(harness.sources == Sources::deserialize(&receipt.catalog)?
        && harness.statements.iter().any(|statement| statement.id == *id))
}
