//! What `check` and `submit` have to say of the proofs under a path.

use std::process::ExitCode;

use proofhouse_core::upload::Refusal;
use proofhouse_core::{Diagnostic, Progress, State, Submission, Verdict, printable};
use serde_json::json;

use crate::discovery::ProofFolder;
use crate::exit::{NOT_JUDGED, REJECTED};
use crate::terminal;

pub const EXIT_STATUS: &str =
    "Exit status: 0 if every claim is accepted, 1 if one is rejected, 2 if one could not be judged.";

#[derive(Default)]
pub struct Checked<'a> {
    pub submissions: Vec<(Submission, &'a ProofFolder)>,
    pub refusals: Vec<Refusal>,
}

impl Checked<'_> {
    pub fn report(&self, as_json: bool) -> ExitCode {
        if as_json {
            terminal::json(&self.to_json());
        } else {
            for refusal in &self.refusals {
                terminal::line(printable(&format!("rejected ({}): {refusal}", refusal.reason)));
            }
            for (submission, folder) in &self.submissions {
                submission.results.iter().for_each(|result| {
                    terminal::result(result, |path| folder.locate(&result.statement, path))
                });
            }
        }
        let statuses = self.submissions.iter().map(|(submission, _)| status(submission));
        statuses.chain(self.refusals.iter().map(|_| REJECTED)).max().unwrap_or(NOT_JUDGED).into()
    }

    /// Has the shape of the API's submission, with the results of all harnesses together.
    fn to_json(&self) -> serde_json::Value {
        let submissions = || self.submissions.iter().map(|(submission, _)| submission);
        let mut steps = Progress::default();
        submissions().for_each(|submission| steps += submission.steps);
        let results = submissions().flat_map(|submission| &submission.results).map(|result| json!(result));
        let refusals = self.refusals.iter().map(|refusal| {
            let diagnostic = Diagnostic::new(&refusal.detail);
            json!({ "statement": null, "verdict": Verdict::Rejected, "reason": refusal.reason, "axioms": [], "diagnostics": [diagnostic] })
        });
        json!({
            "state": State::Done,
            "ids": Vec::from_iter(submissions().map(|submission| submission.id)),
            "steps": steps,
            "results": Vec::from_iter(results.chain(refusals)),
            "timings": Vec::from_iter(submissions().map(|submission| &submission.timing)),
        })
    }
}

/// The exit status that a finished submission stands for.
pub fn status(submission: &Submission) -> u8 {
    let statuses = submission.results.iter().map(|result| match result.verdict {
        _ if result.is_refused() => REJECTED,
        Some(Verdict::Accepted) => 0,
        _ => NOT_JUDGED,
    });
    statuses.max().unwrap_or(NOT_JUDGED)
}
