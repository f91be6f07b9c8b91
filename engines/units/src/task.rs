//! What a format tells this engine.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use proofhouse_core::{Digest, StatementName, is_file_name};
use serde::{Deserialize, Serialize};
use strum::Display;

pub type Problem = proofhouse_core::Problem<Spec>;

/// The folder, among a claim's own files, in which a check leaves the inputs that the fuzzer has kept.
pub const CORPUS: &str = "corpus";

pub struct Spec {
    /// The folder of the submitted files that all claims share.
    pub library: &'static str,
    pub tasks: BTreeMap<StatementName, Task>,
}

pub struct Task {
    /// The C file that defines `harness`. The catalog's files are all named from the harness's folder.
    pub harness: String,
    pub proof: UnitProof,
    /// Inputs for the fuzzer to start from: the catalog's, and those that were sent.
    pub seeds: [Vec<Digest>; 2],
}

/// Its JSON form is part of a basis.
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

impl UnitProof {
    /// Its names go into commands.
    pub fn check(&self) -> Result<(), String> {
        let is_source = |path: &&String| path.ends_with(".c") && path.split('/').all(is_file_name);
        match self.code.iter().chain(&self.library).chain(&self.stubs).find(|path| !is_source(path)) {
            Some(path) => Err(format!("{path:?} is not the path of a C file")),
            None if self.code.is_empty() || self.calls.is_empty() => {
                Err("`code` and `calls` cannot be empty".into())
            }
            None => Ok(()),
        }
    }
}
