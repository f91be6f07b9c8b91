//! The counterexamples that a catalog's tree holds, and the statements that they settle.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Catalog, Kind, Result, Statement, Status};
use crate::counterexample::{EXPECTATION, INPUT};
use crate::{Claim, ClaimKind, Digest, HarnessId, StatementName};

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

impl Catalog {
    pub(super) fn counterexample_contents(
        &self,
        statements: &[Statement],
    ) -> BTreeMap<StatementName, Digest> {
        let content = |Statement { id, .. }: &Statement| {
            let (folder, input) = (self.layout?.counterexamples(&id.harness), format!("{}/{INPUT}", id.name));
            let blob = self.root.digest(&format!("{folder}/{input}")).ok()?;
            let claim = Claim { statement: id.clone(), kind: ClaimKind::Counterexample, bound: None };
            Some((id.name.clone(), claim.content_digest(&[(input, blob)].into(), &[])))
        };
        statements
            .iter()
            .filter(|statement| statement.status == Status::Counterexample)
            .filter_map(content)
            .collect()
    }

    pub(super) fn apply_counterexamples(&self, id: &HarnessId, statements: &mut [Statement]) -> Result<()> {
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
        let settled = settled_by(&found, statements);
        for statement in statements {
            if let Some(source) = settled.get(&statement.id.name) {
                (statement.status, statement.detail) =
                    (Status::Counterexample, Some(format!("{folder}/{source}")));
            }
        }
        Ok(())
    }
}
