//! The counterexamples that a catalog's tree holds, and the statements that they settle.

use std::collections::{BTreeMap, HashMap};

use proofhouse_core::{
    Claim, ClaimKind, Digest, Files, HarnessId, Kind, Statement, StatementId, StatementName, content_digest,
};
use serde::{Deserialize, Serialize};

use super::Catalog;
use crate::upstream::folder::Result;
use crate::upstream::names::{EXPECTATION, identity, proof_digest};
use crate::upstream::upload::Counterexamples;

/// As much of a committed `expect.yaml` as the statuses need. The default stands for a folder that has none.
#[derive(Default, Deserialize)]
pub struct Expectation {
    observed: Option<Observed>,
}

#[derive(Deserialize)]
struct Observed {
    build: Option<String>,
    signal: Option<String>,
}

/// Each statement that is settled, with the one whose counterexample does it. A run that dies by a
/// signal also settles each agreement about that build. `statements` are in table order.
pub fn settled_by(
    counterexamples: &BTreeMap<StatementName, Expectation>,
    statements: &[Statement],
) -> BTreeMap<StatementName, StatementName> {
    let (mut settled, mut signals) = (BTreeMap::new(), Vec::new());
    for statement in statements.iter().filter(|statement| statement.status.takes_proofs()) {
        let name = &statement.id.name;
        if let Some(expectation) = counterexamples.get(name) {
            if let Some(Observed { build, signal: Some(_) }) = &expectation.observed {
                signals.extend(build.as_ref().or(statement.builds.last()).map(|build| (build, name)));
            }
            settled.insert(name.clone(), name.clone());
        } else if statement.kind == Kind::Agreement {
            // Statements that halt come first, so their signals are known by now.
            let inherited = signals.iter().find(|(build, _)| statement.builds.contains(build));
            settled.extend(inherited.map(|(_, source)| (name.clone(), (*source).clone())));
        }
    }
    settled
}

/// What a harness's folder of counterexamples holds, and claims.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CommittedCounterexamples {
    /// By path from that folder.
    pub files: Files,
    /// For each statement that has a folder: the digest of its claim and files, or why it cannot be run.
    pub folders: BTreeMap<StatementName, std::result::Result<Digest, String>>,
    /// Each statement that would be settled, with the path of the counterexample that does it.
    pub settled: BTreeMap<StatementName, String>,
}

impl CommittedCounterexamples {
    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    /// As a finding with the same input would have it.
    pub fn content_digest(&self, id: &StatementId) -> Option<Digest> {
        let claim = Claim { statement: id.clone(), kind: ClaimKind::Counterexample, bound: None };
        Some(identity(&claim, &self.files))
            .filter(|input| !input.is_empty())
            .map(|input| content_digest(&claim, &input))
    }

    /// The files of one statement's folder, as they would be sent. `folder` holds all the harness's.
    pub fn as_sent(&self, folder: &str, name: &StatementName) -> Files {
        let own = self.files.iter().filter(|(path, _)| path.starts_with(&format!("{name}/")));
        own.map(|(path, blob)| (format!("{folder}/{path}"), *blob)).collect()
    }
}

impl Catalog {
    /// Applies to each folder the rules that an upload of it would meet.
    pub fn committed_counterexamples(
        &self,
        id: &HarnessId,
        statements: &[Statement],
    ) -> Result<CommittedCounterexamples> {
        let (folder, settled) =
            (self.layout.unwrap_or_default().counterexamples(id), self.settled(id, statements)?);
        if settled.is_empty() {
            return Ok(CommittedCounterexamples::default());
        }
        let mut found =
            CommittedCounterexamples { files: self.root.hash(&folder, &[])?, settled, ..Default::default() };
        for statement in statements {
            let name = &statement.id.name;
            if found.settled.get(name) != Some(&format!("{folder}/{name}")) {
                continue;
            }
            let (sent, path) = (found.as_sent(&folder, name), format!("{folder}/{name}/{EXPECTATION}"));
            let yaml = HashMap::from_iter(sent.get(&path).copied().zip(self.root.read(&path).ok()));
            let claimed = Counterexamples::find(&sent, &yaml).and_then(|found| found.claims(&[statement]));
            let digest = claimed.map(|(claims, placed)| proof_digest(&claims[0], &placed.files));
            found.folders.insert(name.clone(), digest.map_err(|refusal| refusal.detail));
        }
        Ok(found)
    }

    /// As [`CommittedCounterexamples::settled`]. It takes the tree's word, and runs nothing.
    pub fn settled(
        &self,
        id: &HarnessId,
        statements: &[Statement],
    ) -> Result<BTreeMap<StatementName, String>> {
        let folder = self.layout.unwrap_or_default().counterexamples(id);
        let (folders, mut found) = (self.root.folders(&folder), BTreeMap::new());
        for statement in statements.iter().filter(|statement| statement.status.takes_proofs()) {
            let name = &statement.id.name;
            if folders.iter().any(|folder| folder == name.as_str()) {
                let path = format!("{folder}/{name}/{EXPECTATION}");
                let expectation = self.root.has(&path).then(|| self.root.yaml(&path)).transpose()?;
                found.insert(name.clone(), expectation.unwrap_or_default());
            }
        }
        Ok(settled_by(&found, statements)
            .into_iter()
            .map(|(name, source)| (name, format!("{folder}/{source}")))
            .collect())
    }
}
