//! The files of an upload that say what it claims.

use std::collections::{BTreeSet, HashMap};

use proofhouse_core::upload::{Intake, MAX_CLAIMS, Refusal, Sent};
use proofhouse_core::{Digest, Files, StatementId};

use super::{Counterexamples, ProofFile, holds_counterexamples};
use crate::upstream::names::{EXPECTATION, PROOF_FILE};

const MAX_SIZE: usize = 64 * 1024;

/// The `proof.yaml` or `expect.yaml` files that stand in a statement's folder, or might.
fn claim_files(sent: &Files) -> impl Iterator<Item = (&String, &Digest)> {
    let name = if holds_counterexamples(sent) { EXPECTATION } else { PROOF_FILE };
    sent.iter().filter(move |(path, _)| {
        let mut parts = path.rsplit('/');
        parts.next() == Some(name) && !parts.any(|folder| folder == "provenance")
    })
}

/// The bytes of those.
pub async fn read_claim_files(Sent { files, contents }: Sent<'_>) -> Intake<HashMap<Digest, Vec<u8>>> {
    if claim_files(files).count() > MAX_CLAIMS {
        return Err(Refusal::too_large(format!(
            "there are more than {MAX_CLAIMS} {PROOF_FILE} or {EXPECTATION} files"
        ))
        .into());
    }
    let mut yaml = HashMap::new();
    for (path, blob) in claim_files(files) {
        let bytes = contents.read(*blob).await?;
        if bytes.len() > MAX_SIZE {
            return Err(Refusal::too_large(format!("{path} is larger than 64 KiB")).into());
        }
        yaml.insert(*blob, bytes);
    }
    Ok(yaml)
}

pub fn claimed_by(sent: &Files, yaml: &HashMap<Digest, Vec<u8>>) -> Intake<BTreeSet<StatementId>> {
    if holds_counterexamples(sent) {
        return Ok(Counterexamples::find(sent, yaml)?.statements().cloned().collect());
    }
    let mut claimed = BTreeSet::new();
    let count = claim_files(sent).count();
    for (path, blob) in claim_files(sent) {
        let statement = ProofFile::parse(path, &yaml[blob])?.claim.statement;
        // A lone proof may come in a folder of any name.
        let needs_its_folder = count > 1 || path.split('/').any(|folder| folder == "proofs");
        if needs_its_folder && path.rsplit('/').nth(1) != Some(statement.name.as_str()) {
            return Err(Refusal::new(format!(
                "{path} claims {statement}, so it belongs in a folder named {}",
                statement.name
            ))
            .into());
        }
        claimed.insert(statement);
    }
    if claimed.is_empty() {
        return Err(Refusal::new(
            "nothing is claimed: send a `statement` field, or a proof.yaml beside each proof",
        )
        .into());
    }
    Ok(claimed)
}
