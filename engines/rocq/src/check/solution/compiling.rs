//! Compiles both sides. A submitted file that fails is mended and compiled again, until Rocq gets to its end.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::Result;
use futures::TryStreamExt;
use proofhouse_core::step::{Outcome, StepKey, StepKind, Steps};
use proofhouse_core::{Diagnostic, Judgement, Reason, Stop};
use regex::Regex;

use super::plan::{Plan, Problem};
use crate::check::build::{Build, Unit};
use crate::check::compile_errors::CompileError;
use crate::check::goals;
use crate::check::sources::read_all;
use crate::source::{Mender, Outline, Repair, Stopped, find_unfinished, proof_before};
use crate::specs::Specs;

/// Of one submission's failures, for which the goals are shown.
const MAX_GOALS: usize = 10;
/// Makes Rocq print where each sentence ends, once it has run.
const TRACING: &str = "-time";

static SENTENCE_RAN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^Chars \d+ - (\d+) \[").expect("the pattern is valid"));

/// A failure in a submitted file.
pub struct Mishap {
    pub unit: usize,
    /// `None` if the file was given up.
    pub repair: Option<Repair>,
    pub reason: Reason,
    pub diagnostic: Diagnostic,
}

pub struct Compiler<'a> {
    pub problem: &'a Problem,
    pub specs: &'a Specs,
    pub plan: Plan,
    pub build: Build<'a>,
    pub mishaps: Vec<Mishap>,
    /// The steps that look for the goals at a mishap.
    pub goals: HashMap<StepKey, usize>,
    /// Why files are not built, where that is no submission's fault.
    obstacles: HashMap<usize, Stop>,
}

impl<'a> Compiler<'a> {
    pub async fn start(
        problem: &'a Problem,
        specs: &'a Specs,
        plan: Plan,
        units: Vec<Unit>,
        steps: &mut impl Steps,
    ) -> Result<Self> {
        let mut build = Build::start(specs, units, problem.spec.author, steps.past_usage().await?, steps);
        build.progress.total += problem.claims.len() as u32;
        Ok(Self {
            problem,
            specs,
            plan,
            build,
            mishaps: Vec::new(),
            goals: HashMap::new(),
            obstacles: HashMap::new(),
        })
    }

    /// Afterwards the challenge is built. So is the solution, unless every claim has a mishap that explains it.
    pub async fn complete(&mut self, steps: &mut impl Steps) -> Result<(), Stop> {
        while let Some((index, outcome)) = self.build.next_failure(steps).await? {
            self.failed(index, &outcome, steps).await?;
        }
        let kept = self
            .plan
            .kept
            .iter()
            .filter(|(original, _)| self.build.built[*original].is_some())
            .map(|(_, copy)| *copy);
        let unbuilt = [self.plan.challenge, self.plan.solution]
            .into_iter()
            .chain(kept)
            .find(|it| self.build.built[*it].is_none());
        let Some(unbuilt) = unbuilt else { return Ok(()) };
        match self.build.obstacle(unbuilt) {
            Ok(cause) => self.obstacles.remove(&cause).map_or(Ok(()), Err),
            Err(cause) => {
                let (unit, message) = (&self.build.units[cause], "it requires itself, through a cycle");
                Err(match unit.is_trusted {
                    true => {
                        Stop::Catalog(format!("{} does not compile\n{message}", self.name_of_trusted(cause)))
                    }
                    false => Stop::Judged(Judgement::rejected(
                        Reason::CompileError,
                        Diagnostic::new(message).at(&unit.path, None),
                    )),
                })
            }
        }
    }

    async fn failed(&mut self, index: usize, outcome: &Outcome, steps: &mut impl Steps) -> Result<()> {
        let (unit, log) = (&self.build.units[index], steps.read_text(outcome.log).await?);
        let limits = self.problem.policy.limits_for(self.build.kind_of(unit));
        let error =
            match CompileError::of((&unit.compilation, &unit.path), (outcome, &log), self.specs, limits) {
                Ok(error) if !unit.is_trusted => error,
                Ok(error) => {
                    self.obstacles.insert(index, self.of_the_catalog(index, error));
                    return Ok(());
                }
                Err(ours) => {
                    self.obstacles.insert(index, Stop::Judged(ours));
                    return Ok(());
                }
            };
        if !self.plan.menders.contains_key(&index) {
            let outlines: Vec<_> = read_all(steps, vec![(unit.source, ())], |bytes, ()| Outline::of(&bytes))
                .try_collect()
                .await?;
            self.plan.menders.extend(outlines.into_iter().map(|it| (index, Mender::of_a_helper(it))));
        }

        let mender = &self.plan.menders[&index];
        let offset = match error.position {
            Some(position) => Some(mender.offset_of(position)),
            None if error.is_at_the_end() => None,
            // A process that is killed does not say where it was.
            None if !unit.compilation.options.iter().any(|option| option == TRACING) => {
                self.build.units[index].compilation.options.push(TRACING.into());
                self.build.compile_if_ready(index, steps);
                return Ok(());
            }
            None => {
                let ran = SENTENCE_RAN.captures_iter(&log).last().and_then(|found| found[1].parse().ok());
                Some(mender.sentence_after(ran.unwrap_or(0)))
            }
        };
        let goals = self.find_goals(index, &error, steps);
        self.mend(index, CompileError { goals, ..error }, offset, steps);
        Ok(())
    }

    fn of_the_catalog(
        &self,
        index: usize,
        CompileError { reason, message, position, .. }: CompileError,
    ) -> Stop {
        let mender = &self.plan.menders[&index];
        let line = position
            .map_or(String::new(), |at| format!(", at line {}", mender.position(mender.offset_of(at)).line));
        let text = format!("{} does not compile{line}\n{message}", self.name_of_trusted(index));
        if reason == Reason::CompileError {
            Stop::Catalog(text)
        } else {
            Stop::Judged(Judgement::error(text))
        }
    }

    fn name_of_trusted(&self, index: usize) -> String {
        let unit = &self.build.units[index];
        if self.build.kind_of(unit) == StepKind::Statements {
            format!("the catalog's {}", unit.path)
        } else {
            "the challenge".into()
        }
    }

    /// Those that came with the error. If none did, it starts a step to look for them.
    fn find_goals(&mut self, index: usize, error: &CompileError, steps: &mut impl Steps) -> Option<String> {
        let (unit, mender) = (&self.build.units[index], &self.plan.menders[&index]);
        let stop = error.position.map(Stopped::At).or(error.is_at_the_end().then_some(Stopped::AtTheEnd));
        let length =
            proof_before(mender.mended().as_bytes(), stop.filter(|_| self.mishaps.len() < MAX_GOALS)?)?;
        if let Some(printed) = &error.goals {
            return goals::tidied(printed);
        }
        let inputs = self.build.inputs_of(index, steps);
        let spec = self.specs.goals(&unit.compilation, mender.outline.skipped + length, inputs);
        self.goals.insert(steps.start(goals::step(spec, &unit.path)), self.mishaps.len());
        None
    }

    fn mend(&mut self, index: usize, error: CompileError, offset: Option<usize>, steps: &mut impl Steps) {
        let (unit, mender) =
            (&mut self.build.units[index], self.plan.menders.get_mut(&index).expect("it was just made"));
        let repair =
            self.problem.spec.kept.is_none().then(|| mender.repair(offset, &error.message)).flatten();
        let unfinished = match repair {
            Some(Repair::Admitted(item)) => {
                Some(&mender.outline.items[item].span).filter(|span| offset.is_none_or(|at| at >= span.end))
            }
            _ => None,
        };
        let (message, position) = match (unfinished, offset) {
            (Some(span), _) => {
                ("this proof is not finished: it ends in no `Qed`".into(), Some(mender.position(span.start)))
            }
            (None, Some(offset)) => {
                let position = Some(mender.position(offset));
                (error.in_words(mender.outline.text.as_bytes(), position), position)
            }
            (None, None) => {
                (error.message.clone(), find_unfinished(mender.outline.text.as_bytes(), &error.message))
            }
        };
        unit.compilation.edits = mender.edits();
        let diagnostic =
            Diagnostic { goals: error.goals, ..Diagnostic::new(message).at(&unit.path, position) };
        self.mishaps.push(Mishap { unit: index, repair, reason: error.reason, diagnostic });
        let is_settled =
            |claim| self.mishap_of(claim).is_some_and(|it| !matches!(it.repair, Some(Repair::LeftOut(_))));
        if repair.is_some() && !(0..self.problem.claims.len()).all(is_settled) {
            self.build.compile_if_ready(index, steps);
        }
    }

    /// The one that has cost the declaration `name` of a submitted file its proof, or its place.
    pub fn mishap_in(&self, unit: usize, name: &str) -> Option<&Mishap> {
        let outline = &self.plan.menders.get(&unit)?.outline;
        let declares = |item| outline.names_of(item).any(|own| own == name);
        self.mishaps.iter().filter(|mishap| mishap.unit == unit).find(|mishap| match mishap.repair {
            Some(Repair::Admitted(item) | Repair::LeftOut(item)) => declares(&outline.items[item]),
            Some(Repair::CutOff(item)) => !outline.items[..item].iter().any(declares),
            Some(Repair::Closed) | None => false,
        })
    }

    pub fn mishap_of(&self, claim: usize) -> Option<&Mishap> {
        self.mishap_in(self.plan.solution, &self.plan.statements[claim].name)
    }
}
