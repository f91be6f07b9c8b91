//! From what CBMC and libFuzzer found to a judgement. Either can show a failure, but only CBMC a pass.

use proofhouse_core::step::{Ending, Steps};
use proofhouse_core::{Details, Diagnostic, Judgement, Reason, Rounds, Stop};

use crate::cbmc::{self, Answer, Location, Property};
use crate::messages;
use crate::specs::{CBMC_OUTPUTS, HANGS, MAIN};
use crate::task::CORPUS;
use crate::unit::Checking;

pub const CRASH: &str = "crash.bin";
const MAX_UNREACHED: usize = 20;

impl Checking<'_> {
    pub async fn judge(
        &self,
        rounds: &Rounds<'_, impl Steps>,
        details: &mut Details,
    ) -> Result<Judgement, Stop> {
        let (files, library) = (&self.unit.files, self.unit.files.used());
        details.figures.insert("unwinding_bound".into(), self.unit.task.unwind.get().into());
        let (answer, crash) = (self.model_checked(rounds).await, self.fuzzed(rounds, details).await);
        let of_property = |message: String, property: &Property| {
            files.diagnostic(message, [property.source_location.place(), (&files.harness, 0)])
        };
        Ok(match (answer, crash) {
            (Err(failed @ Stop::Failed(_)), _) | (_, Err(failed @ Stop::Failed(_))) => return Err(failed),
            (Ok(Answer::Fails(failure)), crash) => {
                let places = failure.path.iter().map(Location::place);
                let found =
                    files.diagnostic(format!("CBMC: {}", failure.what), places).with_inputs(&failure.inputs);
                match failure.lacks_a_body {
                    true => Judgement::rejected(Reason::NoBody, found),
                    false => Judgement::Falsified {
                        library,
                        diagnostics: [found].into_iter().chain(crash.ok().flatten()).collect(),
                    },
                }
            }
            (_, Ok(Some(crash))) => Judgement::Falsified { library, diagnostics: vec![crash] },
            (Ok(Answer::NotUnwound(property)), _) => {
                let message =
                    format!("CBMC: this can go on past the unwinding bound of {}", self.unit.task.unwind);
                Judgement::rejected(Reason::UnwindingBound, of_property(message, &property))
            }
            (Ok(Answer::Vacuous(unreached)), _) => {
                let unreachable = |goal: &Property| {
                    of_property(format!("unreachable: no input gets to {}", goal.description), goal)
                };
                Judgement::Rejected {
                    reason: Reason::Vacuous,
                    diagnostics: unreached.iter().take(MAX_UNREACHED).map(unreachable).collect(),
                }
            }
            (Err(stop), _) | (_, Err(stop)) => return Err(stop),
            (Ok(Answer::Holds { properties }), Ok(None)) => {
                details.figures.insert("properties".into(), properties as u64);
                Judgement::Accepted { axioms: Vec::new(), universe_constraints: Vec::new(), library }
            }
        })
    }

    async fn model_checked(&self, rounds: &Rounds<'_, impl Steps>) -> Result<Answer, Stop> {
        self.unit.require_compiled(self.model_check, "CBMC", rounds).await?;
        let reports = rounds.outputs(self.model_check, CBMC_OUTPUTS).await?;
        let answer = cbmc::answer(reports.each_ref().map(String::as_str), |file| {
            file == MAIN || file == self.unit.files.harness
        });
        answer
            .ok_or_else(|| Stop::Judged(Judgement::of_our_step("CBMC", rounds.outcome(self.model_check), "")))
    }

    /// The crash, if there was one. The code has run natively here, so none of this is trusted for a pass.
    async fn fuzzed(
        &self,
        rounds: &Rounds<'_, impl Steps>,
        details: &mut Details,
    ) -> Result<Option<Diagnostic>, Stop> {
        let outcome = rounds.outcome(self.fuzz);
        if outcome.ending == (Ending::Exited { status: HANGS }) {
            return Err(Stop::Judged(Judgement::rejected(
                Reason::TimeLimit,
                Diagnostic::new("libFuzzer: one input took more than 30s"),
            )));
        }
        self.unit.require_compiled(self.fuzz, "libFuzzer", rounds).await?;
        let [log, crashed, coverage] = rounds.outputs(self.fuzz, ["log", "crashed", "coverage"]).await?;
        let has_crashed = !crashed.is_empty();
        let name_to_keep = |output: &'_ str| match output {
            "crash" if has_crashed => Some(CRASH.to_owned()),
            "coverage" if !has_crashed => Some("coverage.txt".into()),
            _ => output
                .strip_prefix("corpus/")
                .filter(|name| name.bytes().all(|byte| byte.is_ascii_hexdigit()))
                .map(|name| format!("{CORPUS}/{name}")),
        };
        if let Ending::Succeeded { outputs } = &outcome.ending {
            details.kept.extend(outputs.iter().filter_map(|(output, blob)| {
                Some((self.unit.claim.own_path(&name_to_keep(output)?), *blob))
            }));
        }
        details.figures.extend(messages::figures(&log, &coverage));
        if !has_crashed {
            return Ok(None);
        }
        let (what, report) = messages::crash(&log).unwrap_or(("a crash".into(), ""));
        // Within the bound, CBMC tells the two apart.
        if report.contains("pc points to the zero page") {
            let message =
                "libFuzzer: a call to a function that has no body and no stub, or to a null pointer";
            let call = self.unit.files.diagnostic(message, messages::places(report));
            return Err(Stop::Judged(Judgement::rejected(Reason::NoBody, call)));
        }
        let crash = self.unit.files.diagnostic(
            format!("libFuzzer: {}", what.trim_start_matches("libFuzzer: ")),
            messages::places(report),
        );
        Ok(Some(crash.with_inputs(&rounds.output(self.fuzz, "values").await?)))
    }
}
