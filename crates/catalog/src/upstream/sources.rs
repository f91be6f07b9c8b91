use std::collections::BTreeMap;
use std::num::NonZeroU32;

use proofhouse_core::catalog::Pin;
use proofhouse_core::{ClaimKind, Digest, Files, HarnessId, Kind, StatementName, Status};
use proofhouse_rocq::{Theories, Theory};
use proofhouse_units::UnitProof;
use serde::{Deserialize, Serialize};

use super::names::{ALLOWED_AXIOMS, LIBRARY, STATEMENTS, logical_path};

/// The trusted files that a harness's verdicts rest on. Its JSON form is part of their basis, and of receipts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sources {
    /// The first component of every Rocq logical path in the catalog.
    pub namespace: String,
    /// What the statements are built from, by path from the catalog's root.
    pub files: Files,
    /// The text of `dune-project`, if the statements are built by the catalog's own rules.
    pub dune_project: Option<String>,
    /// The harness's programs, by file name.
    pub binaries: BTreeMap<String, Pin>,
    /// The file that lists the allowed axioms.
    pub allowed_axioms: Digest,
    /// The image that the harness asks for, in place of its engine's usual one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// For a harness of unit proofs or of lemmas.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tasks: BTreeMap<StatementName, Task>,
}

/// It is part of a job, so its JSON form is a format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Task {
    UnitProof(UnitProof),
    Smt(Lemma),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lemma {
    /// The longest that the solver may take for each question.
    #[serde(default = "a_minute")]
    pub seconds: NonZeroU32,
}

fn a_minute() -> NonZeroU32 {
    const { NonZeroU32::new(60).unwrap() }
}

impl Sources {
    /// `None` for a harness of Rocq statements.
    pub fn kind_of_code(&self) -> Option<Kind> {
        self.tasks
            .values()
            .next()
            .map(|task| if matches!(task, Task::Smt(_)) { Kind::Smt } else { Kind::UnitProof })
    }

    /// Those that the repository holds.
    pub fn trusted(&self) -> Files {
        self.files.clone().into_iter().chain([(ALLOWED_AXIOMS.into(), self.allowed_axioms)]).collect()
    }

    pub fn theories(&self, harness: &HarnessId) -> Theories {
        let (namespace, path) = (&self.namespace, logical_path(harness));
        Theories {
            common: Theory { folder: "theories/".into(), name: format!("{namespace}.Core") },
            harness: Theory { folder: format!("projects/{harness}/"), name: format!("{namespace}.{path}") },
            statements: STATEMENTS,
            proofs: format!("{namespace}.Proofs.{path}"),
            library: LIBRARY,
        }
    }

    /// The catalog's share of a verdict's basis.
    pub fn digest(&self) -> Digest {
        if self.tasks.is_empty() || self.image.is_some() {
            Digest::of_json(self)
        } else {
            Digest::of_json(&(&self.files, &self.tasks))
        }
    }
}

/// The status of a statement, once such a claim about it is accepted. Only Rocq proves.
pub fn status_given(claim: ClaimKind, statement: Option<&Kind>) -> Status {
    match (claim, statement) {
        (ClaimKind::Counterexample, _) => Status::Counterexample,
        (_, Some(Kind::UnitProof)) => Status::ModelChecked,
        (_, Some(Kind::Smt)) => Status::SolverChecked,
        (ClaimKind::Proves, _) => Status::Proved,
        (ClaimKind::Refutes, _) => Status::Refuted,
    }
}
