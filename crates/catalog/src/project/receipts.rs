//! Receipts, as a reader of one checks them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use proofhouse_core::format::Reader;
use proofhouse_core::{ClaimKind, Job, Policy, Receipt, clean_path};
use serde::Deserialize;

use super::listing::Listing;
use super::names::{harness_of, is_rocq};
use super::reading::Known;
use super::record::Record;

pub fn is_ours(receipt: &Receipt) -> bool {
    Record::deserialize(&receipt.catalog).is_ok()
}

/// The job that gives the verdict again, and the image that the catalog names. `None` if the statement is not this catalog's.
///
/// A receipt may come from anyone, so the trusted side is taken from the catalog alone.
pub fn job(receipt: &Receipt, root: &Path, policy: Policy) -> Result<Option<(Job, Option<String>)>> {
    let (Receipt { claim, files, .. }, cited) = (receipt, Record::deserialize(&receipt.catalog)?);
    let challenge = &cited.solution.challenge;
    ensure!(claim.kind == ClaimKind::Proves && claim.bound.is_none(), "it is of no solution");
    ensure!(
        harness_of(challenge)? == claim.statement.harness && files.contains_key(challenge),
        "it has no {challenge}"
    );
    for path in files.keys() {
        ensure!(
            clean_path(path)?.as_ref() == Some(path) && is_rocq(path),
            "the path {path:?} is not that of a Rocq file"
        );
    }

    let reading = Known::new(&[]).read(root, &HashMap::new())?;
    let listing: Listing = reading.listing.read()?;
    if !listing
        .files
        .get(challenge)
        .is_some_and(|it| it.basis == cited.sources && it.statements.contains(&claim.statement.name))
    {
        return Ok(None);
    }
    let record = Record::new(&listing, challenge, cited.imported, None)?;
    Ok(Some((
        record.into_job(&claim.statement.harness, vec![claim.clone()], files.clone(), policy),
        reading.image,
    )))
}
