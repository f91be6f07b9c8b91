//! A statement's facts, in words. Its Rocq source has the last word.

use bytesize::GIB;
use proofhouse_core::{Kind, Statement};

const UNIT_PROOF: &str = "On the inputs that its harness allows, the catalog's C code is memory-safe, does not overflow, and meets \
    the harness's assertions. This is a bounded check of one function, and no proof about a binary.";
const LEMMA: &str = "With the catalog's definitions, the lemma's premises imply its goal. This rests on a solver's word, and is no \
    proof about a binary.";

/// `None` for a kind that has no fixed form.
pub fn meaning(statement: &Statement) -> Option<String> {
    let builds = statement.builds.first().zip(statement.builds.last());
    let (first, last) = match (&statement.kind, builds) {
        (Kind::UnitProof, _) => return Some(UNIT_PROOF.into()),
        (Kind::Smt, _) => return Some(LEMMA.into()),
        (_, builds) => builds?,
    };
    Some(match statement.kind {
        Kind::Halts => {
            format!("On every input, every run of the {last} build ends with an accepted exit status.")
        }
        Kind::Agreement => format!(
            "On every input on which the {first} build stays within its budget, neither it nor the {last} build \
                 reaches an error, and both write the same bytes and exit alike."
        ),
        Kind::Bound => format!(
            "The {first} and {last} builds disagree on at most a fraction of the harness's input distribution. \
                 A proof names the fraction."
        ),
        Kind::Decidability => {
            format!("A program can decide on which inputs the {first} and {last} builds agree.")
        }
        _ => return None,
    })
}

/// In bytes, for its first build. `None` if it has none, or has its project's own.
pub fn memory_budget(statement: &Statement) -> Option<u64> {
    match (&statement.kind, statement.budgets.as_deref(), statement.reading.as_deref()) {
        (_, Some("asan"), _) => Some(2 * GIB),
        (_, Some("standard"), _) | (Kind::Halts, None, Some("budget")) => Some(16 * GIB),
        _ => None,
    }
}

/// What the meaning depends on, each with a label.
pub fn conditions(statement: &Statement) -> Vec<(&'static str, String)> {
    let budget = match (&statement.kind, statement.budgets.as_deref(), statement.reading.as_deref()) {
        (_, Some("standard"), _) => Some("16 GiB for the plain build, and 512 GiB for the other"),
        (_, Some("asan"), _) => Some("2 GiB for the plain build, and 512 GiB for the other"),
        (Kind::Agreement, None, Some(_)) => Some("the project's own, as its project.yaml gives them"),
        (Kind::Halts, None, Some("budget")) => Some("16 GiB"),
        (_, named, _) => named,
    };
    let exits = |exits: &String| exits.replace(',', ", ");
    let conditions = [
        ("Builds", Some(statement.builds.join(" and ")).filter(|builds| !builds.is_empty())),
        ("Failures allowed", allowed_failures(statement).or(statement.reading.clone())),
        ("Memory budget", budget.map(Into::into)),
        ("Accepted exits", statement.exits.as_ref().map(exits)),
    ];
    conditions.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
}

pub fn allowed_failures(statement: &Statement) -> Option<String> {
    const MAY_FAIL: &str = "every kind of call that LPS lets fail may fail without cause";
    let mut phrase = match statement.reading.as_deref().filter(|_| statement.kind != Kind::General)? {
        "may-fail" => MAY_FAIL.to_owned(),
        "alloc-forced-only" => format!(
            "{MAY_FAIL}, except that a memory request fails only when the budget is spent or no address range is free"
        ),
        "budget" => "only the failures that the process's state forces".to_owned(),
        _ => return None,
    };
    if statement.abort_is_signal {
        phrase += " (abort() is read as death by SIGABRT, which the statement forbids)";
    }
    Some(phrase)
}
