//! The interface of a checking engine: it plans steps, and reads their outputs.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;

use crate::catalog::Status;
use crate::finding::FindingReport;
use crate::step::{Ending, Outcome, Step, StepKey, StepKind, Steps};
use crate::{ClaimKind, Digest, Files, Job, Judgement, Progress, StatementName, Timing, tail};

pub trait Engine {
    /// What its steps run in.
    type Tools;

    /// Judges every claim of a job. An `Err` means that the service failed, and the check can be tried again.
    fn check(
        job: &Job,
        tools: &Self::Tools,
        steps: &mut impl Steps,
    ) -> impl Future<Output = Result<Report>> + Send;
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, ToSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum EngineName {
    #[default]
    Rocq,
    /// Runs a pinned binary on a counterexample.
    Runs,
    UnitProof,
    Smt,
}

impl EngineName {
    /// Whether its verdicts are about the very code that it is given. Only the catalog's own then gives a status.
    pub fn judges_code(self) -> bool {
        matches!(self, Self::UnitProof | Self::Smt)
    }

    /// The status of a statement, once this engine has accepted such a claim about it. Only Rocq proves.
    pub fn status(self, claim: ClaimKind) -> Status {
        match (self, claim) {
            (Self::Rocq, ClaimKind::Proves) => Status::Proved,
            (Self::Rocq, ClaimKind::Refutes) => Status::Refuted,
            (Self::Runs, _) | (_, ClaimKind::Counterexample) => Status::Counterexample,
            (Self::UnitProof, _) => Status::ModelChecked,
            (Self::Smt, _) => Status::SolverChecked,
        }
    }
}

/// How an engine's own image is built.
pub struct Recipe {
    pub engine: EngineName,
    /// Raise this when something that was accepted might no longer be. The engine's verdicts are then judged again.
    pub rules: u16,
    /// The name that it gets in Docker.
    pub image: &'static str,
    /// Debian's.
    pub packages: &'static str,
    /// Further options of mmdebstrap.
    pub options: &'static [&'static str],
    /// A command that must succeed in it.
    pub probe: &'static str,
}

/// What an engine makes of a job.
#[derive(Default)]
pub struct Report {
    /// In the order of the job's claims.
    pub judgements: Vec<Judgement>,
    pub details: BTreeMap<StatementName, Details>,
    pub timing: Timing,
    /// Why the catalog's own files do not build.
    pub build_problem: Option<String>,
}

impl Report {
    /// The same judgement for every claim.
    pub fn of_all(job: &Job, judgement: Judgement) -> Self {
        Self { judgements: vec![judgement; job.claims.len()], ..Self::default() }
    }

    /// The judgement that one claim's check comes to, however it ended. Notes a problem of the catalog's.
    pub fn settle(&mut self, checked: Result<Judgement, Stop>) -> Result<Judgement> {
        match checked {
            Ok(judgement) | Err(Stop::Judged(judgement)) => Ok(judgement),
            Err(Stop::Catalog(problem)) => Ok(Judgement::error(&*self.build_problem.insert(problem))),
            Err(Stop::Failed(error)) => Err(error),
        }
    }
}

/// Why the check of one claim ends early.
pub enum Stop {
    Judged(Judgement),
    /// What is wrong with the catalog's own files.
    Catalog(String),
    /// The service failed.
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(error)
    }
}

/// What there is to keep of one claim, beside its judgement.
#[derive(Default)]
pub struct Details {
    pub figures: Figures,
    /// Files that the check made, by path from the harness's proof folder.
    pub kept: Files,
    /// Set if the judgement may reveal a vulnerability.
    pub finding: Option<FindingReport>,
    /// The same for proofs of the claim that differ only in how they are written. A revocation covers them all.
    pub essence: Option<Digest>,
    /// Whether it compiles, in an image that can do no more. That is enough only for a confirming image.
    pub is_only_compiled: bool,
}

/// What a verdict has to be read with, such as `unwinding_bound`.
pub type Figures = BTreeMap<String, u64>;

/// Such as `unwinding bound 9`. Bounds come first, since they limit what a verdict means.
pub fn figures_in_words(figures: &Figures) -> impl Iterator<Item = String> {
    let (bounds, others): (Vec<_>, Vec<_>) = figures.iter().partition(|(name, _)| name.ends_with("bound"));
    bounds.into_iter().chain(others).map(|(name, value)| format!("{} {value}", name.replace('_', " ")))
}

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
