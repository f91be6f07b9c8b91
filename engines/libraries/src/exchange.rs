//! What the driver asks of a step, and what the step answers.

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::{Digest, Rules};
use serde::{Deserialize, Serialize};

use crate::places::{Remark, Spot};
use crate::spec::Options;

/// Raise this when a step comes to answer otherwise.
const PROGRAM_VERSION: u32 = 4;

/// Every step's outputs: the JSON of its answer, and a tree of further files.
pub const ANSWER: &str = "answer";
pub const KEPT: &str = "kept";
/// Among those files.
pub const CRASH: &str = "crash.bin";
pub const COVERAGE: &str = "coverage.info";
pub const REPRODUCER: &str = "reproduce.sh";
/// The exit status of a step whose code does not build. It is a failure, so it is not cached.
pub const DOES_NOT_BUILD: u8 = 65;

/// What stands for the program in its steps' keys.
pub fn program() -> Rules {
    Rules(Digest::of_json(&("c-library", PROGRAM_VERSION)))
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// These two answer with [`Plans`]. The second keeps the headers that CMake has made.
    PlanKit {
        folders: Vec<String>,
        options: Options,
    },
    PlanJobs {
        options: Options,
    },
    /// Answers with each one's errors, if any. Keeps `N.json`, an [`Outline`], and if asked `N.gb`.
    Outline {
        units: Vec<Unit>,
        keeps_objects: bool,
    },
    /// These two answer with [`Proved`]. The second has each unit as `objects/N.gb`.
    ProveKit {
        folder: String,
        options: Options,
    },
    ProveJob {
        plan: Plan,
        unspecified: BTreeSet<String>,
        options: Options,
    },
    /// Keeps what is installed.
    InstallLibraries,
    /// Answers with [`Fuzzers`], and keeps each under its job's folder.
    BuildFuzzers {
        folders: Vec<String>,
        options: Options,
    },
    /// Answers with [`Fuzzed`]. It has the program as `fuzzer`, and the start of its [`REPRODUCER`].
    Fuzz {
        fuzzer: Fuzzer,
        folder: String,
        seconds: u64,
    },
    /// Runs its [`REPRODUCER`] and keeps it. Answers with the [`Crash`]es that it reports.
    Reproduce,
}

/// By the proof's folder. An error says why it has none.
pub type Plans = BTreeMap<String, Result<Plan, String>>;
pub type Fuzzers = BTreeMap<String, Result<Fuzzer, String>>;

/// What a build description says of one proof.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Plan {
    /// Of its commands, as they stand.
    pub digest: Option<Digest>,
    pub units: Vec<Unit>,
    /// Whether they do something else too, such as to generate a source. `units` then need not be all that is checked.
    pub is_opaque: bool,
    /// The names and file names in them. Those of functions are where the proof may begin.
    pub words: BTreeSet<String>,
    /// A job's own bound on the turns of a loop.
    pub bound: Option<u32>,
    /// A job's sources that are not C.
    pub left_out: Vec<String>,
}

/// One C file, and how it is compiled and linked.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unit {
    /// From the repository's root.
    pub source: String,
    /// Their paths are absolute.
    pub flags: Vec<String>,
    /// Whether its functions replace others of the same name.
    pub overrides: bool,
    /// A pattern for those of its static functions that other units may call or replace.
    pub exposes: Option<String>,
}

impl Unit {
    pub fn unlinked(&self) -> Self {
        Self { overrides: false, exposes: None, ..self.clone() }
    }
}

/// What CBMC makes of a unit, symbol by symbol.
#[derive(Serialize, Deserialize)]
pub struct Outline {
    pub symbols: BTreeMap<String, Outlined>,
    /// The functions that can run with no call by name, such as through a pointer.
    pub roots: BTreeSet<String>,
}

/// A function with its local variables, a global variable, or a type.
#[derive(Serialize, Deserialize)]
pub struct Outlined {
    /// It does not depend on line numbers.
    pub digest: Digest,
    pub spot: Spot,
    pub is_defined: bool,
    /// Of its type, if the linker sees it.
    pub signature: Option<Digest>,
    pub uses: Vec<String>,
    /// Set for a function, with a body or not.
    pub conduct: Option<Conduct>,
}

/// What a function does to a proof, beside computing.
#[derive(Default, Serialize, Deserialize)]
pub struct Conduct {
    /// The first place where it cuts a path short, and the first where it turns a check off.
    pub cut: Option<Remark>,
    pub unchecked: Option<Remark>,
    /// Each use, outside an assertion, of what only CBMC can evaluate.
    pub intrinsics: Vec<String>,
    pub assertions: Vec<Digest>,
    /// The functions whose results it assumes something of.
    pub assumes_of: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Proved {
    pub answer: Answer,
    pub properties: u64,
    pub unwind: Option<u64>,
    pub bounds: Vec<String>,
    pub checks_off: Vec<String>,
    /// The function that begins the proof, and its file.
    pub entry: String,
    pub harness: String,
    pub functions: Vec<Called>,
}

/// A function that the proof can reach.
#[derive(Serialize, Deserialize)]
pub struct Called {
    pub name: String,
    /// `None` if it has no body, and returns any value.
    pub path: Option<String>,
    /// The files of its callers.
    pub from: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Holds,
    /// Nothing fails, but no input reaches these.
    Vacuous(Vec<Remark>),
    Fails(Box<Failure>),
    /// A loop or a recursion goes on past the bound, and nothing fails within it.
    NotUnwound(Remark),
    NoBody(Remark),
    OutOfTime,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Failure {
    pub what: String,
    /// Where it fails, and then the calls that led there.
    pub stack: Vec<Spot>,
    /// The lines that ran, each with what it assigned.
    pub trace: Vec<Remark>,
    /// One a line.
    pub inputs: String,
    pub choices: Vec<Choice>,
    /// What fails too, on this input or another.
    pub others: Vec<Remark>,
}

/// A value that CBMC was free to choose.
#[derive(Serialize, Deserialize)]
pub struct Choice {
    pub of: Chosen,
    /// `None` for an allocation that fails.
    pub bytes: Option<Vec<u8>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Chosen {
    Allocation,
    /// One that is not initialised.
    Variable {
        name: String,
        line: u32,
    },
    ResultOf(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Fuzzer {
    /// From the build folder.
    pub target: String,
    /// Each as `NAME=value`.
    pub environment: Vec<String>,
    pub flags: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Fuzzed {
    pub runs: u64,
    /// Those that met every assumption.
    pub completed: u64,
    /// The harness's own, each with whether a run reached it.
    pub assertions: Vec<(Spot, bool)>,
    /// For each file in which something ran: its lines of code, and how many of those did.
    pub lines: BTreeMap<String, (u64, u64)>,
    pub crash: Option<Crash>,
    /// Why it stopped, if that says nothing of the code.
    pub trouble: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Crash {
    pub what: String,
    pub stack: Vec<Spot>,
}
