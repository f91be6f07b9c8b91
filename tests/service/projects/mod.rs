//! Ordinary Rocq projects as catalogs.

mod controls;
mod layouts;
mod served;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Cache, Tree, database_for, proofhouse, repository, text};

fn fixture(path: &str) -> Tree {
    Tree::read(&repository("tests/controls/projects").join(path))
}

/// It keeps its data in `scratch`, and starts with the libraries that other tests have exported.
async fn check_command(catalog: &Path, scratch: &Path) -> Command {
    let database = database_for(scratch, Cache::Warm).await;
    proofhouse(&[
        "check",
        "--catalog",
        text(catalog),
        "--data",
        text(scratch),
        "--private-database",
        &database,
    ])
}

/// What `check --json` prints.
async fn check(catalog: &Tree, solutions: &Tree, flags: &[&str]) -> Value {
    let (catalog, solutions, scratch) = (catalog.folder(), solutions.folder(), Tree::default().folder());
    let mut command = check_command(catalog.path(), scratch.path()).await;
    let output = command.arg("--json").arg(solutions.path()).args(flags).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}
