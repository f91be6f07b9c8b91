use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{Display, EnumString};
use utoipa::ToSchema;

use crate::{Digest, StatementId};

#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, SerializeDisplay, DeserializeFromStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Halts,
    Agreement,
    Bound,
    Decidability,
    General,
    UnitProof,
    Smt,
    /// A lemma in Go source, or a function there that must not panic.
    Go,
    // These two are left open in an ordinary Rocq file.
    Theorem,
    Definition,
    /// Catalogs gain kinds over time. A proof of any of them is checked in the same way.
    #[strum(default)]
    Other(String),
}

impl Kind {
    /// Those whose statements are about submitted code, and never count as proved.
    pub const OF_CODE: [Self; 3] = [Self::UnitProof, Self::Smt, Self::Go];

    pub fn is_of_code(&self) -> bool {
        Self::OF_CODE.contains(self)
    }

    /// Whether a solution is the statement's own file, filled in.
    pub fn is_filled_in(&self) -> bool {
        matches!(self, Self::Theorem | Self::Definition)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Display,
    EnumString,
    SerializeDisplay,
    DeserializeFromStr,
    strum::VariantNames,
    ToSchema,
)]
#[strum(serialize_all = "kebab-case")]
#[schema(rename_all = "kebab-case")]
pub enum Status {
    Open,
    Proved,
    Refuted,
    Counterexample,
    SuspectedFalse,
    WitnessedFalse,
    ModelGap,
    Withheld,
    Withdrawn,
    // These five are for unit proofs and lemmas.
    ModelChecked,
    Fuzzed,
    SolverChecked,
    Bounded,
    Falsified,
}

impl Status {
    pub fn names() -> &'static [&'static str] {
        <Self as strum::VariantNames>::VARIANTS
    }

    /// Whether it rests on a proof that our kernel has checked.
    pub fn is_from_a_proof(self) -> bool {
        matches!(self, Self::Proved | Self::Refuted)
    }

    /// Whether it is what a unit proof or a lemma gets if it cannot be checked in full.
    pub fn is_second_best(self) -> bool {
        matches!(self, Self::Fuzzed | Self::Bounded)
    }

    pub fn takes_proofs(self) -> bool {
        !matches!(self, Self::ModelGap | Self::Withheld | Self::Withdrawn)
    }
}

/// What the catalog says of a statement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Statement {
    pub id: StatementId,
    /// As the source spells it, with the modules around it.
    #[serde(default)]
    pub name: String,
    /// The file that states it, from the catalog's root.
    #[serde(default)]
    pub path: String,
    pub kind: Kind,
    pub status: Status,
    /// What the status rests on, such as the features that the model lacks.
    pub detail: Option<String>,
    /// The builds of the harness's program that the statement is about.
    pub builds: Vec<String>,
    /// Which system-call failures the statement allows.
    pub reading: Option<String>,
    /// The exit statuses that it allows, such as `0,2` or `any`.
    pub exits: Option<String>,
    /// The name of an agreement's pair of memory budgets.
    pub budgets: Option<String>,
    /// Whether `abort()` is read as death by a signal.
    pub abort_is_signal: bool,
    /// Raised when its meaning changes.
    pub revision: u32,
    /// As the catalog publishes it.
    pub fingerprint: Option<Digest>,
}

impl Statement {
    /// An open one, of which there is nothing more to say.
    pub fn new(id: StatementId, name: String, path: String, kind: Kind) -> Self {
        let (detail, builds, reading, exits, budgets, abort_is_signal, fingerprint) = Default::default();
        Self {
            id,
            name,
            path,
            kind,
            status: Status::Open,
            detail,
            builds,
            reading,
            exits,
            budgets,
            abort_is_signal,
            revision: 1,
            fingerprint,
        }
    }

    pub fn citation(&self) -> String {
        format!("{}@r{}", self.id, self.revision)
    }

    /// Says why a citation of `revision` is not of this statement, if it is not.
    pub fn check_revision(&self, revision: Option<u32>) -> Result<(), String> {
        match revision {
            Some(cited) if cited != self.revision => {
                Err(format!("{}@r{cited} is not the current revision, which is {}", self.id, self.citation()))
            }
            _ => Ok(()),
        }
    }
}
