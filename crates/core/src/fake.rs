//! Steps that a function answers, so that an engine can be tested with no queue and no Docker.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use bytesize::ByteSize;

use crate::step::{Ending, Finished, InputSet, InputsId, Outcome, Progress, Step, StepKey, Steps, Usage};
use crate::{BlobLost, Digest, Files};

/// How a step ends.
pub enum Answer {
    /// It succeeds with these outputs. Any other that it declares is empty.
    Outputs(Vec<(String, String)>),
    /// With its log.
    Fails(Ending, String),
}

impl Answer {
    pub fn outputs<const N: usize>(outputs: [(&str, &str); N]) -> Self {
        Self::Outputs(outputs.map(|(name, text)| (name.into(), text.into())).into())
    }
}

/// Steps end one at a time, in the order in which they were started.
pub struct FakeSteps<F> {
    answer: F,
    blobs: HashMap<Digest, Vec<u8>>,
    sets: HashMap<InputsId, InputSet>,
    waiting: VecDeque<Step>,
    remembered: Mutex<HashMap<StepKey, Outcome>>,
    /// Each with all its input files.
    pub ran: Vec<(Step, Files)>,
}

impl<F: FnMut(&Step) -> Answer> FakeSteps<F> {
    pub fn new(answer: F) -> Self {
        let (blobs, sets, waiting, remembered, ran) = Default::default();
        Self { answer, blobs, sets, waiting, remembered, ran }
    }

    pub fn store(&mut self, bytes: impl Into<Vec<u8>>) -> Digest {
        let bytes = bytes.into();
        *self.blobs.entry(Digest::of(&bytes)).insert_entry(bytes).key()
    }

    fn files_of(&self, id: InputsId) -> Files {
        let set = &self.sets[&id];
        set.includes.iter().flat_map(|id| self.files_of(*id)).chain(set.files.clone()).collect()
    }

    fn remembered(&self) -> MutexGuard<'_, HashMap<StepKey, Outcome>> {
        self.remembered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&mut self, step: &Step) -> Outcome {
        match (self.answer)(step) {
            Answer::Outputs(given) => {
                let declared = step.spec.outputs.keys().map(|name| (name.clone(), String::new()));
                let outputs = declared.chain(given).map(|(name, text)| (name, self.store(text))).collect();
                Ending::Succeeded { outputs }.into()
            }
            Answer::Fails(ending, log) => Outcome { log: Some(self.store(log)), ..ending.into() },
        }
    }
}

impl<F: FnMut(&Step) -> Answer + Send + Sync> Steps for FakeSteps<F> {
    fn define(&mut self, inputs: InputSet) -> InputsId {
        *self.sets.entry(inputs.id()).insert_entry(inputs).key()
    }

    fn start(&mut self, step: Step) -> StepKey {
        let key = step.spec.key();
        self.abandon(key);
        self.waiting.push_back(step);
        key
    }

    fn abandon(&mut self, key: StepKey) {
        self.waiting.retain(|step| step.spec.key() != key);
    }

    async fn finished(&mut self) -> Result<Vec<Finished>> {
        let step = self.waiting.pop_front().context("there is no step to wait for")?;
        let finished = Finished { key: step.spec.key(), outcome: self.run(&step), cached: false };
        let inputs = self.files_of(step.spec.inputs);
        self.ran.push((step, inputs));
        Ok(vec![finished])
    }

    fn slots(&self) -> usize {
        1
    }

    async fn recall(&self, keys: &[StepKey]) -> Result<HashMap<StepKey, Outcome>> {
        Ok(keys.iter().filter_map(|key| Some((*key, self.remembered().get(key)?.clone()))).collect())
    }

    async fn remember(&self, keys: &[StepKey], outputs: &Files) -> Result<()> {
        let outcome = Outcome::from(Ending::Succeeded { outputs: outputs.clone() });
        self.remembered().extend(keys.iter().map(|key| (*key, outcome.clone())));
        Ok(())
    }

    async fn past_usage(&self) -> Result<HashMap<String, Usage>> {
        Ok(HashMap::new())
    }

    async fn read(&self, blob: Digest) -> Result<Vec<u8>> {
        Ok(self.blobs.get(&blob).ok_or(BlobLost(blob))?.clone())
    }

    async fn read_start(&self, blob: Digest, length: ByteSize) -> Result<Vec<u8>> {
        Ok(self.read(blob).await?.into_iter().take(length.as_u64() as usize).collect())
    }

    fn report(&mut self, _: Progress, _: Duration) {}
}
