//! Why the kernel does not accept something.

use serde::{Deserialize, Serialize};
use strum::Display;

pub(crate) type Result<T> = std::result::Result<T, Box<Fault>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    #[error("it breaks the rule of {rule}: {detail}")]
    IllTyped { rule: Rule, detail: String },
    /// The bytes are no export, or name what they may not.
    #[error("its export is malformed: {0}")]
    Malformed(String),
    #[error("it was declared with {0}")]
    Unchecked(Switch),
    #[error("it uses what the kernel does not support: {0}")]
    Unsupported(String),
    #[error("the kernel reached its limit on {0}")]
    Limit(String),
    #[error("the export of {library} cannot be read: {cause}")]
    Unreadable { library: String, cause: String },
}

impl Fault {
    /// Whether the declaration may be sound for all that we know.
    pub fn is_undecided(&self) -> bool {
        matches!(self, Self::Unsupported(_) | Self::Limit(_) | Self::Unreadable { .. })
    }
}

/// The rules of the type theory, as `docs/kernel.md` groups them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Rule {
    Typing,
    Conversion,
    Universes,
    Relevance,
    Matching,
    Elimination,
    Guardedness,
    Positivity,
    Variance,
    Templates,
    Records,
    Primitives,
    Sealing,
}

impl Rule {
    #[cold]
    pub(crate) fn broken(self, detail: impl Into<String>) -> Box<Fault> {
        Box::new(Fault::IllTyped { rule: self, detail: detail.into() })
    }

    pub(crate) fn require(self, holds: bool, otherwise: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.broken(otherwise)) }
    }
}

/// A setting under which Rocq accepts more than its default theory does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum Switch {
    #[strum(to_string = "the guard check turned off")]
    Guard,
    #[strum(to_string = "the positivity check turned off")]
    Positivity,
    #[strum(to_string = "the universe check turned off")]
    Universes,
    #[strum(to_string = "impredicative Set")]
    ImpredicativeSet,
    #[strum(to_string = "definitional UIP")]
    DefinitionalUip,
}

#[cold]
pub(crate) fn malformed(why: impl Into<String>) -> Box<Fault> {
    Box::new(Fault::Malformed(why.into()))
}

pub(crate) fn limit(on: &str) -> Box<Fault> {
    Box::new(Fault::Limit(on.into()))
}
