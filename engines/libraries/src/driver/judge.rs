//! From what CBMC and libFuzzer have found to a judgement. Either can show a failure.

use std::collections::BTreeSet;

use proofhouse_core::step::Outcome;
use proofhouse_core::{Claim, Details, Judgement, Reason, Status};

use super::faults::Judge;
use crate::exchange::{Answer, COVERAGE, CRASH, Crash, Fuzzed, KEPT, Proved, REPRODUCER};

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
}
