//! The table of who has solved what.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use proofhouse_core::{ClaimResult, StatementId, Verdict};
use serde_json::{Map, json};

type Results<'a> = BTreeMap<&'a StatementId, &'a ClaimResult>;

/// By solver.
pub struct Scores<'a>(BTreeMap<String, Results<'a>>);

fn is_accepted(result: &ClaimResult) -> bool {
    result.verdict == Some(Verdict::Accepted)
}

fn accepted(results: &Results) -> usize {
    results.values().filter(|result| is_accepted(result)).count()
}

/// A spreadsheet would take a cell that starts like a formula for one.
fn as_text(name: &str) -> String {
    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{name}") } else { name.into() }
}

impl<'a> Scores<'a> {
    pub fn of(solvers: impl Iterator<Item = String>) -> Self {
        Self(solvers.map(|solver| (solver, Results::new())).collect())
    }

    /// Of several attempts at a statement, an accepted one counts.
    pub fn add(&mut self, solver: &str, results: &'a [ClaimResult]) {
        let known = self.0.entry(solver.into()).or_default();
        for result in results {
            if !known.get(&result.statement).is_some_and(|earlier| is_accepted(earlier)) {
                known.insert(&result.statement, result);
            }
        }
    }

    pub fn totals(&self) -> impl Iterator<Item = [String; 3]> {
        self.0.iter().map(|(solver, results)| {
            [solver.clone(), accepted(results).to_string(), results.len().to_string()]
        })
    }

    fn to_csv(&self) -> Result<Vec<u8>> {
        let statements = BTreeSet::from_iter(self.0.values().flat_map(Results::keys));
        let mut table = csv::Writer::from_writer(Vec::new());
        let heading = ["solver", "accepted", "judged"].map(String::from);
        table.write_record(heading.into_iter().chain(statements.iter().map(ToString::to_string)))?;
        for ([solver, accepted, judged], results) in self.totals().zip(self.0.values()) {
            let verdict = |id: &&&StatementId| {
                results.get(*id).and_then(|it| it.verdict).map_or(String::new(), |it| it.to_string())
            };
            table.write_record(
                [as_text(&solver), accepted, judged].into_iter().chain(statements.iter().map(verdict)),
            )?;
        }
        Ok(table.into_inner()?)
    }

    fn to_json(&self) -> Result<Vec<u8>> {
        let row = |(solver, results): (&String, &Results)| {
            let cell = |it: &&ClaimResult| {
                (it.statement.to_string(), json!({ "verdict": it.verdict, "reason": it.reason }))
            };
            let cells = Map::from_iter(results.values().map(cell));
            json!({ "solver": solver, "accepted": accepted(results), "judged": results.len(), "results": cells })
        };
        Ok(serde_json::to_vec_pretty(&Vec::from_iter(self.0.iter().map(row)))?)
    }
}

#[derive(Clone)]
pub enum ScoreFile {
    Csv(PathBuf),
    Json(PathBuf),
}

impl ScoreFile {
    /// What would stop the table from being written is better said before a long check.
    pub fn named(name: &str) -> Result<Self> {
        let path = std::path::absolute(name)?;
        ensure!(path.parent().is_some_and(Path::is_dir), "its folder does not exist");
        Ok(match path.extension().and_then(OsStr::to_str).map(str::to_lowercase).as_deref() {
            Some("csv") => Self::Csv(path),
            Some("json") => Self::Json(path),
            _ => bail!("its name must end in .csv or .json"),
        })
    }

    pub fn write(&self, scores: &Scores) -> Result<()> {
        let (path, bytes) = match self {
            Self::Csv(path) => (path, scores.to_csv()?),
            Self::Json(path) => (path, scores.to_json()?),
        };
        std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
    }
}
