//! A counterexample: an input on which a pinned binary fails, and a control on which it does not.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, FromRepr};

use crate::catalog::{Harness, Kind, Pin, Statement};
use crate::upload::Refusal;
use crate::{Citation, Digest, StatementId, parse_yaml};

pub const EXPECTATION: &str = "expect.yaml";
pub const INPUT: &str = "input.bin";
pub const CONTROL: &str = "control.bin";

const MAX_NOTE: usize = 800;
const MAX_MESSAGE: usize = 400;

/// Those that a counterexample can name, with their numbers on Linux.
#[derive(Clone, Copy, Deserialize, Display, FromRepr)]
#[expect(clippy::upper_case_acronyms, reason = "this is how they are written everywhere")]
#[repr(u8)]
enum Signal {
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

/// An `expect.yaml`: how the runs on the files beside it are said to end.
#[derive(Debug)]
pub struct Expected {
    pub statement: Citation,
    pub build: Option<String>,
    pub ending: RunEnding,
    pub control: RunEnding,
    pub note: String,
}

#[derive(Deserialize)]
struct Written {
    statement: Citation,
    input: Option<String>,
    observed: Observed,
    control: Control,
    note: String,
    message: Option<String>,
}

#[derive(Deserialize)]
struct Observed {
    build: Option<String>,
    exit: u8,
    signal: Option<Signal>,
}

#[derive(Deserialize)]
struct Control {
    input: Option<String>,
    exit: u8,
}

impl Expected {
    pub fn parse(path: &str, yaml: &[u8]) -> Result<Self, Refusal> {
        let refuse = |cause: String| Refusal::new(format!("{path}: {cause}"));
        let Written { statement, input, observed, control, note, message } =
            parse_yaml(yaml).map_err(refuse)?;
        for (named, fixed) in [(input, INPUT), (control.input, CONTROL)] {
            if let Some(named) = named.filter(|named| named != fixed) {
                return Err(refuse(format!("it names {named:.100}, but that file has to be called {fixed}")));
            }
        }
        if note.chars().count() > MAX_NOTE || message.unwrap_or_default().chars().count() > MAX_MESSAGE {
            return Err(refuse(format!(
                "`note` can have {MAX_NOTE} characters, and `message` {MAX_MESSAGE}"
            )));
        }
        let ending = match observed.signal {
            Some(signal) if observed.exit == 128 + signal as u8 => RunEnding::Killed(signal as u8),
            Some(signal) => {
                return Err(refuse(format!("with {signal}, `exit` has to be {}", 128 + signal as u8)));
            }
            None => RunEnding::Exited(observed.exit),
        };
        Ok(Self { statement, build: observed.build, ending, control: RunEnding::Exited(control.exit), note })
    }
}

/// What the catalog says of a statement that a run can show false.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub build: String,
    /// By path from the catalog's root. `None` if it is withheld.
    pub program: Option<String>,
    /// `None` if any is allowed.
    exits: Option<Vec<u8>>,
    /// The agreements that use the build.
    agreements: Vec<StatementId>,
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
    /// Or why no run can.
    pub fn of(harness: &Harness, id: &StatementId) -> Result<Self, String> {
        let statement =
            harness.statements.iter().find(|statement| statement.id == *id).ok_or("the statement is gone")?;
        let build = match (&statement.kind, &statement.builds[..]) {
            (Kind::Halts, [build]) => build,
            (Kind::Halts, _) => {
                return Err(format!("the catalog does not say which one build {id} is about"));
            }
            (Kind::Agreement, _) => {
                return Err(format!(
                    "{id} is an agreement; a signal settles it, if it is sent for that build's halts statement"
                ));
            }
            (kind, _) => return Err(format!("{id} is of kind {kind}, which runs cannot decide")),
        };
        let agreements = harness.statements.iter().filter(|other| {
            other.kind == Kind::Agreement && other.status.takes_proofs() && other.builds.contains(build)
        });
        let program = |build: &String| harness.programs.get(build).map(|file| Pin::path(&harness.id, file));
        let budget = |of: &Statement| {
            let bytes = of.memory_budget().or(harness.own_budgets.get(&of.id.name).copied())?;
            Some((of.id.clone(), Budget { program: program(of.builds.first()?), bytes }))
        };
        Ok(Self {
            build: build.clone(),
            program: program(build),
            exits: statement
                .exits
                .as_ref()
                .and_then(|exits| exits.split(',').map(|exit| exit.parse().ok()).collect()),
            budgets: agreements.clone().chain([statement]).filter_map(budget).collect(),
            agreements: agreements.map(|other| other.id.clone()).collect(),
        })
    }

    /// The catalog's share of a counterexample's basis. `sources` is that of a proof.
    pub fn sources_digest(target: &Result<Self, String>, sources: Digest) -> Digest {
        Digest::of_json(&(sources, target.as_ref().ok()))
    }

    pub fn allows(&self, ending: RunEnding) -> bool {
        matches!(ending, RunEnding::Exited(status) if self.exits.as_ref().is_none_or(|exits| exits.contains(&status)))
    }

    /// The other statements that a run with this ending shows false, if the input is within their budgets.
    pub fn settled_by(&self, ending: RunEnding) -> Vec<StatementId> {
        if matches!(ending, RunEnding::Killed(_)) { self.agreements.clone() } else { Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const YAML: &str = "statement: p/h/s\nobserved: {exit: 139, signal: SIGSEGV}\ncontrol: {input: control.bin, exit: 0}\nnote: n\n";

    #[test]
    fn a_signal_is_not_an_exit_status() {
        let ending = |yaml: &str| Expected::parse(EXPECTATION, yaml.as_bytes()).unwrap().ending;
        assert_eq!(ending(&format!("\u{feff}{}", YAML.replace('\n', "\r\n"))), RunEnding::Killed(11));
        assert_eq!(ending(&YAML.replace(", signal: SIGSEGV", "")), RunEnding::Exited(139));
    }

    #[test]
    fn refusals_name_the_cause() {
        let long = format!("note: {}", "n".repeat(801));
        let cases = [
            ("139", "134", "has to be 139"),
            ("SIGSEGV", "SIGKILL", "SIGKILL"),
            ("control.bin", "../a", "has to be called control.bin"),
            ("note: n", "", "note"),
            ("note: n", &long, "800 characters"),
        ];
        for (old, new, cause) in cases {
            let detail = Expected::parse(EXPECTATION, YAML.replace(old, new).as_bytes()).unwrap_err().detail;
            assert!(detail.starts_with(EXPECTATION) && detail.contains(cause), "{detail}");
        }
    }
}
