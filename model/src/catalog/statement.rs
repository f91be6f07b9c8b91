use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{Display, EnumString};

use crate::StatementId;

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
    /// Catalogs gain kinds over time. A proof of any of them is checked in the same way.
    #[strum(default)]
    Other(String),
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
)]
#[strum(serialize_all = "kebab-case")]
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
}

impl Status {
    pub fn names() -> &'static [&'static str] {
        <Self as strum::VariantNames>::VARIANTS
    }

    pub fn takes_proofs(self) -> bool {
        !matches!(self, Self::ModelGap | Self::Withheld | Self::Withdrawn)
    }
}

/// What the catalog says of a statement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub id: StatementId,
    pub kind: Kind,
    pub status: Status,
    /// The builds of the harness's program that the statement is about.
    pub builds: Vec<String>,
    /// Which system-call failures the statement allows.
    pub reading: Option<String>,
    /// Whether `abort()` is read as death by a signal.
    pub abort_is_signal: bool,
}

impl Statement {
    /// Orders a harness's statements as the tables list them.
    pub(super) fn table_order(&self) -> impl Ord + use<> {
        let builds: &[&str] = match self.kind {
            Kind::Halts => &["plain", "ubsan", "asan", "asan-ubsan"],
            _ => &["asan", "ubsan", "asan-ubsan"],
        };
        let build = self.builds.last().and_then(|last| builds.iter().position(|build| build == last));
        (self.kind.clone(), self.reading.as_deref() != Some("budget"), build, self.id.name.clone())
    }
}
