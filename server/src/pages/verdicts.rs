//! A submission's verdicts, with each error in its source lines.

use std::collections::{BTreeSet, HashMap, HashSet};

use proofhouse_core::{
    ClaimResult, Diagnostic, Problem, SourceLine, Submission, SubmissionId, TracedLine, printable,
};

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
    pub trace: Vec<Traced>,
}

pub struct Traced {
    /// Set where the trace comes to another file.
    pub path: Option<String>,
    pub line: u32,
    pub text: String,
    pub values: Option<String>,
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
            trace: Vec::new(),
        }
    }

    /// With its lines and its trace, from the files that were checked.
    pub async fn in_its_sources(diagnostic: &Diagnostic, problem: &Problem, service: &Service) -> Self {
        let mut sources = HashMap::new();
        let at_fault = diagnostic.path.iter().filter(|_| diagnostic.line.is_some());
        for path in BTreeSet::from_iter(at_fault.chain(diagnostic.trace.iter().map(|it| &it.path))) {
            let submitted =
                path.strip_prefix(&problem.submitted_path("")).and_then(|path| problem.files.get(path));
            if let Some(blob) = submitted.or(problem.trusted.get(path)) {
                sources.insert(path.as_str(), service.blobs.get(*blob).await.unwrap_or_default());
            }
        }
        let source = |path: &str| sources.get(path).map_or(&[][..], Vec::as_slice);
        let in_one_file =
            diagnostic.trace.chunk_by(|one, next| one.path == next.path).flat_map(|it| it.iter().enumerate());
        let traced = |(place, it): (usize, &TracedLine)| Traced {
            path: (place == 0).then(|| printable(&it.path)),
            line: it.line,
            text: it.text(source(&it.path)),
            values: it.values.as_deref().map(printable),
        };
        let fault = Self::of(diagnostic, source(diagnostic.path.as_deref().unwrap_or_default()));
        Self { trace: in_one_file.map(traced).collect(), ..fault }
    }
}

pub async fn judged(service: &Service, submission: &Submission) -> Result<Vec<Judged>, Failure> {
    let has_faults = submission.results.iter().any(|result| !result.diagnostics.is_empty());
    let problem = if has_faults {
        Some(proofhouse_catalog::problem(&service.database.job(submission.id).await?)?)
    } else {
        None
    };
    let (mut all, mut shown) = (Vec::new(), HashSet::new());
    for result in &submission.results {
        let mut faults = Vec::new();
        for diagnostic in &result.diagnostics {
            if let Some(problem) = problem.as_ref().filter(|_| shown.len() < MAX_FAULTS)
                && shown.insert((diagnostic.place(), &diagnostic.message))
            {
                faults.push(Fault::in_its_sources(diagnostic, problem, service).await);
            }
        }
        all.push(Judged { submission: submission.id, result: result.clone(), faults });
    }
    Ok(all)
}
