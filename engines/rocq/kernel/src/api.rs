//! What the kernel is asked, and what it answers.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::fault::Fault;

/// The extension of an export. That of library `A.B.C` is `A/B/C.export`.
pub const EXTENSION: &str = "export";

/// Where exports are looked for, in this order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Folders {
    /// The image's libraries, which are trusted.
    pub libraries: Vec<PathBuf>,
    /// Trusted as well.
    pub catalog: Option<PathBuf>,
    /// Any bytes may be here.
    pub submitted: Option<PathBuf>,
}

/// A declaration's full name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name {
    pub library: String,
    /// Within the library. Empty where the library as a whole is meant.
    pub path: String,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.path.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}", self.library, self.path)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub name: Name,
    pub fault: Fault,
}

/// The check of one library. It takes the libraries that this one loads for checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checked {
    pub library: String,
    /// The catalog's and the submitted libraries that it loads directly. The result holds only beside
    /// these, so a caller that caches it must see that its key covers them.
    pub requires: BTreeSet<String>,
    pub declarations: usize,
    /// Those of its declarations that only rest on one of these are neither checked nor listed.
    pub refused: Vec<Refusal>,
}

/// What a theorem has to prove.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Goal {
    /// A proposition of the catalog or, with a bound, a function from the rationals to one.
    pub statement: Name,
    pub bound: Option<Bound>,
    /// Whether the goal is the statement's negation.
    pub negated: bool,
}

/// A fraction. Each part is in binary digits, the most significant first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bound {
    pub numerator: Vec<u8>,
    pub denominator: Vec<u8>,
}

/// What a theorem comes to, provided that every submitted library that it loads passes its check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Holds {
        axioms: BTreeSet<String>,
        /// The constraints between the statement's own universes that the proof adds, such as `A.1 <= A.2`.
        constraints: Vec<String>,
    },
    /// The theorem is missing or has another type, or is a refutation that orders the statement's universes.
    WrongStatement {
        why: String,
    },
    ForbiddenAxioms(Vec<Name>),
    /// Something that it rests on cannot be used.
    Refused(Refusal),
    /// The catalog's fault: the statement is missing, or is no proposition.
    BadStatement {
        why: String,
    },
}

/// The terms on which a file of the catalog is solved. An export does not tell `Admitted` from `Axiom`.
pub trait Challenge {
    /// Whether an assumption of the catalog is left for a solution to fill in.
    fn is_open(&self, assumption: &Name) -> bool;

    /// Whether what fills in `place` may rest on one.
    fn is_granted(&self, assumption: &Name, place: &Name) -> bool;

    /// Whether it is part of a functor's argument, over which the statements within that functor range.
    fn is_a_hypothesis(&self, assumption: &Name) -> bool;

    /// Of the image's libraries. `A.B.*` stands for all those of the library `A.B`.
    fn allowed_axioms(&self) -> &BTreeSet<String>;
}

/// What a solution makes of one open statement.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Solved {
    pub finding: Finding,
    /// The open definitions that the statement is about, which the solution has filled in.
    pub holes: Vec<Name>,
    /// Of a theorem that holds.
    pub essence: Option<[u8; 16]>,
}
