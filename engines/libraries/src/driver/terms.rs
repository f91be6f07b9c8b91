//! What each tool's answer is worth by itself, and on which terms.

use proofhouse_core::{Details, Diagnostic, Judgement, Reason};
use proofhouse_units::is_modelled;

use super::faults::{Judge, MAX_REMARKS};
use crate::exchange::{Answer, Called, Fuzzed, Proved};
use crate::places::Spot;

impl Judge<'_> {
    /// Notes its terms, and says whether it shows that the proof holds.
    pub fn model_checked(&self, proved: Proved, details: &mut Details) -> Result<(), Judgement> {
        let Proved { answer, properties, unwind, bounds, checks_off, functions, .. } = proved;
        details.figures.extend(unwind.map(|bound| ("unwinding_bound".into(), bound)));
        details.figures.insert("properties".into(), properties);
        details.terms.bounds.extend(bounds);
        details.terms.checks_off = checks_off;
        details.terms.stubs = functions.iter().filter_map(|called| self.stub(called)).collect();
        let rejected = |reason, start, remark| Err(Judgement::rejected(reason, self.remark(start, remark)));
        match &answer {
            Answer::Holds | Answer::Fails(_) => Ok(()),
            Answer::NotUnwound(endless) => {
                rejected(Reason::UnwindingBound, "CBMC: this can go on past its bound: ", endless)
            }
            Answer::NoBody(call) => rejected(Reason::NoBody, "CBMC: ", call),
            Answer::OutOfTime => {
                let message =
                    format!("CBMC has not ended in {}s", self.problem.spec.options.model_check_seconds);
                Err(Judgement::rejected(Reason::TimeLimit, Diagnostic::new(message)))
            }
            Answer::Vacuous(unreached) => {
                let each = unreached
                    .iter()
                    .take(MAX_REMARKS)
                    .map(|it| self.remark("unreachable: no input gets to ", it));
                Err(Judgement::Rejected { reason: Reason::Vacuous, diagnostics: each.collect() })
            }
        }
    }

    /// What stands in for real code, as against a helper that only the harness calls.
    fn stub(&self, Called { name, path, from }: &Called) -> Option<String> {
        let is_called_by_code = from.iter().any(|caller| self.is_code(caller));
        let name = name.strip_prefix("__CPROVER_file_local_").unwrap_or(name);
        let Some(path) = path else {
            return is_called_by_code.then(|| format!("{name}, which returns any value"));
        };
        let is_trusted = self.files.contains_key(path) && !self.is_code(path);
        let stands_in = is_called_by_code
            || is_modelled(name)
            || path.contains("stub") && from.iter().any(|it| it != path);
        (is_trusted && stands_in).then(|| format!("{name} in {path}"))
    }

    /// Notes its figures, and says whether its runs are worth something.
    pub fn fuzzed(&self, fuzzed: Fuzzed, details: &mut Details) -> Result<(), Judgement> {
        let of_code = || fuzzed.lines.iter().filter(|(path, _)| self.is_code(path)).map(|(_, counts)| counts);
        if let Some(trouble) = fuzzed.trouble {
            return Err(Judgement::error(format!("the fuzzer has stopped: {trouble}")));
        }
        let mut figures = vec![("fuzz_runs", fuzzed.runs)];
        // A crash leaves no counts.
        figures.extend(fuzzed.crash.is_none().then_some(("fuzz_runs_completed", fuzzed.completed)));
        if !fuzzed.lines.is_empty() {
            figures.push(("lines", of_code().map(|(all, _)| all).sum()));
            figures.push(("lines_fuzzed", of_code().map(|(_, run)| run).sum()));
        }
        details.figures.extend(figures.into_iter().map(|(name, value)| (name.into(), value)));
        let missed = Vec::from_iter(
            fuzzed.assertions.iter().filter(|(_, is_reached)| !is_reached).map(|(spot, _)| spot),
        );
        if fuzzed.completed == 0 || !missed.is_empty() && missed.len() == fuzzed.assertions.len() {
            let message = "no run of the fuzzer gets through an assertion to the end of the harness";
            return Err(Judgement::rejected(Reason::Vacuous, Diagnostic::new(message)));
        }
        let missed = missed
            .iter()
            .take(MAX_REMARKS)
            .map(|Spot { path, line }| format!("no run of the fuzzer reaches {path}:{line}"));
        details.terms.notes.extend(missed);
        Ok(())
    }
}
