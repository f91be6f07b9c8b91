//! Takes compiled files through our kernel, in batches.

use std::time::Duration;

use anyhow::Result;
use proofhouse_core::step::{Finished, Step, StepKind, Steps};
use proofhouse_core::{Files, Judgement};
use proofhouse_kernel::Checked;

use super::{Run, Task};
use crate::check::graph::FileIndex;
use crate::kernel::answer_of;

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
        let passed = steps.recall(&keys).await?;
        files.retain(|&file| {
            let has_passed = passed.contains_key(&self.output_of(file).pass_key);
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
        let inputs = steps.define(self.exports_for(&batch));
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
        batch: Vec<FileIndex>,
        step: &Finished,
    ) -> Result<()> {
        let after: Vec<_> = batch.iter().map(|file| self.output_of(*file).mark).collect();
        self.clock.record(StepKind::Recheck, &self.batch_name(&batch), step, after.into_iter());
        let modules = || batch.iter().map(|file| &self.graph.files[*file].module);
        let answer = answer_of::<Vec<Checked>>(steps, &step.outcome).await?;
        let Some(answer) =
            answer.filter(|answer| answer.iter().map(|checked| &checked.library).eq(modules()))
        else {
            return self.broke_down(steps, batch, step).await;
        };
        let mut passes = Vec::new();
        for (index, checked) in batch.into_iter().zip(answer) {
            let owner = &self.graph.files[index].owner;
            match self.fault_of(steps, index, &checked).await? {
                Some(failure @ Judgement::Error(_)) => self.unclear.push((owner, failure)),
                Some(failure) => self.fail(steps, owner, failure),
                None => {
                    passes.push(self.output_of(index).pass_key);
                    self.files[index].rechecked = true;
                    self.count_done(step.cached);
                }
            }
        }
        steps.remember(&passes, &Files::new()).await
    }

    /// A batch has the inputs of all its files, so a forged export could lean on one that its own key does not cover.
    async fn fault_of(
        &self,
        steps: &impl Steps,
        index: FileIndex,
        checked: &Checked,
    ) -> Result<Option<Judgement>> {
        let (file, blame) = (&self.graph.files[index], self.blame(steps));
        let stray = {
            let (loads, loads_catalog) = (self.graph.loads(file), self.output_of(index).loads_catalog);
            let is_covered =
                |module: &String| loads(module) || loads_catalog && self.statements.modules.contains(module);
            checked.requires.iter().find(|module| !is_covered(module))
        };
        match stray {
            Some(stray) => Ok(Some(blame.stray_requirement(file, stray))),
            None => blame.refused(file, &checked.refused).await,
        }
    }

    /// Halves a batch that came to no answer, until the cause is in one file.
    async fn broke_down(
        &mut self,
        steps: &mut impl Steps,
        mut batch: Vec<FileIndex>,
        step: &Finished,
    ) -> Result<()> {
        if let [only] = batch[..] {
            let (file, log) = (&self.graph.files[only], steps.read_text(step.outcome.log).await?);
            let what = format!("re-checking {}", self.problem.submitted_path(&file.path));
            self.unclear.push((&file.owner, Judgement::of_our_step(&what, &step.outcome, &log)));
        } else {
            let second_half = batch.split_off(batch.len() / 2);
            self.start_recheck(steps, batch);
            self.start_recheck(steps, second_half);
        }
        Ok(())
    }
}
