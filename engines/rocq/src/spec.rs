//! What a format tells this engine.

use std::collections::BTreeMap;

use proofhouse_core::{Claim, Digest, Files, Owner, StatementName};
use serde::{Deserialize, Serialize};

use crate::load_path::LoadPath;
use crate::terms::Axioms;

pub type Problem = proofhouse_core::Problem<Proofs>;

pub enum Spec {
    Proofs(Box<Proofs>),
    Solution(Solution),
}

/// A filled-in copy of a file of the catalog. Every path is from the catalog's root, the submitted ones too.
#[derive(Clone, Serialize, Deserialize)]
pub struct Solution {
    /// The file that has the claimed statements.
    pub challenge: String,
    /// One for each trusted file.
    pub files: BTreeMap<String, ProjectFile>,
    pub load_paths: Vec<LoadPath>,
    pub axioms: Axioms,
    /// Set if the files are to take their originals' places. They must then compile as they stand, and these
    /// files of the catalog must keep their meaning.
    pub kept: Option<Vec<String>>,
    /// Stands for the account that has brought the trusted files, if they are no catalog's. Nobody else trusts them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<Digest>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ProjectFile {
    /// An index into [`Solution::load_paths`].
    pub load_path: usize,
    /// Whether a solution may rest on what it assumes.
    pub grants: bool,
}

/// Theorems in files of their own, about statements that the catalog defines.
#[derive(Clone)]
pub struct Proofs {
    /// The first component of every logical path in [`Proofs::theories`].
    pub namespace: String,
    pub theories: Theories,
    /// The trusted files that the statements are built from.
    pub sources: Files,
    /// The text of `dune-project`, if they are built by the catalog's own rules.
    pub dune_project: Option<String>,
    /// The trusted file that lists them, one a line.
    pub allowed_axioms: Digest,
    /// Those of the submitted files that belong to some claim.
    pub files: Vec<OwnedFile>,
    /// One for each claim.
    pub theorems: BTreeMap<StatementName, Theorem>,
    /// The format's part of the lint: what is wrong with a file's bytes, given the size of its owner's files so far.
    pub vet: fn(&OwnedFile, &[u8], u64) -> Option<String>,
}

#[derive(Clone)]
pub struct OwnedFile {
    pub path: String,
    pub owner: Owner,
    pub is_compiled: bool,
}

#[derive(Clone)]
pub struct Theorem {
    /// The submitted file that holds it.
    pub file: String,
    pub name: String,
}

#[derive(Clone)]
pub struct Theories {
    /// What the catalog's harnesses have in common.
    pub common: Theory,
    pub harness: Theory,
    /// The name, within `harness`, of the module that defines the statements.
    pub statements: &'static str,
    /// The logical path of the submitted files.
    pub proofs: String,
    /// The name, within `proofs`, of what all claims share.
    pub library: &'static str,
}

/// A folder of trusted files, and its logical path.
#[derive(Clone)]
pub struct Theory {
    /// With a final slash.
    pub folder: String,
    pub name: String,
}

impl Proofs {
    pub(crate) fn theorem(&self, claim: &Claim) -> &Theorem {
        &self.theorems[&claim.statement.name]
    }
}

impl Theories {
    pub fn statements(&self) -> String {
        format!("{}.{}", self.harness.name, self.statements)
    }

    pub(crate) fn of_owner(&self, owner: &Owner) -> String {
        match owner {
            Owner::Library => format!("{}.{}", self.proofs, self.library),
            Owner::Statement(name) => format!("{}.{name}", self.proofs),
        }
    }
}

/// The module of the file at `path` in a theory's folder.
pub fn module_in(theory: &str, path: &str) -> String {
    format!("{theory}.{}", path.rsplit_once('.').map_or(path, |(stem, _)| stem).replace('/', "."))
}
