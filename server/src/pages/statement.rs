use askama::Template;
use axum::extract::Path;
use proofhouse_core::format::{Explanation, Harness};
use proofhouse_core::{Digest, Files, Kind, ListedSubmission, Statement, SubmissionId, figures_in_words};
use proofhouse_store::{Record, StatementRow};

use super::format;
use super::html::{Page, asset, render};
use super::listing::{lines_of, paragraph_of};
use super::session::Visitor;
use super::verdicts::Fault;
use crate::services::{Failure, SubmissionSearch};

const ATTEMPTS: u32 = 20;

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

/// As one word of a shell command.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-+./=@".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

impl StatementPage<'_> {
    fn commands(&self) -> String {
        let (id, server) = (&self.statement.id, &self.visitor.origin);
        if self.explanation.folder.is_none() {
            let file = quoted(&format!("./{}", self.explanation.file_to_send));
            return format!("proofhouse login --server {server}\nproofhouse submit {file}");
        }
        let bound = if self.statement.kind == Kind::Bound { " --bound 1/1000" } else { "" };
        format!("proofhouse login --server {server}\nproofhouse new {id}{bound}\nproofhouse submit .")
    }

    fn curl(&self) -> String {
        let (id, server) = (&self.statement.id, &self.visitor.origin);
        let bound = if self.statement.kind == Kind::Bound { " -F bound=1/1000" } else { "" };
        let file = quoted(&format!("file=@{}", self.explanation.file_to_send));
        let statement = quoted(&format!("statement={id}"));
        format!(
            "curl -H \"Authorization: Bearer $TOKEN\" \\\n  -F {statement}{bound} -F {file} \\\n  '{server}/api/v1/submissions?wait=600'"
        )
    }
}

async fn source(
    visitor: &Visitor,
    harness: &dyn Harness,
    statement: &Statement,
    explanation: &Explanation,
) -> Option<Source> {
    let lines = lines_of(visitor, harness, &statement.path).await?;
    let definition = match &explanation.lines {
        Some(numbers) => numbers.start - 1..numbers.end - 1,
        None if statement.kind.is_of_code() => 0..lines.len(),
        None => paragraph_of(statement.id.name.as_str(), &lines),
    };
    Some(Source { path: statement.path.clone(), lines, definition })
}

async fn proof(visitor: &Visitor, row: &StatementRow) -> Result<Option<Proof>, Failure> {
    let Some(submission) = row.proof else { return Ok(None) };
    let (id, database) = (&row.statement.id, visitor.database());
    let (job, records) = (database.job(submission).await?, database.records(submission).await?);
    let settles =
        |record: &Record| record.published && (record.statement == *id || record.settles.contains(id));
    let Some(record) = records.into_iter().find(settles) else { return Ok(None) };
    let is_filled_in = row.statement.kind.is_filled_in();
    let folder =
        if is_filled_in { row.statement.path.clone() } else { format!("{}/", record.statement.name) };
    let tool = visitor.service.describe(&record.evidence.toolchain).tool;
    let has_receipt = proofhouse_catalog::named(&job.format)?.cite(&job, Files::new())?.is_some();
    let mut faults = Vec::new();
    if !record.diagnostics.is_empty() {
        let problem = proofhouse_catalog::problem(&job)?;
        for fault in &record.diagnostics {
            faults.push(Fault::in_its_sources(fault, &problem, &visitor.service).await);
        }
    }
    let made = record.evidence.kept.clone().into_iter().filter(|(path, _)| path.matches('/').count() == 1);
    let files =
        job.files.into_iter().chain(made).filter(|(path, _)| path.starts_with(&folder)).take(50).collect();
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
        (source(&visitor, &*harness, &row.statement, &explanation).await, proof(&visitor, &row).await?);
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
