//! What a format tells this engine.

use std::collections::BTreeMap;
use std::fmt;

use proofhouse_core::upload::Refusal;
use proofhouse_core::{StatementId, StatementName};
use serde::{Deserialize, Serialize};
use strum::{Display, FromRepr};

pub type Problem = proofhouse_core::Problem<Spec>;

pub struct Spec {
    /// For each claim: what is to be run, or why no run can decide it.
    pub targets: BTreeMap<StatementName, Result<Target, String>>,
    pub names: Names,
    /// Reads an expectation, given its path and its bytes.
    pub read: fn(&str, &[u8]) -> Result<Expected, Refusal>,
}

/// Of three of a claim's own files.
#[derive(Clone, Copy)]
pub struct Names {
    pub expectation: &'static str,
    /// The program fails on this one, and not on the control.
    pub input: &'static str,
    pub control: &'static str,
}

/// How a submitter says that the two runs end.
#[derive(Debug)]
pub struct Expected {
    pub build: Option<String>,
    pub ending: RunEnding,
    pub control: RunEnding,
    pub note: String,
}

/// Those that a counterexample can name, with their numbers on Linux.
#[derive(Clone, Copy, Deserialize, Display, FromRepr)]
#[repr(u8)]
pub enum Signal {
    SIGILL = 4,
    SIGTRAP = 5,
    SIGABRT = 6,
    SIGBUS = 7,
    SIGFPE = 8,
    SIGSEGV = 11,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunEnding {
    Exited(u8),
    /// By the signal of this number.
    Killed(u8),
}

impl fmt::Display for RunEnding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exited(status) => write!(f, "exits with {status}"),
            Self::Killed(number) => match Signal::from_repr(number) {
                Some(signal) => write!(f, "is killed by {signal}"),
                None => write!(f, "is killed by signal {number}"),
            },
        }
    }
}

/// What the catalog says of a statement that a run can show false. Its JSON form is part of a basis.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub build: String,
    /// By path from the catalog's root. `None` if it is withheld.
    pub program: Option<String>,
    /// `None` if any is allowed.
    pub exits: Option<Vec<u8>>,
    /// The agreements that use the build.
    pub agreements: Vec<StatementId>,
    /// Of the statement and of those agreements, each that has one.
    #[serde(default)]
    pub budgets: BTreeMap<StatementId, Budget>,
}

/// A statement says nothing about an input on which one of its builds needs more memory than this.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Budget {
    /// As in [`Target`].
    pub program: Option<String>,
    pub bytes: u64,
}

impl Target {
    pub fn allows(&self, ending: RunEnding) -> bool {
        matches!(ending, RunEnding::Exited(status) if self.exits.as_ref().is_none_or(|exits| exits.contains(&status)))
    }

    /// The other statements that a run with this ending shows false, if the input is within their budgets.
    pub fn settled_by(&self, ending: RunEnding) -> Vec<StatementId> {
        if matches!(ending, RunEnding::Killed(_)) { self.agreements.clone() } else { Vec::new() }
    }
}
