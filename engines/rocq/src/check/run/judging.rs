//! Asks our kernel whether each claim's theorem has the right type, and what it rests on.

use anyhow::Result;
use proofhouse_core::step::{Finished, Step, StepKind, Steps};
use proofhouse_core::{Digest, Judgement};

use super::{JUDGING, Run, Task};
use crate::check::graph::FileIndex;
use crate::kernel::{ALLOWED_AXIOMS, Judged, answer_of};

impl Run<'_> {
    /// Judging does not wait for the re-checks, though its answer counts only once they have passed.
    pub(super) fn start_judging(&mut self, steps: &mut impl Steps) {
        for main in std::mem::take(&mut self.to_judge) {
            let path = &self.graph.files[main].path;
            let claim =
                self.problem.claims.iter().position(|claim| self.problem.spec.theorem(claim).file == *path);
            if let Some(claim) = claim.filter(|_| self.is_wanted(main)) {
                self.start_judge(steps, claim, main);
            }
        }
    }

    fn start_judge(&mut self, steps: &mut impl Steps, index: usize, main: FileIndex) {
        let (claim, mut inputs) = (&self.problem.claims[index], self.exports_for(&[main]));
        inputs.includes.insert(self.statements.exports);
        inputs.files.insert(ALLOWED_AXIOMS.into(), self.problem.spec.allowed_axioms);
        let inputs = steps.define(inputs);
        let key = steps.start(Step {
            spec: self.specs.judge(
                &self.problem.spec.theories.statements(),
                &self.graph.files[main].module,
                &self.problem.spec.theorem(claim).name,
                claim,
                inputs,
            ),
            kind: StepKind::Judge,
            subject: claim.statement.to_string(),
            remaining: JUDGING,
            expected_memory: self.output_of(main).memory,
        });
        self.tasks.insert(key, Task::Judge { claim: index, main });
    }

    pub(super) async fn judge(
        &mut self,
        steps: &impl Steps,
        index: usize,
        main: FileIndex,
        step: &Finished,
    ) -> Result<()> {
        let (claim, outcome) = (&self.problem.claims[index], &step.outcome);
        self.count_done(step.cached);
        let after = [self.output_of(main).mark].into_iter();
        self.clock.record(StepKind::Judge, &claim.statement.to_string(), step, after);
        self.judged[index] = Some(match answer_of(steps, outcome).await? {
            Some(Judged { finding, essence }) => {
                self.essences[index] = essence.map(|essence| Digest::of_json(&(claim, essence)));
                self.blame(steps).judged(claim, &self.graph.files[main], finding).await?
            }
            None => {
                let log = steps.read_text(outcome.log).await?;
                Judgement::of_our_step(&format!("judging {}", claim.statement), outcome, &log)
            }
        });
        Ok(())
    }
}
