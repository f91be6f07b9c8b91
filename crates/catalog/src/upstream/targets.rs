use proofhouse_core::{Digest, Kind, Statement, StatementId};
use proofhouse_runs::{Budget, Target};

use super::meaning::memory_budget;
use super::names::binary_path;
use super::tree::Harness;

/// What the catalog says of a statement that a run can show false, or why no run can.
pub fn target(harness: &Harness, id: &StatementId) -> Result<Target, String> {
    let statement =
        harness.statements.iter().find(|statement| statement.id == *id).ok_or("the statement is gone")?;
    let build = match (&statement.kind, &statement.builds[..]) {
        (Kind::Halts, [build]) => build,
        (Kind::Halts, _) => {
            return Err(format!("the catalog does not say which one build {id} is about"));
        }
        (Kind::Agreement, _) => {
            return Err(format!(
                "{id} is an agreement; a signal settles it, if it is sent for that build's halts statement"
            ));
        }
        (kind, _) => return Err(format!("{id} is of kind {kind}, which runs cannot decide")),
    };
    let agreements = harness.statements.iter().filter(|other| {
        other.kind == Kind::Agreement && other.status.takes_proofs() && other.builds.contains(build)
    });
    let program = |build: &String| harness.programs.get(build).map(|file| binary_path(&harness.id, file));
    let budget = |of: &Statement| {
        let bytes = memory_budget(of).or(harness.own_budgets.get(&of.id.name).copied())?;
        Some((of.id.clone(), Budget { program: program(of.builds.first()?), bytes }))
    };
    Ok(Target {
        build: build.clone(),
        program: program(build),
        exits: statement
            .exits
            .as_ref()
            .and_then(|exits| exits.split(',').map(|exit| exit.parse().ok()).collect()),
        budgets: agreements.clone().chain([statement]).filter_map(budget).collect(),
        agreements: agreements.map(|other| other.id.clone()).collect(),
    })
}

/// The catalog's share of a counterexample's basis. `sources` is that of a proof.
pub fn run_sources(target: &Result<Target, String>, sources: Digest) -> Digest {
    Digest::of_json(&(sources, target.as_ref().ok()))
}
