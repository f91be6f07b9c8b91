//! The proofs and counterexamples that a catalog's tree holds.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{Catalog, Kind, Result, Statement, Status, problem};
use crate::upload::{self, PROOF_FILE, ProofFile};
use crate::{Claim, ClaimKind, Files, HarnessId, StatementId, StatementName};

pub const EXPECTATION: &str = "expect.yaml";

/// A statement's proof folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Committed {
    /// What its `proof.yaml` says, if it has one.
    pub stated: Option<ClaimKind>,
    /// What there is to check, or why it cannot be checked.
    pub claim: std::result::Result<Claim, String>,
}

/// `expect.yaml`.
#[derive(Deserialize)]
struct Expectation {
    observed: Option<Observed>,
}

#[derive(Deserialize)]
struct Observed {
    build: Option<String>,
    signal: Option<String>,
}

/// Says why an `expect.yaml` cannot be read, if it cannot.
pub fn check_expectation(yaml: &[u8]) -> std::result::Result<(), String> {
    crate::parse_yaml::<Expectation>(yaml).map(drop).map_err(|cause| cause.to_string())
}

impl Catalog {
    /// The `proof.yaml` in a statement's folder.
    pub fn proof_file(&self, id: &StatementId) -> Result<Option<ProofFile>> {
        let path =
            format!("{}/{}/{PROOF_FILE}", self.layout.unwrap_or_default().proofs(&id.harness), id.name);
        if !self.root.has(&path) {
            return Ok(None);
        }
        let file =
            ProofFile::parse(PROOF_FILE, &self.root.read(&path)?).map_err(|cause| problem(&path, cause))?;
        if file.claim.statement != *id {
            return Err(problem(&path, format!("it claims {}", file.claim.statement)));
        }
        Ok(Some(file))
    }

    /// Applies to each proof folder the rules that an upload of it would meet.
    pub(super) fn committed(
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

    /// A run that dies by a signal also settles each agreement about that build.
    pub(super) fn apply_counterexamples(&self, id: &HarnessId, statements: &mut [Statement]) -> Result<()> {
        let folder = self.layout.unwrap_or_default().counterexamples(id);
        let found = self.root.folders(&folder);
        let mut signals = Vec::new();
        for statement in statements.iter_mut().filter(|statement| statement.status.takes_proofs()) {
            let path = format!("{folder}/{}", statement.id.name);
            let expectation = format!("{path}/{EXPECTATION}");
            let settled_by = if found.iter().any(|name| name == statement.id.name.as_str()) {
                if self.root.has(&expectation)
                    && let Some(Observed { build, signal: Some(_) }) =
                        self.root.yaml::<Expectation>(&expectation)?.observed
                {
                    signals.extend(
                        build.or(statement.builds.last().cloned()).map(|build| (build, path.clone())),
                    );
                }
                Some(path)
            } else {
                // Statements that halt come first in table order, so their signals are known by now.
                let inherited = signals.iter().find(|(build, _)| statement.builds.contains(build));
                inherited.filter(|_| statement.kind == Kind::Agreement).map(|(_, path)| path.clone())
            };
            if settled_by.is_some() {
                (statement.status, statement.detail) = (Status::Counterexample, settled_by);
            }
        }
        Ok(())
    }
}
