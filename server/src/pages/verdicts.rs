//! A submission's verdicts, with each error in its source lines.

use std::collections::HashSet;

use proofhouse_core::{ClaimResult, Diagnostic, SourceLine, Submission, SubmissionId, printable};

use crate::services::{Failure, Service};

const MAX_FAULTS: usize = 50;
const MAX_MESSAGE: usize = 20_000;
const LINES_AROUND: u32 = 3;

pub struct Judged {
    pub submission: SubmissionId,
    pub result: ClaimResult,
    /// Less those that are shown with an earlier claim, or are past the limit.
    pub faults: Vec<Fault>,
}

pub struct Fault {
    /// `path:line:column`, as far as they are known.
    pub place: String,
    pub lines: Vec<SourceLine>,
    pub message: String,
    pub goals: Option<String>,
    pub inputs: Option<String>,
}

impl Fault {
    pub fn of(diagnostic: &Diagnostic, source: &[u8]) -> Self {
        let end = diagnostic.message.floor_char_boundary(MAX_MESSAGE);
        let ellipsis = if end < diagnostic.message.len() { "\n… The log has the rest." } else { "" };
        Self {
            place: diagnostic.place(),
            lines: diagnostic.excerpt(source, LINES_AROUND),
            message: printable(&diagnostic.message[..end]) + ellipsis,
            goals: diagnostic.goals.as_deref().map(printable),
            inputs: diagnostic.inputs.as_deref().map(printable),
        }
    }
}

pub async fn judged(service: &Service, submission: &Submission) -> Result<Vec<Judged>, Failure> {
    let has_faults = submission.results.iter().any(|result| !result.diagnostics.is_empty());
    let problem = if has_faults {
        Some(proofhouse_catalog::problem(&service.database.job(submission.id).await?)?)
    } else {
        None
    };
    let blob_of = |diagnostic: &Diagnostic| {
        let (problem, path) =
            problem.as_ref().zip(diagnostic.path.as_ref()).filter(|_| diagnostic.line.is_some())?;
        problem.files.get(path.strip_prefix(&problem.submitted_path(""))?).copied()
    };
    let (mut all, mut shown) = (Vec::new(), HashSet::new());
    for result in &submission.results {
        let mut faults = Vec::new();
        for diagnostic in &result.diagnostics {
            if shown.len() < MAX_FAULTS && shown.insert((diagnostic.place(), &diagnostic.message)) {
                let source = match blob_of(diagnostic) {
                    Some(blob) => service.blobs.get(blob).await.unwrap_or_default(),
                    None => Vec::new(),
                };
                faults.push(Fault::of(diagnostic, &source));
            }
        }
        all.push(Judged { submission: submission.id, result: result.clone(), faults });
    }
    Ok(all)
}
