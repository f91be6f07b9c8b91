//! Packs the exports of each claim's statement, and those of its proof if that is accepted.

use anyhow::Result;
use proofhouse_core::step::{InputSet, Step, StepKind, Steps};
use proofhouse_core::{Judgement, Report, Rounds, Verdict};

use super::Run;
use crate::kernel::{ALLOWED_AXIOMS, Wanted};
use crate::packed::KEPT;
use crate::toolchain::OUTPUT;

impl Run<'_> {
    pub(super) async fn pack(&self, steps: &mut impl Steps, report: &mut Report) -> Result<()> {
        // Steps export only what is loaded, and a digest also covers the allowed axioms that are not.
        if !self.specs.checker.exporter.is_some_and(|exporter| exporter.has_libraries) {
            let why =
                "packing needs an image that holds its libraries' exports; run `proofhouse image build`";
            report.judgements.fill(Judgement::error(why));
            return Ok(());
        }
        let mut rounds = Rounds::new(steps);
        for (claim, judgement) in self.problem.claims.iter().zip(&mut report.judgements) {
            let main =
                self.graph.files.iter().position(|file| file.path == self.problem.spec.theorem(claim).file);
            let main = main.filter(|_| judgement.verdict() == Verdict::Accepted);
            let inputs = rounds.steps.define(InputSet {
                files: [(ALLOWED_AXIOMS.into(), self.problem.spec.allowed_axioms)].into(),
                includes: main
                    .iter()
                    .map(|main| self.output_of(*main).exports)
                    .chain([self.statements.exports])
                    .collect(),
            });
            let wanted = Wanted {
                statement: claim.statement.clone(),
                library: self.problem.spec.theories.statements(),
                proof: main.map(|main| self.graph.files[main].module.clone()),
            };
            let step = rounds.ask(Step::new(
                StepKind::Judge,
                claim.statement.to_string(),
                self.specs.pack(wanted, inputs),
            ));
            rounds.wait().await?;
            if let Some(packed) = rounds.outcome(step).output(OUTPUT) {
                report
                    .details
                    .entry(claim.statement.name.clone())
                    .or_default()
                    .kept
                    .insert(KEPT.into(), packed);
            } else if judgement.verdict() != Verdict::Error {
                *judgement = Judgement::of_our_step(
                    "packing the exports",
                    rounds.outcome(step),
                    &rounds.log(step).await?,
                );
            }
        }
        Ok(())
    }
}
