//! From what CBMC and libFuzzer have found to a judgement. Either can show a failure.

use std::collections::BTreeSet;

use proofhouse_core::step::{Ending, Outcome};
use proofhouse_core::{
    Claim, Details, Diagnostic, Files, Judgement, Position, Reason, Status, TracedLine, tail,
};
use proofhouse_units::{first_error, is_modelled};

use crate::exchange::{
    Answer, COVERAGE, CRASH, Called, Crash, DOES_NOT_BUILD, Failure, Fuzzed, KEPT, Proved, REPRODUCER,
};
use crate::places::{Remark, Spot, spots_in};
use crate::spec::Problem;

/// Of the diagnostics of one kind, and of the lines of a trace.
const MAX_REMARKS: usize = 20;
const MAX_TRACE: usize = 40;

pub struct Judge<'a> {
    pub problem: &'a Problem,
    /// Those that were checked.
    pub files: &'a Files,
}

/// Each error is what the verdict would be if it rested on that tool alone.
pub struct Evidence<'a> {
    pub claim: &'a Claim,
    pub proved: Result<Proved, Judgement>,
    /// `None` if the proof has no fuzzer.
    pub fuzzed: Option<Result<(Fuzzed, &'a Outcome), Judgement>>,
    pub reproduced: Option<(Vec<Crash>, &'a Outcome)>,
    /// The files that the proof is made of.
    pub used: BTreeSet<&'a str>,
}

fn in_short(judgement: &Judgement) -> String {
    judgement
        .diagnostics()
        .first()
        .map(|it| format!("{:.200}", it.message.replace('\n', " ")))
        .unwrap_or_default()
}

impl Judge<'_> {
    fn is_code(&self, path: &str) -> bool {
        self.problem.spec.code.contains(path) || self.problem.files.contains_key(path)
    }

    /// At the first of `spots` that is in the code under test, or else in the repository.
    fn diagnostic(&self, message: impl AsRef<str>, spots: &[Spot]) -> Diagnostic {
        let diagnostic = Diagnostic::new(format!("{:.4000}", message.as_ref()));
        let own = || spots.iter().filter(|spot| self.files.contains_key(&spot.path));
        match own().find(|spot| self.is_code(&spot.path)).or_else(|| own().next()) {
            Some(Spot { path, line }) => {
                diagnostic.at(path, (*line > 0).then_some(Position { line: *line, column: 0 }))
            }
            None => diagnostic,
        }
    }

    fn remark(&self, start: &str, Remark { spot, text }: &Remark) -> Diagnostic {
        self.diagnostic(format!("{start}{text}"), std::slice::from_ref(spot))
    }

    pub fn of_a_build(&self, log: &str) -> Judgement {
        let placed = first_error(log).filter(|(_, line)| spots_in(line).next().is_some());
        let (message, line) = placed.unwrap_or((tail(log), ""));
        Judgement::rejected(Reason::CompileError, self.diagnostic(message, &Vec::from_iter(spots_in(line))))
    }

    /// For one that has given no answer.
    pub fn of_a_step(&self, tool: &str, outcome: &Outcome, log: &str) -> Judgement {
        if outcome.ending == (Ending::Exited { status: DOES_NOT_BUILD.into() }) {
            return self.of_a_build(log);
        }
        Judgement::of_limit(tool, &outcome.ending)
            .unwrap_or_else(|| Judgement::of_our_step(tool, outcome, log))
    }

    pub fn judge(&self, evidence: Evidence, details: &mut Details) -> Judgement {
        let Evidence { claim, proved, fuzzed, reproduced, used } = evidence;
        let library = Vec::from_iter(used.into_iter().filter(|path| self.is_code(path)).map(String::from));
        let mut keep = |outcome: &Outcome, names: &[&str]| {
            let kept = outcome.tree(KEPT).filter(|(name, _)| names.contains(name));
            details.kept.extend(kept.map(|(name, blob)| (claim.own_path(name), blob)));
        };
        let mut failures = Vec::new();
        if let Ok(Proved { answer: Answer::Fails(failure), harness, .. }) = &proved {
            failures.push(self.failure(failure, harness));
            // Only a report of the very line shows the same failure.
            let is_the_same = |crash: &&Crash| {
                let at = self.diagnostic("", &crash.stack);
                (&at.path, at.line) == (&failures[0].path, failures[0].line)
            };
            if let Some((crashes, outcome)) = &reproduced
                && let Some(crash) = crashes.iter().find(is_the_same)
            {
                failures.push(self.diagnostic(format!("{REPRODUCER}: {}", crash.what), &crash.stack));
                keep(outcome, &[REPRODUCER]);
            }
        }
        let is_reproduced = failures.len() > 1;
        if let Some(Ok((fuzzed, outcome))) = &fuzzed {
            keep(outcome, if is_reproduced { &[COVERAGE, CRASH] } else { &[COVERAGE, CRASH, REPRODUCER] });
            failures.extend(fuzzed.crash.as_ref().map(|crash| self.crash(crash)));
        }
        if let Ok(Proved { answer: Answer::Fails(failure), .. }) = &proved {
            failures.extend(
                failure.others.iter().map(|other| self.remark("CBMC, on this input or another: ", other)),
            );
        }

        let by_cbmc = proved.and_then(|proved| self.model_checked(proved, details));
        let by_fuzzing = fuzzed.map(|fuzzed| fuzzed.and_then(|(fuzzed, _)| self.fuzzed(fuzzed, details)));
        if !failures.is_empty() {
            let mut finding = self.problem.report_of_failure(claim, &library, &failures);
            finding.files.extend(
                [CRASH, REPRODUCER]
                    .iter()
                    .filter_map(|name| Some((name.to_string(), *details.kept.get(&claim.own_path(name))?))),
            );
            details.finding = Some(finding);
            return Judgement::Falsified { library, diagnostics: failures };
        }
        let notes = &mut details.terms.notes;
        match (by_cbmc, by_fuzzing) {
            (Ok(()), None) => notes.push("not fuzzed: the repository has no fuzzer for it".into()),
            (Ok(()), Some(Err(why))) => notes.push(format!("not fuzzed: {}", in_short(&why))),
            (Ok(()), Some(Ok(()))) => {}
            (Err(why), Some(Ok(()))) if why.reason() != Some(Reason::Vacuous) => {
                // What CBMC was given says nothing of the fuzzer's program.
                details.terms.notes.insert(0, format!("not model-checked: {}", in_short(&why)));
                details.terms.stubs.clear();
                details.terms.bounds = vec![format!("{} runs of libFuzzer", details.figures["fuzz_runs"])];
                details.terms.checks_off =
                    vec!["all but assertions and what the repository's sanitizers stop at".into()];
                details.figures.retain(|name, _| !["unwinding_bound", "properties"].contains(&name.as_str()));
                details.gives = Some(Status::Fuzzed);
            }
            (Err(why), Some(Err(other))) => {
                notes.push(format!("not fuzzed: {}", in_short(&other)));
                return why;
            }
            (Err(why), _) => return why,
        }
        Judgement::Accepted { axioms: Vec::new(), universe_constraints: Vec::new(), library }
    }

    fn failure(&self, failure: &Failure, harness: &str) -> Diagnostic {
        // The steps of the proof's helpers and stubs would bury those of the code.
        let is_shown = |Remark { spot, .. }: &&Remark| {
            self.is_code(&spot.path)
                || spot.path == harness
                || failure.stack.contains(spot) && self.files.contains_key(&spot.path)
        };
        let mut trace: Vec<TracedLine> = Vec::new();
        for Remark { spot, text } in failure.trace.iter().filter(is_shown) {
            let values = Some(text.clone()).filter(|text| !text.is_empty());
            let repeated = trace.pop_if(|last| (&last.path, last.line) == (&spot.path, spot.line));
            trace.push(TracedLine {
                path: spot.path.clone(),
                line: spot.line,
                values: values.or(repeated.and_then(|it| it.values)),
            });
        }
        trace.drain(..trace.len().saturating_sub(MAX_TRACE));
        self.diagnostic(format!("CBMC: {}", failure.what), &failure.stack)
            .with_inputs(&failure.inputs)
            .with_trace(trace)
    }

    fn crash(&self, Crash { what, stack }: &Crash) -> Diagnostic {
        let mut calls = Vec::from_iter(stack.iter().rev().filter(|spot| self.files.contains_key(&spot.path)));
        calls.dedup();
        let traced = |spot: &&Spot| TracedLine { path: spot.path.clone(), line: spot.line, values: None };
        let trace = calls[calls.len().saturating_sub(MAX_TRACE)..].iter().map(traced).collect();
        self.diagnostic(format!("libFuzzer: {}", what.trim_start_matches("libFuzzer: ")), stack)
            .with_trace(trace)
    }

    /// Notes its terms, and says whether it shows that the proof holds.
    fn model_checked(&self, proved: Proved, details: &mut Details) -> Result<(), Judgement> {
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
    fn fuzzed(&self, fuzzed: Fuzzed, details: &mut Details) -> Result<(), Judgement> {
        let of_code = || fuzzed.lines.iter().filter(|(path, _)| self.is_code(path)).map(|(_, counts)| counts);
        let figures =
            [("fuzz_runs", fuzzed.runs), ("fuzz_runs_completed", fuzzed.completed)].into_iter().chain(
                [("lines", of_code().map(|it| it.0).sum()), ("lines_fuzzed", of_code().map(|it| it.1).sum())]
                    .into_iter()
                    .filter(|_| !fuzzed.lines.is_empty()),
            );
        details.figures.extend(figures.map(|(name, value)| (name.into(), value)));
        if let Some(trouble) = fuzzed.trouble {
            return Err(Judgement::error(format!("the fuzzer has stopped: {trouble}")));
        }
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

    /// Changed code passes only if it leaves the proof as it was. `objections` are `None` if that cannot be told.
    pub fn guarded(
        &self,
        judgement: Judgement,
        claim: &Claim,
        objections: Option<Vec<Remark>>,
        has_lost_its_fuzzer: bool,
        details: &Details,
    ) -> Judgement {
        let was_model_checked = self.problem.spec.scrutiny.model_checked.contains(&claim.statement.name);
        let general = [
            (
                objections.is_none(),
                "this proof's build does not show whether the change alters what it proves",
            ),
            (has_lost_its_fuzzer, "with the change, this proof's fuzzer does not build"),
            (
                was_model_checked && details.gives == Some(Status::Fuzzed),
                "with the change, this proof is only fuzzed",
            ),
        ];
        let general =
            general.into_iter().filter(|(applies, _)| *applies).map(|(_, message)| Diagnostic::new(message));
        let placed =
            objections.iter().flatten().take(MAX_REMARKS).map(|objection| self.remark("", objection));
        let diagnostics = Vec::from_iter(placed.chain(general));
        match judgement {
            Judgement::Accepted { .. } if !diagnostics.is_empty() => {
                Judgement::Rejected { reason: Reason::NeedsApproval, diagnostics }
            }
            other => other,
        }
    }
}
