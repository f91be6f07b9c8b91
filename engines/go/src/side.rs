//! One version of the module, and what Z3 finds of its targets.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use proofhouse_core::step::{InputsId, StepKey, Steps};
use proofhouse_core::{Digest, Files, Judgement, Stop};

use crate::exchange::{Fault, Found, Outline, Outlined};
use crate::spec::Target;
use crate::steps::Asker;

/// Loading a module takes longer than most lemmas do. A search for panics takes longer than that, so it has its own step.
const LEMMAS_AT_ONCE: usize = 16;
const RESULT: &str = "result";

pub struct Side {
    pub files: Files,
    pub module: InputsId,
    pub outline: Outline,
}

/// By the target's number. An error says why there is no result.
pub type Results = BTreeMap<usize, Result<Found, Judgement>>;

impl Side {
    pub async fn outline(
        all: Vec<Files>,
        targets: &[&Target],
        asker: &mut Asker<'_, impl Steps>,
    ) -> Result<Vec<Self>, Stop> {
        let modules = Vec::from_iter(all.iter().map(|files| asker.define_module(files)));
        let (steps, mut sides) =
            (Vec::from_iter(modules.iter().map(|it| asker.outline(*it, targets))), Vec::new());
        asker.rounds.wait().await?;
        for ((files, module), step) in all.into_iter().zip(modules).zip(steps) {
            asker.rounds.require(step, "reading the module").await?;
            let blob = asker.kept(step, "outline.json").context("the translator has written no outline")?;
            let outline = asker.read::<Result<Outline, Fault>>(blob).await?;
            sides.push(Self {
                files,
                module,
                outline: outline.map_err(|fault| Stop::Judged(fault.judgement()))?,
            });
        }
        Ok(sides)
    }

    /// `None` if it is not there.
    pub fn target(&self, number: usize) -> Option<&Outlined> {
        self.outline.targets.get(number)?.as_ref()
    }

    /// For those that are `wanted` and can be translated. Z3 is asked only about those whose code is new to it.
    pub async fn solve(
        &self,
        targets: &[&Target],
        wanted: &[usize],
        asker: &mut Asker<'_, impl Steps>,
    ) -> Result<Results> {
        let key = |number: &usize| {
            let outlined = self.target(*number).filter(|it| it.fault.is_none())?;
            Some((*number, asker.key(targets[*number], &outlined.key)))
        };
        let keys = BTreeMap::<usize, StepKey>::from_iter(wanted.iter().filter_map(key));
        let recalled = asker.rounds.steps.recall(&Vec::from_iter(keys.values().copied())).await?;
        let known =
            keys.iter().filter_map(|(number, key)| Some((*number, Ok(recalled.get(key)?.output(RESULT)?))));
        let mut blobs = BTreeMap::<usize, Result<Digest, Judgement>>::from_iter(known);

        // One slow lemma must not stop the others, so those of a step that fails get one each.
        for at_once in [LEMMAS_AT_ONCE, 1] {
            let left = keys.keys().copied().filter(|number| !blobs.contains_key(number));
            let (lemmas, others): (Vec<_>, Vec<_>) = left.partition(|number| targets[*number].is_lemma);
            let ask = |batch: &[usize]| {
                (
                    asker.solve(self.module, &Vec::from_iter(batch.iter().map(|it| targets[*it]))),
                    batch.to_vec(),
                )
            };
            let batches = Vec::from_iter(others.chunks(1).chain(lemmas.chunks(at_once)).map(ask));
            asker.rounds.wait().await?;
            for (step, batch) in batches {
                for (at, number) in batch.iter().enumerate() {
                    if let Some(blob) = asker.kept(step, &format!("{at}.json")) {
                        asker.rounds.steps.remember(&[keys[number]], &[(RESULT.into(), blob)].into()).await?;
                        blobs.insert(*number, Ok(blob));
                    } else if batch.len() == 1 {
                        let what = format!("the check within the bound {}", targets[*number].bound);
                        match asker.rounds.require(step, &what).await {
                            Err(Stop::Judged(judgement)) => blobs.insert(*number, Err(judgement)),
                            Err(Stop::Failed(error)) => return Err(error),
                            _ => bail!("the translator has written no result"),
                        };
                    }
                }
            }
        }
        let mut results = Results::new();
        for (number, blob) in blobs {
            let found = match blob {
                Ok(blob) => Ok(asker.read(blob).await?),
                Err(judgement) => Err(judgement),
            };
            results.insert(number, found);
        }
        Ok(results)
    }
}
