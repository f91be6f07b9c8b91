//! What a format tells this engine.

use std::collections::BTreeMap;

use proofhouse_core::{Claim, Digest, Files, Owner, StatementName};

pub type Problem = proofhouse_core::Problem<Spec>;

pub struct Spec {
    /// The first component of every logical path in [`Spec::theories`].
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

pub struct OwnedFile {
    pub path: String,
    pub owner: Owner,
    pub is_compiled: bool,
}

pub struct Theorem {
    /// The submitted file that holds it.
    pub file: String,
    pub name: String,
}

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
pub struct Theory {
    /// With a final slash.
    pub folder: String,
    pub name: String,
}

impl Spec {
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
