//! What `check` and `submit` have to say of the proofs under a path.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use console::style;
use proofhouse_core::upload::Refusal;
use proofhouse_core::{Diagnostic, Progress, State, Submission, Verdict, printable};
use serde_json::json;

use crate::discovery::{Found, Parcel};
use crate::exit::{NOT_JUDGED, REJECTED};
use crate::scores::Scores;
use crate::terminal;

pub const EXIT_STATUS: &str =
    "Exit status: 0 if every claim is accepted, 1 if one is rejected, 2 if one could not be judged.";

pub struct Checked {
    as_json: bool,
    origins: BTreeSet<PathBuf>,
    expected: usize,
    submissions: Vec<(Submission, Box<dyn Parcel>)>,
    refusals: Vec<Refusal>,
}

impl Checked {
    pub fn of(Found { parcels, refusals }: &mut Found, as_json: bool) -> Self {
        let origins = parcels.iter().map(|parcel| parcel.origin().into()).collect();
        Self {
            as_json,
            origins,
            expected: parcels.len(),
            submissions: Vec::new(),
            refusals: std::mem::take(refusals),
        }
    }

    fn has_several_solvers(&self) -> bool {
        self.origins.len() > 1
    }

    /// A solver's folder, from the one that holds those of all.
    fn solver(&self, origin: &Path) -> String {
        let holds_all =
            |folder: &&Path| self.origins.iter().all(|other| other.starts_with(folder) && other != folder);
        let within = origin.ancestors().find(holds_all).and_then(|common| origin.strip_prefix(common).ok());
        within.unwrap_or(origin).display().to_string()
    }

    pub fn refuse(&mut self, mut refusal: Refusal, parcel: &dyn Parcel) {
        if self.has_several_solvers() {
            refusal.detail = format!("{}: {}", self.solver(parcel.origin()), refusal.detail);
        }
        self.expected -= 1;
        self.refusals.push(refusal);
    }

    /// Says how far the work has got, if there is more than one piece of it.
    pub fn add(&mut self, mut submission: Submission, parcel: Box<dyn Parcel>) {
        submission.results.sort_by_cached_key(|result| parcel.rank(&result.statement));
        if let Some(first) = submission.results.first().filter(|_| self.expected > 1 && !self.as_json) {
            let accepted =
                submission.results.iter().filter(|it| it.verdict == Some(Verdict::Accepted)).count();
            let (done, solver) = (self.submissions.len() + 1, printable(&self.solver(parcel.origin())));
            let (harness, claims) = (&first.statement.harness, submission.results.len());
            eprintln!("[{done}/{}] {solver}, {harness}: {accepted} of {claims} accepted", self.expected);
        }
        self.submissions.push((submission, parcel));
    }

    pub fn scores(&self) -> Scores<'_> {
        let mut scores = Scores::of(self.origins.iter().map(|origin| self.solver(origin)));
        for (submission, parcel) in &self.submissions {
            scores.add(&self.solver(parcel.origin()), &submission.results);
        }
        scores
    }

    pub fn report(&self) -> ExitCode {
        if self.as_json {
            terminal::json(&self.to_json())
        } else {
            self.print()
        }
        let statuses = self.submissions.iter().map(|(submission, _)| status(submission));
        statuses.chain(self.refusals.iter().map(|_| REJECTED)).max().unwrap_or(NOT_JUDGED).into()
    }

    fn print(&self) {
        for refusal in &self.refusals {
            terminal::line(printable(&format!("rejected ({}): {refusal}", refusal.reason)));
        }
        for origin in &self.origins {
            if self.has_several_solvers() {
                terminal::line(style(format!("== {}", printable(&self.solver(origin)))).bold());
            }
            for (submission, parcel) in
                self.submissions.iter().filter(|(_, parcel)| parcel.origin() == origin)
            {
                for result in &submission.results {
                    terminal::result(result, |path| parcel.locate(&result.statement, path));
                }
            }
        }
        if self.has_several_solvers() {
            terminal::line("");
            terminal::table(["solver", "accepted", "judged"], self.scores().totals());
        }
    }

    /// Has the shape of the API's submission, with the results of all harnesses together.
    fn to_json(&self) -> serde_json::Value {
        let submissions = || self.submissions.iter().map(|(submission, _)| submission);
        let mut steps = Progress::default();
        submissions().for_each(|submission| steps += submission.steps);
        let mut results = Vec::new();
        for (submission, parcel) in &self.submissions {
            for mut result in submission.results.iter().map(|result| json!(result)) {
                result["solver"] = self.solver(parcel.origin()).into();
                results.push(result);
            }
        }
        results.extend(self.refusals.iter().map(|refusal| {
            let diagnostic = Diagnostic::new(&refusal.detail);
            json!({ "statement": null, "verdict": Verdict::Rejected, "reason": refusal.reason, "axioms": [], "diagnostics": [diagnostic] })
        }));
        json!({
            "state": State::Done,
            "ids": Vec::from_iter(submissions().map(|submission| submission.id)),
            "steps": steps,
            "results": results,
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
