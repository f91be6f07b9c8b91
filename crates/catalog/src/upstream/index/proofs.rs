//! `PROOFS.md` and `proofs.tsv`. Only proved statements appear in them.

use std::collections::BTreeSet;

use proofhouse_core::catalog::{ProofPlace, Row};
use proofhouse_core::{Kind, Status, in_words};

use super::Index;
use crate::cells::{markdown_line, tsv_line};
use crate::upstream::meaning::allowed_failures;

const HEADING: &str = "# The proved entry points\n\nOne row for each entry point that has a proof.";
const HEADER: &str = "\
| library | entry point | statements proved | system-call failures the statements allow | binaries | proof |
|---|---|---|---|---|---|
";
const COLUMNS: [&str; 9] = [
    "library",
    "entry_point",
    "statement",
    "kind",
    "build",
    "failures",
    "statement_file",
    "proof",
    "build_record",
];

fn proved(index: &Index) -> impl Iterator<Item = &Row> {
    index.rows.iter().filter(|row| row.statement.status == Status::Proved)
}

pub(super) fn markdown(index: &Index) -> String {
    let mut table = format!("{}\n\n{HEADER}", index.listing.proofs_heading.as_deref().unwrap_or(HEADING));
    let proved = Vec::from_iter(proved(index));
    for rows in proved.chunk_by(|a, b| a.statement.id.harness == b.statement.id.harness) {
        let harness = &rows[0].statement.id.harness;
        let folder = index.layout.proofs(harness);
        let names = Vec::from_iter(rows.iter().map(|row| format!("`{}`", row.statement.id.name))).join(", ");
        let phrases: BTreeSet<_> = rows.iter().filter_map(|row| allowed_failures(&row.statement)).collect();
        let link = |row: &&Row| match row.proof? {
            ProofPlace::Repository => Some(format!("[{folder}/](../{folder}/)")),
            ProofPlace::Submission(id) => Some(format!("[submission {id}](..{})", index.proof_path(row)?)),
        };
        let links: BTreeSet<_> = rows.iter().filter_map(link).collect();
        table += &markdown_line(&[
            harness.project(),
            harness.name(),
            &format!("{names} ([statements](../projects/{harness}/Statements.v))"),
            &in_words(&Vec::from_iter(phrases)),
            &format!("[build record](../{folder}/provenance/PROVENANCE.md)"),
            &Vec::from_iter(links).join(", "),
        ]);
    }
    if proved.is_empty() {
        table += &markdown_line(&["-", "-", "none", "-", "-", "-"]);
    }
    table
}

pub(super) fn tsv(index: &Index) -> String {
    let line = |row: &Row| {
        let (statement, harness) = (&row.statement, &row.statement.id.harness);
        let build = statement.builds.last().filter(|_| statement.kind != Kind::General);
        tsv_line(&[
            harness.project(),
            harness.name(),
            statement.id.name.as_str(),
            &statement.kind.to_string(),
            build.map_or("", String::as_str),
            &allowed_failures(statement).unwrap_or_default(),
            &format!("projects/{harness}/Statements.v"),
            &index.proof_path(row).unwrap_or_default(),
            &format!("{}/provenance/PROVENANCE.md", index.layout.proofs(harness)),
        ])
    };
    [tsv_line(&COLUMNS)].into_iter().chain(proved(index).map(line)).collect()
}
