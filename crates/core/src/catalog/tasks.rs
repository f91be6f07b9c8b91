//! What `harness.yaml` says of a unit proof or a lemma, beside its kind.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::Display;

use super::project::is_file_name;
use super::{Catalog, Kind, Result, Statement, problem};
use crate::engine::EngineName;
use crate::{HarnessId, StatementName};

/// It is part of a job, so its JSON form is a format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Task {
    UnitProof(UnitProof),
    Smt(Lemma),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnitProof {
    /// The submitted functions that the catalog's files may call.
    pub calls: Vec<String>,
    /// The submitted C files that it needs.
    pub code: Vec<String>,
    /// The catalog's C files that help the harness. Submitted code can use nothing in them.
    #[serde(default)]
    pub library: Vec<String>,
    /// The catalog's C files that stand for functions which submitted code calls.
    #[serde(default)]
    pub stubs: Vec<String>,
    pub unwind: NonZeroU32,
    #[serde(default)]
    pub checks: Vec<ExtraCheck>,
    #[serde(default)]
    pub fuzz: Fuzzing,
}

/// What is legal C, and may yet be a bug.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ExtraCheck {
    UnsignedOverflow,
    Conversion,
    MemoryLeak,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fuzzing {
    Runs(NonZeroU32),
    Seconds(NonZeroU32),
}

impl Default for Fuzzing {
    fn default() -> Self {
        Self::Runs(const { NonZeroU32::new(100_000).unwrap() })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lemma {
    /// The longest that the solver may take for each question.
    #[serde(default = "a_minute")]
    pub seconds: NonZeroU32,
}

fn a_minute() -> NonZeroU32 {
    const { NonZeroU32::new(60).unwrap() }
}

impl Task {
    pub fn engine(&self) -> EngineName {
        match self {
            Self::UnitProof(_) => EngineName::UnitProof,
            Self::Smt(_) => EngineName::Smt,
        }
    }

    /// Its names go into commands.
    fn check(self) -> std::result::Result<Self, String> {
        let Self::UnitProof(proof) = &self else { return Ok(self) };
        let is_source = |path: &&String| path.ends_with(".c") && path.split('/').all(is_file_name);
        match proof.code.iter().chain(&proof.library).chain(&proof.stubs).find(|path| !is_source(path)) {
            Some(path) => Err(format!("{path:?} is not the path of a C file")),
            None if proof.code.is_empty() || proof.calls.is_empty() => {
                Err("`code` and `calls` cannot be empty".into())
            }
            None => Ok(self),
        }
    }
}

#[derive(Deserialize)]
struct Written {
    statements: BTreeMap<StatementName, Value>,
}

impl Catalog {
    /// Empty for a harness of Rocq statements.
    pub(super) fn tasks(
        &self,
        id: &HarnessId,
        statements: &[Statement],
    ) -> Result<BTreeMap<StatementName, Task>> {
        let Some(kind) =
            statements.iter().map(|statement| &statement.kind).find(|kind| Kind::is_of_code(kind))
        else {
            return Ok(BTreeMap::new());
        };
        let path = format!("projects/{id}/harness.yaml");
        if statements.iter().any(|statement| statement.kind != *kind) {
            return Err(problem(
                &path,
                format!("statements of kind {kind} need a harness with no other kind"),
            ));
        }
        let task = |(name, written): (StatementName, Value)| {
            let task =
                serde_json::from_value(written).map_err(|cause| cause.to_string()).and_then(Task::check);
            Ok((name.clone(), task.map_err(|cause| problem(&path, format!("{name}: {cause}")))?))
        };
        self.root.yaml::<Written>(&path)?.statements.into_iter().map(task).collect()
    }
}
