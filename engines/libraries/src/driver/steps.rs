//! Steps of the worker's own program, and their answers.

use anyhow::{Context, Result};
use proofhouse_core::step::{
    InputSet, InputsId, Outcome, OutputKind, Step, StepKey, StepKind, StepSpec, Steps,
};
use proofhouse_core::{Command, Files, ImageId, Rounds};
use serde::de::DeserializeOwned;

use crate::exchange::{ANSWER, KEPT, REPRODUCER, Task, program};
use crate::places::{OURS, input};

const TASK: &str = "task.json";
pub const SEAHORN: (&str, &str) = ("seahorn/seahorn.h", include_str!("../../c/seahorn/seahorn.h"));
pub const COUNTING: (&str, &str) = ("counting.c", include_str!("../../c/counting.c"));
pub const JOBS: (&str, &str) = ("jobs.sh", include_str!("../../sh/jobs.sh"));
const MODELS: (&str, &str) = ("models.c", include_str!("../../c/models.c"));

pub struct Asker<'a, S> {
    pub rounds: Rounds<'a, S>,
    pub image: ImageId,
}

/// Some files, all in one folder of a step's inputs.
pub fn under<'a>(folder: &str, files: impl IntoIterator<Item = (&'a str, proofhouse_core::Digest)>) -> Files {
    files.into_iter().map(|(path, blob)| (format!("{folder}/{path}"), blob)).collect()
}

impl<S: Steps> Asker<'_, S> {
    pub fn define(&mut self, files: Files, includes: impl IntoIterator<Item = InputsId>) -> InputsId {
        self.rounds.steps.define(InputSet { files, includes: includes.into_iter().collect() })
    }

    pub fn spec(&self, task: &Task, inputs: InputsId, reproducer: Option<String>) -> StepSpec {
        let command = Command::own(program()).with(["library-step"]).reading(input(TASK));
        let mut spec = StepSpec::new(self.image, [command], inputs, &[ANSWER]);
        spec.outputs.insert(KEPT.into(), OutputKind::Tree);
        let own = [SEAHORN, COUNTING, JOBS, MODELS].map(|(name, text)| (name, text.to_owned()));
        let own = own.into_iter().chain(reproducer.map(|text| (REPRODUCER, text)));
        spec.texts.extend(own.map(|(name, text)| (format!("{OURS}/{name}"), text)));
        spec.texts.insert(TASK.into(), serde_json::to_string(task).expect("a task has string keys"));
        spec
    }

    pub fn ask(
        &mut self,
        kind: StepKind,
        subject: impl Into<String>,
        task: &Task,
        inputs: InputsId,
    ) -> StepKey {
        self.rounds.ask(Step::new(kind, subject, self.spec(task, inputs, None)))
    }

    /// `None` unless the step has succeeded.
    pub async fn answer<T: DeserializeOwned>(&self, outcome: &Outcome) -> Result<Option<T>> {
        let Some(blob) = outcome.output(ANSWER) else { return Ok(None) };
        Ok(Some(
            serde_json::from_slice(&self.rounds.steps.read(blob).await?)
                .context("a step's answer cannot be read")?,
        ))
    }
}
