use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use crate::step::{Ending, Outcome, Progress, Step, StepKey, StepKind, Steps};
use crate::{Judgement, Stop, tail};

/// For an engine that asks for some steps, waits for them all, and then asks for the next.
pub struct Rounds<'a, S> {
    pub steps: &'a mut S,
    pending: HashMap<StepKey, StepKind>,
    ended: HashMap<StepKey, Outcome>,
    progress: Progress,
}

impl<'a, S: Steps> Rounds<'a, S> {
    pub fn new(steps: &'a mut S) -> Self {
        Self { steps, pending: HashMap::new(), ended: HashMap::new(), progress: Progress::default() }
    }

    pub fn ask(&mut self, step: Step) -> StepKey {
        let key = step.spec.key();
        if !self.ended.contains_key(&key) && self.pending.insert(key, step.kind).is_none() {
            self.progress.total += u32::from(step.kind != StepKind::Statements);
            self.steps.start(step);
        }
        key
    }

    pub async fn wait(&mut self) -> Result<()> {
        while !self.pending.is_empty() {
            self.steps.report(self.progress, Duration::ZERO);
            for step in self.steps.finished().await? {
                if self.pending.remove(&step.key).is_some_and(|kind| kind != StepKind::Statements) {
                    self.progress += Progress { total: 0, done: 1, cached: step.cached.into() };
                }
                self.ended.insert(step.key, step.outcome);
            }
        }
        self.steps.report(self.progress, Duration::ZERO);
        Ok(())
    }

    /// Of a step that has been waited for, here and below.
    pub fn outcome(&self, step: StepKey) -> &Outcome {
        &self.ended[&step]
    }

    /// Empty unless the step succeeded.
    pub async fn output(&self, step: StepKey, name: &str) -> Result<String> {
        self.steps.read_text(self.outcome(step).output(name)).await
    }

    pub async fn outputs<const N: usize>(&self, step: StepKey, names: [&str; N]) -> Result<[String; N]> {
        let mut texts = names.map(|_| String::new());
        for (text, name) in texts.iter_mut().zip(names) {
            *text = self.output(step, name).await?;
        }
        Ok(texts)
    }

    pub async fn log(&self, step: StepKey) -> Result<String> {
        self.steps.read_text(self.outcome(step).log).await
    }

    /// Stops unless a step on submitted files has succeeded. `what` is the step, in words.
    pub async fn require(&self, step: StepKey, what: &str) -> Result<(), Stop> {
        let outcome = self.outcome(step);
        match (&outcome.ending, Judgement::of_limit(what, &outcome.ending)) {
            (Ending::Succeeded { .. }, _) => Ok(()),
            (_, Some(limit)) => Err(Stop::Judged(limit)),
            (_, None) => Err(Stop::Judged(Judgement::of_our_step(what, outcome, &self.log(step).await?))),
        }
    }

    /// The same for a step on the catalog's files alone, which is never the submission's fault.
    pub async fn require_trusted(&self, step: StepKey, what: &str) -> Result<(), Stop> {
        let outcome = self.outcome(step);
        match outcome.ending {
            Ending::Succeeded { .. } => Ok(()),
            Ending::Exited { .. } => {
                Err(Stop::Catalog(format!("{what} failed\n{}", tail(&self.log(step).await?))))
            }
            _ => Err(Stop::Judged(Judgement::of_our_step(what, outcome, ""))),
        }
    }
}
