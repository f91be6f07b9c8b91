use askama::Template;
use axum::extract::Path;
use proofhouse_core::format::{Explanation, Harness};
use proofhouse_core::{
    Digest, Files, Kind, ListedSubmission, Statement, SubmissionId, decode_text, figures_in_words, printable,
};
use proofhouse_store::{Record, StatementRow};

use super::format;
use super::html::{Page, asset, render};
use super::session::Visitor;
use super::verdicts::Fault;
use crate::services::{Failure, SubmissionSearch};

const ATTEMPTS: u32 = 20;
const MAX_SOURCE_LINES: usize = 3000;

#[derive(Template)]
#[template(path = "statement.html")]
struct StatementPage<'a> {
    visitor: &'a Visitor,
    row: &'a StatementRow,
    statement: &'a Statement,
    explanation: Explanation,
    source: Option<Source>,
    proof: Option<Proof>,
    /// Those that the visitor may see.
    submissions: Vec<ListedSubmission>,
}

struct Source {
    path: String,
    lines: Vec<String>,
    /// The paragraph that defines the statement.
    definition: std::ops::Range<usize>,
}

impl Source {
    fn of(path: String, text: &str, Statement { id, kind, .. }: &Statement) -> Self {
        let lines = Vec::from_iter(text.lines().take(MAX_SOURCE_LINES).map(printable));
        let declares = |line: &String| {
            let mut words =
                line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
            line.starts_with(char::is_uppercase) && words.nth(1) == Some(id.name.as_str())
        };
        let is_blank = |line: &String| line.trim().is_empty();
        let definition = lines.iter().position(declares).map_or(0..0, |at| {
            let start = lines[..at].iter().rposition(is_blank).map_or(0, |blank| blank + 1);
            start..lines[at..].iter().position(is_blank).map_or(lines.len(), |length| at + length)
        });
        Self { definition: if kind.is_of_code() { 0..lines.len() } else { definition }, path, lines }
    }

    /// Each with its number.
    fn numbered(&self, whole: bool) -> impl Iterator<Item = (usize, &String)> {
        (1..).zip(&self.lines).filter(move |(number, _)| whole || self.definition.contains(&(number - 1)))
    }
}

struct Proof {
    submission: SubmissionId,
    record: Record,
    has_receipt: bool,
    tool: Option<String>,
    /// Of code that fails.
    faults: Vec<Fault>,
    /// Those in the statement's own folder.
    files: Vec<(String, Digest)>,
}

impl StatementPage<'_> {
    fn commands(&self) -> String {
        let (id, server) = (&self.statement.id, &self.visitor.origin);
        let bound = if self.statement.kind == Kind::Bound { " --bound 1/1000" } else { "" };
        format!("proofhouse login --server {server}\nproofhouse new {id}{bound}\nproofhouse submit .")
    }

    fn curl(&self) -> String {
        let (id, server) = (&self.statement.id, &self.visitor.origin);
        let bound = if self.statement.kind == Kind::Bound { " -F bound=1/1000" } else { "" };
        let file = self.explanation.file_to_send;
        format!(
            "curl -H \"Authorization: Bearer $TOKEN\" \\\n  -F statement={id}{bound} -F file=@{file} \\\n  '{server}/api/v1/submissions?wait=600'"
        )
    }
}

async fn source(
    visitor: &Visitor,
    harness: &dyn Harness,
    statement: &Statement,
    path: &str,
) -> Option<Source> {
    let bytes = visitor.service.read_catalog_file(path, *harness.trusted().get(path)?).await?;
    Some(Source::of(path.into(), &decode_text(&bytes), statement))
}

async fn proof(visitor: &Visitor, row: &StatementRow) -> Result<Option<Proof>, Failure> {
    let Some(submission) = row.proof else { return Ok(None) };
    let (id, database) = (&row.statement.id, visitor.database());
    let (job, records) = (database.job(submission).await?, database.records(submission).await?);
    let settles =
        |record: &Record| record.published && (record.statement == *id || record.settles.contains(id));
    let Some(record) = records.into_iter().find(settles) else { return Ok(None) };
    let (folder, tool) =
        (format!("{}/", record.statement.name), visitor.service.describe(&record.evidence.toolchain).tool);
    let has_receipt = proofhouse_catalog::named(&job.format)?.cite(&job, Files::new())?.is_some();
    let files = job.files.into_iter().filter(|(path, _)| path.starts_with(&folder)).take(50).collect();
    let faults = record.diagnostics.iter().map(|fault| Fault::of(fault, &[])).collect();
    Ok(Some(Proof { submission, record, faults, has_receipt, tool, files }))
}

pub async fn page(visitor: Visitor, Path(parts): Path<[String; 3]>) -> Page {
    let row = visitor.service.cited(&parts.join("/")).await?;
    let id = &row.statement.id;
    let submissions = match &visitor.caller {
        Some(caller) => {
            SubmissionSearch {
                statement: id.to_string(),
                limit: Some(ATTEMPTS),
                ..SubmissionSearch::default()
            }
            .run(caller)
            .await?
            .items
        }
        None => Vec::new(),
    };
    let harness = visitor.service.harness_with(&row.statement).await?;
    let explanation = harness.explain(&row.statement);
    let (source, proof) =
        (source(&visitor, &*harness, &row.statement, &explanation.path).await, proof(&visitor, &row).await?);
    render(&StatementPage {
        visitor: &visitor,
        row: &row,
        statement: &row.statement,
        explanation,
        source,
        proof,
        submissions,
    })
}
