//! What `harness.yaml` says of a unit proof or a lemma, beside its kind.

use std::collections::BTreeMap;

use proofhouse_core::catalog::CatalogError;
use proofhouse_core::{HarnessId, Kind, Statement, StatementName};
use serde::Deserialize;
use serde_json::Value;

use super::Catalog;
use crate::upstream::folder::Result;
use crate::upstream::sources::Task;

impl Task {
    fn check(self) -> std::result::Result<Self, String> {
        if let Self::UnitProof(proof) = &self {
            proof.check()?;
        }
        Ok(self)
    }
}

#[derive(Deserialize)]
struct Written {
    statements: BTreeMap<StatementName, Value>,
}

impl Catalog {
    /// Empty for a harness of Rocq statements.
    pub fn tasks(&self, id: &HarnessId, statements: &[Statement]) -> Result<BTreeMap<StatementName, Task>> {
        let Some(kind) =
            statements.iter().map(|statement| &statement.kind).find(|kind| Kind::is_of_code(kind))
        else {
            return Ok(BTreeMap::new());
        };
        let path = format!("projects/{id}/harness.yaml");
        if statements.iter().any(|statement| statement.kind != *kind) {
            return Err(CatalogError::new(
                &path,
                format!("statements of kind {kind} need a harness with no other kind"),
            ));
        }
        let task = |(name, written): (StatementName, Value)| {
            let task =
                serde_json::from_value(written).map_err(|cause| cause.to_string()).and_then(Task::check);
            Ok((name.clone(), task.map_err(|cause| CatalogError::new(&path, format!("{name}: {cause}")))?))
        };
        self.root.yaml::<Written>(&path)?.statements.into_iter().map(task).collect()
    }
}
