//! The branches that a Go module's lemmas reach.

use proofhouse_catalog::library::BRANCHES;
use proofhouse_core::{Kind, Status, decode_text, printable};
use proofhouse_store::StatementRow;

use super::session::Visitor;
use crate::services::Failure;

pub struct Coverage {
    pub summary: String,
    pub files: Vec<File>,
}

pub struct File {
    pub heading: String,
    /// Each with whether it has a branch that no lemma reaches.
    pub lines: Vec<(String, bool)>,
}

impl Coverage {
    /// From the check that gives some of these their status.
    pub async fn behind(rows: &[StatementRow], visitor: &Visitor) -> Result<Option<Self>, Failure> {
        let holds =
            |row: &&StatementRow| row.statement.kind == Kind::Go && row.statement.status != Status::Falsified;
        let Some(submission) = rows.iter().filter(holds).find_map(|row| row.proof) else { return Ok(None) };
        let public =
            visitor.database().records(submission).await?.into_iter().filter(|record| record.published);
        let report =
            public.flat_map(|record| record.evidence.kept).find(|(path, _)| path.ends_with(BRANCHES));
        let Some((_, blob)) = report else { return Ok(None) };
        Ok(Some(Self::of(&decode_text(&visitor.service.blobs.get(blob).await?))))
    }

    fn of(report: &str) -> Self {
        let is_missed = |line: &str| line.split_once(" | ").is_some_and(|(marks, _)| marks.contains('-'));
        let mut parts = report.split("\n\n").map(|part| part.split_once('\n').unwrap_or((part, "")));
        let summary = parts.next().unwrap_or_default().0.into();
        let file = |(heading, text): (&str, &str)| File {
            heading: printable(heading),
            lines: text.lines().map(|line| (printable(line), is_missed(line))).collect(),
        };
        Self { summary, files: parts.map(file).collect() }
    }
}
