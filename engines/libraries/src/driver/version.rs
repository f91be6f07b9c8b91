//! One proof, as one side's code makes it: its steps, and what they come to.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use proofhouse_core::step::{Ending, Outcome, Step, StepKey, StepKind, StepSpec, Steps};
use proofhouse_core::{Claim, Details, Digest, Files, Judgement};
use proofhouse_units::is_modelled;

use super::faults::Judge;
use super::footprint::Footprint;
use super::judge::Evidence;
use super::planning::Planned;
use super::reproducer::{self, Replay};
use super::side::Side;
use super::steps::Asker;
use crate::exchange::{Answer, Crash, Fuzzed, Plan, Proved, Task, program};
use crate::places::file_name;
use crate::spec::{Layout, Problem};

pub struct Version<'a> {
    judge: Judge<'a>,
    planned: &'a Planned,
    side: &'a Side<'a>,
    claim: &'a Claim,
    folder: &'a str,
    pub footprint: Option<Footprint<'a>>,
    /// An error says why there is no model check.
    model_check: Result<StepSpec, Judgement>,
    /// The same for any code that gives that step the same answer, but for the lines of a failure.
    pub key: Option<StepKey>,
    proving: Option<Proving>,
    fuzzing: Option<StepKey>,
    reproducing: Option<StepKey>,
}

enum Proving {
    Recalled(Outcome),
    Asked(StepKey),
}

impl<'a> Version<'a> {
    pub fn new(
        (problem, planned): (&'a Problem, &'a Planned),
        side: &'a Side,
        claim: &'a Claim,
        asker: &mut Asker<'_, impl Steps>,
    ) -> Self {
        let (judge, folder) = (Judge { problem, files: &side.tree.files }, problem.spec.folder_of(claim));
        let (plan, options) = (planned.of(folder), problem.spec.options.clone());
        let compiled = plan.as_ref().map_or(Err(""), |plan| side.compiled(plan));
        let footprint = plan.iter().zip(&compiled).map(|(plan, units)| Footprint::new(plan, units)).next();
        let model_check = plan.clone().and_then(|plan| match (problem.spec.layout, compiled, &footprint) {
            (Layout::StarterKit, ..) => {
                let inputs = side.tree.with_sources(|path| plan.words.contains(file_name(path)), None, asker);
                Ok(asker.spec(&Task::ProveKit { folder: folder.into(), options }, inputs, None))
            }
            (Layout::Jobs, Ok(units), Some(footprint)) => {
                let objects =
                    (0..).zip(units).filter_map(|(at, it)| Some((format!("objects/{at}.gb"), it.object?)));
                let (inputs, unspecified) = (asker.define(objects.collect(), []), unspecified(footprint));
                Ok(asker.spec(&Task::ProveJob { plan: plan.clone(), unspecified, options }, inputs, None))
            }
            (Layout::Jobs, compiled, _) => Err(judge.of_a_build(compiled.err().unwrap_or_default())),
        });
        let key = plan.ok().map(|plan| match (&footprint, &model_check) {
            // The footprint stands for the step's inputs. The catalog's own files count whole, so their lines stay right.
            (Some(footprint), Ok(step)) => {
                let trusted = footprint.files().into_iter().filter(|path| judge.is_trusted(path));
                let trusted = Vec::from_iter(trusted.map(|path| (path, problem.trusted[path])));
                StepKey(Digest::of_json(&(
                    program(),
                    step.image,
                    &step.texts,
                    plan,
                    trusted,
                    footprint.digest(),
                )))
            }
            (None, Ok(step)) => step.key(),
            (_, Err(judgement)) => StepKey(Digest::of_json(&judgement.diagnostics())),
        });
        let (proving, fuzzing, reproducing) = Default::default();
        Self {
            judge,
            planned,
            side,
            claim,
            folder,
            footprint,
            model_check,
            key,
            proving,
            fuzzing,
            reproducing,
        }
    }

    /// `None` if it has none that builds.
    pub fn fuzzer(&self) -> Option<Digest> {
        self.side.fuzzer(self.folder)?.as_ref().ok().map(|(_, program)| *program)
    }

    pub fn differs_from(&self, other: &Version) -> bool {
        (self.key, self.fuzzer()) != (other.key, other.fuzzer())
    }

    pub fn start(&mut self, recalled: &HashMap<StepKey, Outcome>, asker: &mut Asker<'_, impl Steps>) {
        let (spec, subject) = (&self.judge.problem.spec, self.claim.statement.name.as_str());
        // A job's is stopped after a while, so two runs may differ.
        let kind = if spec.layout == Layout::Jobs { StepKind::Search } else { StepKind::Solve };
        let remembered = self.key.filter(|_| self.footprint.is_some()).and_then(|key| recalled.get(&key));
        self.proving = self.model_check.as_ref().ok().map(|step| match remembered {
            Some(outcome) => Proving::Recalled(outcome.clone()),
            None => Proving::Asked(asker.rounds.ask(Step::new(kind, subject, step.clone()))),
        });
        if let Some(Ok((fuzzer, program))) = self.side.fuzzer(self.folder) {
            let (folder, seconds) = (self.folder.into(), spec.options.fuzz_seconds);
            let inputs = asker.define(Files::from([("fuzzer".into(), *program)]), []);
            let task = Task::Fuzz { fuzzer: fuzzer.clone(), folder, seconds };
            let step = asker.spec(&task, inputs, Some(reproducer::of_a_fuzzer(fuzzer, spec)));
            self.fuzzing = Some(asker.rounds.ask(Step::new(StepKind::Search, subject, step)));
        }
    }

    /// Remembers an answer that has no line of the code in it, and has a failure reproduced.
    pub async fn follow_up(&mut self, asker: &mut Asker<'_, impl Steps>) -> Result<()> {
        let (Some(Proving::Asked(step)), Some(footprint), Some(key), Ok(plan)) =
            (&self.proving, &self.footprint, self.key, self.planned.of(self.folder))
        else {
            return Ok(());
        };
        let outcome = asker.rounds.outcome(*step);
        let (Some(Proved { answer, entry, .. }), Ending::Succeeded { outputs }) =
            (asker.answer(outcome).await?, &outcome.ending)
        else {
            return Ok(());
        };
        match &answer {
            Answer::Holds | Answer::Vacuous(_) | Answer::OutOfTime => {
                asker.rounds.steps.remember(&[key], outputs).await?
            }
            Answer::Fails(failure) if !failure.trace.is_empty() => {
                let (spec, mut generated) = (&*self.judge.problem.spec, Vec::new());
                for (path, blob) in &self.planned.generated {
                    generated.push((path.as_str(), asker.rounds.steps.read_text(Some(*blob)).await?));
                }
                let script = Replay { spec, plan, footprint, failure, entry: &entry, generated }.script();
                let is_a_unit = |path: &str| plan.units.iter().any(|unit| unit.source == path);
                let inputs = self.side.tree.with_sources(is_a_unit, None, asker);
                let (step, subject) =
                    (asker.spec(&Task::Reproduce, inputs, Some(script)), &self.claim.statement.name);
                self.reproducing =
                    Some(asker.rounds.ask(Step::new(StepKind::Search, subject.as_str(), step)));
            }
            _ => {}
        }
        Ok(())
    }

    async fn proved(&self, asker: &Asker<'_, impl Steps>) -> Result<Result<Proved, Judgement>> {
        let silence = || Judgement::error("CBMC has given no answer");
        Ok(match &self.proving {
            Some(Proving::Recalled(outcome)) => asker.answer(outcome).await?.ok_or_else(silence),
            Some(Proving::Asked(step)) => self.answer_of("CBMC", *step, asker).await?,
            None => Err(self.model_check.clone().err().unwrap_or_else(silence)),
        })
    }

    async fn answer_of<T: serde::de::DeserializeOwned>(
        &self,
        tool: &str,
        step: StepKey,
        asker: &Asker<'_, impl Steps>,
    ) -> Result<Result<T, Judgement>> {
        let outcome = asker.rounds.outcome(step);
        Ok(match asker.answer(outcome).await? {
            Some(answer) => Ok(answer),
            None => Err(self.judge.of_a_step(tool, outcome, &asker.rounds.log(step).await?)),
        })
    }

    pub async fn conclude(&self, asker: &Asker<'_, impl Steps>) -> Result<(Judgement, Details)> {
        let fuzzed = match (self.fuzzing, self.side.fuzzer(self.folder)) {
            (Some(step), _) => {
                let fuzzed = self.answer_of::<Fuzzed>("libFuzzer", step, asker).await?;
                Some(fuzzed.map(|fuzzed| (fuzzed, asker.rounds.outcome(step))))
            }
            (None, Some(Err(log))) => Some(Err(self.judge.of_a_build(log))),
            (None, _) => None,
        };
        let reproduced = match self.reproducing.map(|step| asker.rounds.outcome(step)) {
            Some(outcome) => asker.answer::<Vec<Crash>>(outcome).await?.map(|crashes| (crashes, outcome)),
            None => None,
        };
        let (plan, mut details) = (self.planned.of(self.folder).ok(), Details::default());
        let mut used = self.footprint.as_ref().map(Footprint::files).unwrap_or_default();
        used.extend(plan.iter().flat_map(|plan| &plan.units).map(|unit| unit.source.as_str()));
        details.terms.bounds.extend(plan.into_iter().flat_map(numbers_defined));
        let evidence =
            Evidence { claim: self.claim, proved: self.proved(asker).await?, fuzzed, reproduced, used };
        Ok((self.judge.judge(evidence, &mut details), details))
    }
}

/// To SeaHorn, a function with no body returns any value. Its own and the models' are no such functions.
fn unspecified(footprint: &Footprint) -> BTreeSet<String> {
    let bodiless = footprint.bodiless(|path| !path.starts_with(['/', '<']));
    let is_seahorns = |name: &str| name.starts_with("sea_") || name.starts_with("__") || name == "memhavoc";
    bodiless.filter(|name| !is_seahorns(name) && !is_modelled(name)).map(Into::into).collect()
}

/// A harness takes the sizes of its inputs from such macros.
fn numbers_defined(plan: &Plan) -> BTreeSet<String> {
    let defined = plan.units.iter().flat_map(|unit| &unit.flags).filter_map(|flag| flag.strip_prefix("-D"));
    let is_a_number = |it: &&str| {
        it.split_once('=')
            .is_some_and(|(name, value)| !name.starts_with("CBMC") && value.starts_with(char::is_numeric))
    };
    defined.filter(is_a_number).map(Into::into).collect()
}
