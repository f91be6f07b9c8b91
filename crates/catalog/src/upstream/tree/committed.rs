//! The proofs that a catalog's tree holds.

use std::collections::{BTreeMap, HashMap};

use proofhouse_core::catalog::CatalogError;
use proofhouse_core::{Claim, ClaimKind, Files, HarnessId, Statement, StatementId, StatementName};
use serde::{Deserialize, Serialize};

use super::Catalog;
use crate::upstream::folder::Result;
use crate::upstream::names::PROOF_FILE;
use crate::upstream::upload::{self, ProofFile};

/// A statement's proof folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Committed {
    /// What its `proof.yaml` says, if it has one.
    pub stated: Option<ClaimKind>,
    /// What there is to check, or why it cannot be checked.
    pub claim: std::result::Result<Claim, String>,
}

impl Catalog {
    /// The `proof.yaml` in a statement's folder.
    pub fn proof_file(&self, id: &StatementId) -> Result<Option<ProofFile>> {
        let path =
            format!("{}/{}/{PROOF_FILE}", self.layout.unwrap_or_default().proofs(&id.harness), id.name);
        if !self.root.has(&path) {
            return Ok(None);
        }
        let file = ProofFile::parse(PROOF_FILE, &self.root.read(&path)?)
            .map_err(|cause| CatalogError::new(&path, cause))?;
        if file.claim.statement != *id {
            return Err(CatalogError::new(&path, format!("it claims {}", file.claim.statement)));
        }
        Ok(Some(file))
    }

    /// Applies to each proof folder the rules that an upload of it would meet.
    pub fn committed(
        &self,
        id: &HarnessId,
        statements: &[Statement],
        proofs: &Files,
    ) -> BTreeMap<StatementName, Committed> {
        let folder = self.layout.unwrap_or_default().proofs(id);
        let sent =
            Files::from_iter(proofs.iter().map(|(path, digest)| (format!("{folder}/{path}"), *digest)));
        let read = |statement: &Statement| {
            let name = &statement.id.name;
            let file = |file: &str| proofs.get(&format!("{name}/{file}"));
            [PROOF_FILE, "Proof.v", "Refutation.v"].into_iter().find_map(file)?;
            let bytes = || self.root.read(&format!("{folder}/{name}/{PROOF_FILE}")).unwrap_or_default();
            let yaml = HashMap::from_iter(file(PROOF_FILE).map(|digest| (*digest, bytes())));
            let claim = upload::place(&sent, id, &[name.clone()].into())
                .and_then(|placed| upload::claims(&[statement], None, &placed.files, &yaml))
                .map(|mut claims| claims.remove(0));
            let stated = self.proof_file(&statement.id).ok().flatten().map(|file| file.claim.kind);
            Some((name.clone(), Committed { stated, claim: claim.map_err(|refusal| refusal.detail) }))
        };
        statements.iter().filter_map(read).collect()
    }
}
