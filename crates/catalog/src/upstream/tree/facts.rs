//! `harness.yaml`. Unknown keys are ignored, since the format grows without changing its tag.

use std::collections::BTreeMap;

use proofhouse_core::catalog::{CatalogError, Pin};
use proofhouse_core::{Digest, HarnessId, Kind, Statement, StatementId, Status, is_file_name};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Catalog;
use crate::upstream::folder::Result;
use crate::upstream::names::{STATEMENTS, logical_path, statement_name};

/// What a catalog says of a harness, short of hashing its files.
pub struct Facts {
    /// In table order.
    pub statements: Vec<Statement>,
    /// By file name.
    pub binaries: BTreeMap<String, Pin>,
    pub builds: BuildCounts,
    /// The file of each build that is published.
    pub programs: BTreeMap<String, String>,
    pub image: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BuildCounts {
    pub published: usize,
    pub withheld: usize,
}

#[derive(Deserialize)]
struct HarnessFile {
    rocq: Option<String>,
    checker_image: Option<String>,
    builds: Option<BTreeMap<String, Build>>,
    /// These two pin further binaries, at any depth.
    #[serde(default)]
    originals: Value,
    #[serde(default)]
    classifiers: Value,
    #[serde(default)]
    model_gap: Value,
    statements: Option<BTreeMap<String, Written>>,
}

#[derive(Deserialize)]
struct Build {
    file: Option<String>,
    bytes: Option<u64>,
    sha256: Option<Digest>,
    withheld: Option<Value>,
}

#[derive(Deserialize)]
struct Written {
    kind: Kind,
    status: Option<String>,
    #[serde(default)]
    builds: Vec<String>,
    reading: Option<String>,
    abort: Option<String>,
    revision: Option<u32>,
    #[serde(default)]
    exits: Value,
    #[serde(default)]
    budgets: Value,
    #[serde(default)]
    gap: Value,
    #[serde(default)]
    withheld: Value,
    #[serde(default)]
    witness: Value,
}

impl Catalog {
    pub fn facts(&self, id: &HarnessId) -> Result<Facts> {
        let path = format!("projects/{id}/harness.yaml");
        let file =
            self.root.yaml::<Option<_>>(&path)?.ok_or_else(|| CatalogError::new(&path, "it is empty"))?;
        self.interpret(id, file).map_err(|cause| CatalogError::new(&path, cause))
    }

    fn interpret(&self, id: &HarnessId, file: HarnessFile) -> std::result::Result<Facts, String> {
        let theory = format!("{}.{}", self.namespace, logical_path(id));
        if let Some(written) = file.rocq.filter(|written| *written != theory) {
            return Err(format!("`rocq` is {written}, but the folder and the namespace make it {theory}"));
        }
        let mut statements = Vec::new();
        for (name, written) in file.statements.unwrap_or_default() {
            let name = statement_name(&name).map_err(|cause| cause.to_string())?;
            let statement = written.statement(id.statement(name), &file.model_gap)?;
            statements.push(Statement { fingerprint: self.fingerprints.of(&statement.id), ..statement });
        }
        statements.sort_by_cached_key(table_order);

        let (mut binaries, mut programs, mut builds) =
            (BTreeMap::new(), BTreeMap::new(), BuildCounts::default());
        for (name, build) in file.builds.unwrap_or_default() {
            match build {
                Build { withheld: Some(_), .. } => builds.withheld += 1,
                Build { file, bytes: Some(bytes), sha256: Some(sha256), .. } => {
                    builds.published += 1;
                    let file = file.unwrap_or_else(|| format!("{}.{name}", id.name()));
                    binaries.insert(file.clone(), Pin { bytes, sha256 });
                    programs.insert(name, file);
                }
                _ => return Err(format!("the build {name} needs `bytes` and `sha256`, or `withheld`")),
            }
        }
        [&file.originals, &file.classifiers].into_iter().for_each(|value| collect_pins(value, &mut binaries));
        if let Some(name) = binaries.keys().find(|name| !is_file_name(name)) {
            return Err(format!("{name:?} is not a binary's file name"));
        }
        Ok(Facts { statements, binaries, builds, programs, image: file.checker_image })
    }
}

impl Written {
    fn statement(self, id: StatementId, harness_gap: &Value) -> std::result::Result<Statement, String> {
        let word = self.status.as_deref().unwrap_or("open");
        // Some statuses follow from evidence alone, and cannot be had by writing them down.
        let status = match word.parse() {
            Ok(Status::Proved | Status::Refuted | Status::Counterexample)
            | Ok(Status::ModelChecked | Status::Fuzzed | Status::SolverChecked | Status::Bounded)
            | Ok(Status::Falsified)
            | Err(_) => {
                return Err(format!("{} cannot be given the status {word:?}", id.name));
            }
            Ok(status) => status,
        };
        let detail = match status {
            Status::Withheld => listed(&self.withheld),
            Status::ModelGap => listed(&self.gap).or_else(|| listed(harness_gap)),
            Status::WitnessedFalse => {
                listed(&self.witness["build"]).map(|build| format!("run of the {build} build"))
            }
            _ => None,
        };
        let file = match self.kind {
            Kind::UnitProof => format!("{}.c", id.name),
            Kind::Smt => format!("{}.smt2", id.name),
            _ => format!("{STATEMENTS}.v"),
        };
        Ok(Statement {
            name: id.name.to_string(),
            path: format!("projects/{}/{file}", id.harness),
            id,
            kind: self.kind,
            status,
            detail,
            builds: self.builds,
            reading: self.reading,
            exits: listed(&self.exits),
            budgets: listed(&self.budgets),
            abort_is_signal: self.abort.as_deref() == Some("signal"),
            revision: self.revision.unwrap_or(1),
            fingerprint: None,
        })
    }
}

/// Orders a harness's statements as the tables list them.
fn table_order(statement: &Statement) -> impl Ord + use<> {
    let builds: &[&str] = match statement.kind {
        Kind::Halts => &["plain", "ubsan", "asan", "asan-ubsan"],
        _ => &["asan", "ubsan", "asan-ubsan"],
    };
    let build = statement.builds.last().and_then(|last| builds.iter().position(|build| build == last));
    (statement.kind.clone(), statement.reading.as_deref() != Some("budget"), build, statement.id.name.clone())
}

/// A word, or a list of words or numbers with commas between them.
fn listed(value: &Value) -> Option<String> {
    match value {
        Value::String(word) => Some(word.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Array(items) if !items.is_empty() => {
            Some(Vec::from_iter(items.iter().filter_map(listed)).join(","))
        }
        _ => None,
    }
}

fn collect_pins(value: &Value, pins: &mut BTreeMap<String, Pin>) {
    match (value["file"].as_str(), Pin::deserialize(value), value.as_object()) {
        (Some(file), Ok(pin), _) => drop(pins.insert(file.into(), pin)),
        (.., Some(fields)) => fields.values().for_each(|field| collect_pins(field, pins)),
        _ => {}
    }
}
