//! What a format tells this engine.

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::{Scrutiny, StatementName};
use serde::{Deserialize, Serialize};

/// Its trusted files are the whole module. Its submitted ones take the place of some of its code.
pub type Problem = proofhouse_core::Problem<Spec>;

/// A job holds it, so its JSON form is a format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Spec {
    pub targets: BTreeMap<StatementName, Target>,
    /// Those of the catalog's files that are the code under test.
    pub code: BTreeSet<String>,
    pub tags: Vec<String>,
    pub scrutiny: Scrutiny,
}

/// A lemma, or a function that must not panic.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Target {
    /// Its package's, which may be `.`.
    pub folder: String,
    /// Such as `Delete` or `Parser.Next`.
    pub name: String,
    pub is_lemma: bool,
    /// How many elements its inputs may have in all, unless it is shown for any.
    pub bound: u32,
    /// Where the catalog states it: the file, and its first and last line.
    pub path: String,
    pub lines: Option<(u32, u32)>,
}

pub fn is_source(path: &str) -> bool {
    path.ends_with(".go") && !path.ends_with("_test.go")
}
