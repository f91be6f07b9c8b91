//! The tables of what is proved, with a row for each file or statement.

use proofhouse_core::Status;
use proofhouse_core::catalog::{ProofPlace, Row};

use crate::cells::{escaped, markdown_line, tsv_line};

pub fn render(rows: &[Row]) -> Vec<(String, String)> {
    let proved = Vec::from_iter(rows.iter().filter(|row| is_proved(row)));
    let tables = [
        ("PROOFS.md", proofs(&proved)),
        ("STATUS.md", status(rows)),
        ("proofs.tsv", tsv(proved.iter().copied())),
        ("statements.tsv", tsv(rows.iter())),
    ];
    tables.map(|(name, text)| (name.into(), text)).into()
}

fn is_proved(row: &Row) -> bool {
    row.statement.status == Status::Proved
}

/// From the service's root.
fn link(row: &Row) -> String {
    match row.proof {
        Some(ProofPlace::Submission(id)) => format!("/api/v1/submissions/{id}/sources"),
        _ => String::new(),
    }
}

fn tsv<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let line = |row @ Row { statement: it, .. }: &Row| {
        tsv_line(&[
            &it.id.to_string(),
            &it.kind.to_string(),
            &it.status.to_string(),
            &it.name,
            &it.path,
            &link(row),
        ])
    };
    [tsv_line(&["id", "kind", "status", "name", "path", "proof"])].into_iter().chain(rows.map(line)).collect()
}

fn proofs(proved: &[&Row]) -> String {
    let line = |row: &&Row| {
        markdown_line(&[
            &escaped(&row.statement.path),
            &format!("`{}`", row.statement.name),
            &format!("[its files](..{})", link(row)),
        ])
    };
    format!(
        "# The proved statements\n\n| file | statement | proof |\n|---|---|---|\n{}",
        String::from_iter(proved.iter().map(line))
    )
}

fn status(rows: &[Row]) -> String {
    let line = |name: &str, rows: &[Row]| {
        let proved = rows.iter().filter(|row| is_proved(row)).count();
        markdown_line(&[
            name,
            &rows.len().to_string(),
            &(rows.len() - proved).to_string(),
            &proved.to_string(),
        ])
    };
    let files = rows
        .chunk_by(|a, b| a.statement.path == b.statement.path)
        .map(|own| line(&escaped(&own[0].statement.path), own));
    format!(
        "# Status of every file\n\n| file | statements | open | proved |\n|---|---:|---:|---:|\n{}{}",
        String::from_iter(files),
        line("**all**", rows)
    )
}
