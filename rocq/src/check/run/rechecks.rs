//! Takes compiled files through the screen and the kernel's checker, in batches.

use std::time::Duration;

use anyhow::Result;
use proofhouse_model::Judgement;
use proofhouse_model::step::{Finished, InputSet, Step, StepKind, Steps};

use super::{Run, Task};
use crate::check::blame;
use crate::check::graph::FileIndex;
use crate::specs::{CONTEXT, SCREEN};

impl Run<'_> {
    pub(super) async fn start_rechecks(&mut self, steps: &mut impl Steps) -> Result<()> {
        let slots = steps.slots();
        let idle = slots.saturating_sub(self.tasks.len());
        if self.compiling > 0 && idle == 0 {
            return Ok(());
        }
        let fresh = std::mem::take(&mut self.fresh);
        for file in self.without_a_pass(steps, fresh).await? {
            self.backlog.push(file, self.output_of(file).duration);
        }
        let batches = if self.compiling > 0 {
            self.backlog.take_some(slots, idle)
        } else {
            self.backlog.take_all(slots)
        };
        for batch in batches {
            self.start_recheck(steps, batch);
        }
        Ok(())
    }

    /// Settles those of `files` that have passed before, and returns the others.
    async fn without_a_pass(
        &mut self,
        steps: &impl Steps,
        mut files: Vec<FileIndex>,
    ) -> Result<Vec<FileIndex>> {
        let keys: Vec<_> = files.iter().map(|file| self.output_of(*file).pass_key).collect();
        let passed = steps.recorded_passes(&keys).await?;
        files.retain(|&file| {
            let has_passed = passed.contains(&self.output_of(file).pass_key);
            if has_passed {
                self.files[file].rechecked = true;
                self.count_done(true);
            }
            !has_passed
        });
        Ok(files)
    }

    fn start_recheck(&mut self, steps: &mut impl Steps, mut batch: Vec<FileIndex>) {
        batch.retain(|file| self.is_wanted(*file));
        batch.sort_unstable();
        let Some(expected_memory) = batch.iter().map(|file| self.output_of(*file).memory).max() else {
            return;
        };
        let modules: Vec<_> = batch.iter().map(|file| self.graph.files[*file].module.as_str()).collect();
        let inputs = steps.define(InputSet {
            files: self.specs.checker.screen.map(|screen| (SCREEN.into(), screen)).into_iter().collect(),
            includes: batch.iter().map(|file| self.output_of(*file).inputs).collect(),
        });
        let spec = self.specs.recheck(&modules, inputs);
        let subject = self.batch_name(&batch);
        let key = steps.start(Step {
            spec,
            kind: StepKind::Recheck,
            subject,
            remaining: Duration::ZERO,
            expected_memory,
        });
        self.tasks.insert(key, Task::Recheck(batch));
    }

    fn batch_name(&self, batch: &[FileIndex]) -> String {
        let first = &self.graph.files[batch[0]].path;
        if batch.len() == 1 { first.clone() } else { format!("{first} and {} more", batch.len() - 1) }
    }

    pub(super) async fn rechecked(
        &mut self,
        steps: &mut impl Steps,
        mut batch: Vec<FileIndex>,
        step: &Finished,
    ) -> Result<()> {
        let after: Vec<_> = batch.iter().map(|file| self.output_of(*file).mark).collect();
        self.clock.record(StepKind::Recheck, &self.batch_name(&batch), step, after.into_iter());
        let files: Vec<_> = batch.iter().map(|file| &self.graph.files[*file]).collect();
        let log = steps.read_text(step.outcome.log).await?;
        let summary = steps.read_text(step.outcome.output(CONTEXT)).await?;
        let Some(failure) =
            blame::failed_recheck(self.job, self.graph, files[0], &step.outcome, &summary, &log)
        else {
            let keys: Vec<_> = batch.iter().map(|file| self.output_of(*file).pass_key).collect();
            steps.record_passes(&keys).await?;
            for file in batch {
                self.files[file].rechecked = true;
                self.count_done(step.cached);
            }
            return Ok(());
        };
        let screened_out = blame::screened_out(self.job, &files, &step.outcome, &log);
        if !screened_out.is_empty() {
            for (file, failure) in screened_out {
                self.fail(steps, &file.owner, failure);
            }
            self.start_recheck(steps, batch);
        } else if let [only] = files[..] {
            match failure {
                Judgement::Error(_) => self.unclear.push((&only.owner, failure)),
                _ => self.fail(steps, &only.owner, failure),
            }
        } else {
            let second_half = batch.split_off(batch.len() / 2);
            self.start_recheck(steps, batch);
            self.start_recheck(steps, second_half);
        }
        Ok(())
    }
}
