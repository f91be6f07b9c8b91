//! The tables of what is proved, with the columns, order and wording of a catalog's `index/`.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::catalog::{Layout, Statement};

const PROOFS_HEADING: &str = "\
# The proved entry points

One row for each entry point that has an accepted proof.

| library | entry point | statements proved | system-call failures the statements allow | binaries | proof |
|---|---|---|---|---|---|
";

/// `PROOFS.md`, given the proved statements in table order.
pub fn proofs_markdown(layout: Layout, proved: &[Statement]) -> String {
    let mut table = PROOFS_HEADING.to_owned();
    for statements in proved.chunk_by(|a, b| a.id.harness == b.id.harness) {
        let harness = &statements[0].id.harness;
        let names: Vec<_> = statements.iter().map(|statement| format!("`{}`", statement.id.name)).collect();
        let phrases: BTreeSet<_> = statements.iter().filter_map(allowed_failures).collect();
        let folder = layout.proofs(harness);
        let _ = writeln!(
            table,
            "| {} | {} | {} ([statements](../projects/{harness}/Statements.v)) | {} \
             | [build record](../{folder}/provenance/PROVENANCE.md) | [{folder}/](../{folder}/) |",
            harness.project(),
            harness.name(),
            names.join(", "),
            in_words(&Vec::from_iter(phrases)),
        );
    }
    if proved.is_empty() {
        table += "| - | - | none | - | - | - |\n";
    }
    table
}

fn allowed_failures(statement: &Statement) -> Option<String> {
    const MAY_FAIL: &str = "every kind of call that LPS lets fail may fail without cause";
    let mut phrase = match statement.reading.as_deref()? {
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

/// `A`, `A and B`, or `A, B and C`.
fn in_words(phrases: &[String]) -> String {
    match phrases {
        [] => "-".into(),
        [only] => only.clone(),
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}
