//! `harness.yaml`. Unknown keys are ignored, since the format grows without changing its tag.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Kind, Statement, Status};
use crate::{HarnessId, StatementName, parse_yaml};

#[derive(Deserialize)]
struct HarnessFile {
    rocq: Option<String>,
    #[serde(default)]
    statements: BTreeMap<StatementName, Facts>,
}

#[derive(Deserialize)]
struct Facts {
    kind: Kind,
    status: Option<String>,
    #[serde(default)]
    builds: Vec<String>,
    reading: Option<String>,
    abort: Option<String>,
}

/// The harness's statements, in table order.
pub(super) fn parse(id: &HarnessId, namespace: &str, yaml: &[u8]) -> Result<Vec<Statement>, String> {
    let file: HarnessFile = parse_yaml(yaml)?;
    let theory = format!("{namespace}.{}", id.rocq_path());
    if let Some(written) = file.rocq.filter(|written| *written != theory) {
        return Err(format!("`rocq` is {written}, but the folder and the namespace make it {theory}"));
    }
    let mut statements = Vec::new();
    for (name, facts) in file.statements {
        let status = match facts.status {
            None => Status::Open,
            Some(word) => {
                written_status(&word).ok_or_else(|| format!("{name} cannot be given the status {word:?}"))?
            }
        };
        statements.push(Statement {
            id: id.statement(name),
            kind: facts.kind,
            status,
            builds: facts.builds,
            reading: facts.reading,
            abort_is_signal: facts.abort.as_deref() == Some("signal"),
        });
    }
    statements.sort_by_cached_key(Statement::table_order);
    Ok(statements)
}

/// Some statuses follow from evidence alone, and cannot be had by writing them down.
fn written_status(word: &str) -> Option<Status> {
    word.parse()
        .ok()
        .filter(|status| !matches!(status, Status::Proved | Status::Refuted | Status::Counterexample))
}
