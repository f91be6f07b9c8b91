//! What a format tells this engine.

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::{Claim, Scrutiny, StatementName};
use serde::{Deserialize, Serialize};

/// Its trusted files are the whole catalog, code and all. Its submitted ones take the place of some of that code.
pub type Problem = proofhouse_core::Problem<Spec>;

/// A job holds it, so its JSON form is a format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Spec {
    pub layout: Layout,
    /// Where each proof's build description is.
    pub folders: BTreeMap<StatementName, String>,
    /// Those of the catalog's files that are the code under test.
    pub code: BTreeSet<String>,
    pub options: Options,
    pub scrutiny: Scrutiny,
}

impl Spec {
    pub fn folder_of(&self, claim: &Claim) -> &str {
        self.folders.get(&claim.statement.name).map_or("", String::as_str)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// A Makefile for each proof, whose target `result` runs CBMC.
    StarterKit,
    /// One CMake project, with a test for each job's model check, and one for its fuzzer.
    Jobs,
}

/// What a repository's own files cannot say.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    /// Each as `NAME=value`, for `make` or for CMake.
    pub variables: Vec<String>,
    /// The rest is for jobs. This is the name of the file that has one's own bound.
    pub job_settings: String,
    pub unwind: u32,
    pub model_check_seconds: u64,
    pub fuzz_seconds: u64,
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

/// Whether a compiler is given the file, and does not only include it.
pub fn is_source(path: &str) -> bool {
    has_extension(path, &["c", "cc", "cpp", "cxx"])
}

pub fn is_c(path: &str) -> bool {
    is_source(path) || has_extension(path, &["h", "hh", "hpp", "inl", "inc", "def"])
}
