//! From what the translator has found to a judgement. A failure counts only if the real code has it too.

use anyhow::Result;
use proofhouse_core::step::{StepKey, Steps};
use proofhouse_core::{Claim, Details, Diagnostic, Judgement, Reason, Status, TracedLine, tail};

use crate::exchange::{Failure, Found, Outline, Outlined, Remark};
use crate::steps::{Asker, TEST};

pub struct Evidence<'a> {
    pub claim: &'a Claim,
    pub outline: &'a Outline,
    pub outlined: &'a Outlined,
    pub found: &'a Found,
    /// The step that has run its failures.
    pub replay: Option<StepKey>,
}

impl Evidence<'_> {
    pub async fn judge(&self, asker: &Asker<'_, impl Steps>) -> Result<(Judgement, Details)> {
        let (Self { outline, found, .. }, mut details) = (self, Details::default());
        (details.terms.bounds, details.terms.notes) = (found.limits.clone(), found.notes.clone());
        details
            .terms
            .notes
            .extend(found.endless.iter().map(|name| format!("a loop in {name} is not shown to end")));
        details.figures.insert("paths".into(), found.paths);
        let obligations = Some(found.obligations.len() as u64).filter(|count| *count > 0);
        details.figures.extend(obligations.map(|count| ("obligations".into(), count)));
        let remark = |Remark { place, text }: &Remark| outline.diagnostic(text, place.as_ref());
        let judgement = match (self.replay, &found.unsupported, &found.does_not_end) {
            (Some(step), ..) => self.failures(step, &mut details, asker).await?,
            (_, Some(construct), _) => Judgement::Error(remark(construct)),
            (.., Some(call)) => Judgement::rejected(Reason::UnwindingBound, remark(call)),
            _ if !found.vacuous.is_empty() => {
                let within = if found.limits.is_empty() { "" } else { ", within the bounds" };
                let say = |Remark { place, text }: &Remark| {
                    outline.diagnostic(&format!("{text}{within}"), place.as_ref())
                };
                let mut diagnostics = Vec::from_iter(found.vacuous.iter().map(say));
                diagnostics.dedup();
                Judgement::Rejected { reason: Reason::Vacuous, diagnostics }
            }
            _ => {
                details.gives = (!found.limits.is_empty()).then_some(Status::Bounded);
                let library = self.outlined.files.clone();
                Judgement::Accepted { axioms: Vec::new(), universe_constraints: Vec::new(), library }
            }
        };
        Ok((judgement, details))
    }

    async fn failures(
        &self,
        step: StepKey,
        details: &mut Details,
        asker: &Asker<'_, impl Steps>,
    ) -> Result<Judgement> {
        let (mut diagnostics, mut unreal) = (Vec::new(), None);
        for failure in &self.found.failures {
            let printed = asker.rounds.steps.read_text(asker.kept(step, &failure.test)).await?;
            match self.is_shown_by(failure, &printed) {
                true => diagnostics.push(self.diagnostic(failure)),
                false => unreal = unreal.or(Some(failure)),
            }
        }
        if let Some(failure) = unreal {
            let what = "the real code does not fail on a counterexample, which is a bug of the translator";
            details.alarm = Some(what.into());
            if diagnostics.is_empty() {
                let message = format!("{what}\n{}", tail(&asker.rounds.log(step).await?));
                let diagnostic = self.outline.diagnostic(message.trim(), failure.stack.first());
                return Ok(Judgement::Error(diagnostic.with_inputs(&failure.inputs)));
            }
        }
        let library = self.outlined.files.clone();
        let mut finding = asker.problem.report_of_failure(self.claim, &library, &diagnostics);
        finding.files.extend(asker.kept(step, TEST).map(|blob| (TEST.into(), blob)));
        details.kept.extend(asker.kept(step, TEST).map(|blob| (self.claim.own_path(TEST), blob)));
        details.finding = Some(finding);
        Ok(Judgement::Falsified { library, diagnostics })
    }

    /// A panic must be on the same line, unless that is the lemma's own, which the test has elsewhere.
    fn is_shown_by(&self, failure: &Failure, printed: &str) -> bool {
        let is_of_code = |function| self.outline.functions.get(function).is_some_and(|it| !it.is_lemma);
        let place = failure.stack.first().filter(|place| is_of_code(&place.function));
        let is_in_the_stack = |(path, line)| {
            printed.split_whitespace().any(|word| word == format!("/tmp/module/{path}:{line}"))
        };
        printed.contains(&format!("--- FAIL: {}", failure.test))
            && match failure.is_a_panic {
                true => {
                    printed.contains("\npanic: ")
                        && place.and_then(|it| self.outline.locate(it)).is_none_or(is_in_the_stack)
                }
                false => printed.contains(&failure.what),
            }
    }

    fn diagnostic(&self, failure: &Failure) -> Diagnostic {
        let calls = failure.stack.iter().rev().filter_map(|place| self.outline.locate(place));
        let trace = calls.map(|(path, line)| TracedLine { path: path.into(), line, values: None });
        let message =
            if failure.is_a_panic { format!("panic: {}", failure.what) } else { failure.what.clone() };
        let diagnostic =
            self.outline.diagnostic(&message, failure.stack.first()).with_inputs(&failure.inputs);
        diagnostic.with_trace(trace.filter(|_| failure.stack.len() > 1).collect())
    }

    /// A line for each place that could panic, and that some input reaches.
    pub fn obligations(&self) -> String {
        let Found { obligations, failures, is_cut_short, unsupported, .. } = self.found;
        let row = |Remark { place, text }: &Remark| {
            let fails = failures.iter().any(|it| it.stack.first() == place.as_ref() && it.what == *text);
            let otherwise = if *is_cut_short || unsupported.is_some() { "undecided" } else { "holds" };
            Some((
                self.outline.locate(place.as_ref()?)?,
                text.clone(),
                if fails { "fails" } else { otherwise },
            ))
        };
        let mut rows = Vec::from_iter(obligations.iter().filter_map(row));
        rows.sort();
        rows.iter().map(|((path, line), what, state)| format!("{path}:{line}\t{what}\t{state}\n")).collect()
    }
}
