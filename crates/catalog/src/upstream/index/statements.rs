//! `statements.tsv`: a row for every statement.

use proofhouse_core::catalog::Row;

use super::Index;
use crate::cells::tsv_line;

const COLUMNS: [&str; 10] =
    ["id", "kind", "builds", "reading", "exits", "status", "detail", "revision", "fingerprint", "proof"];

pub(super) fn tsv(index: &Index) -> String {
    let line = |row: &Row| {
        let statement = &row.statement;
        tsv_line(&[
            &statement.id.to_string(),
            &statement.kind.to_string(),
            &statement.builds.join(","),
            statement.reading.as_deref().unwrap_or_default(),
            statement.exits.as_deref().unwrap_or_default(),
            &statement.status.to_string(),
            statement.detail.as_deref().filter(|_| row.proof.is_none()).unwrap_or_default(),
            &statement.revision.to_string(),
            &statement.fingerprint.map(|fingerprint| fingerprint.to_string()).unwrap_or_default(),
            &index.proof_path(row).unwrap_or_default(),
        ])
    };
    [tsv_line(&COLUMNS)].into_iter().chain(index.rows.iter().map(line)).collect()
}
