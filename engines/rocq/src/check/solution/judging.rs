//! Asks our kernel about all claims at once. A step that comes to no answer is halved, until the cause is one claim.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result};
use proofhouse_core::step::{Finished, InputSet, InputsId, Step, StepKey, StepKind, Steps};
use proofhouse_core::{Details, Digest, Judgement, Progress, Report, Verdict};
use proofhouse_kernel::{Finding, Solved};
use tokio::time::{Instant, timeout_at};

use super::compiling::Compiler;
use crate::check::goals;
use crate::check::libraries::Libraries;
use crate::kernel::answer_of;
use crate::specs::GOALS_TIME;

enum Task {
    Solve(Vec<usize>),
    /// Of a copy that has to keep its original's meaning.
    Merge(usize),
}

struct Judge<'a> {
    compiler: Compiler<'a>,
    tasks: HashMap<StepKey, Task>,
    /// For each claim. The error is for one that our own step has failed on.
    solved: Vec<Option<Result<Solved, Judgement>>>,
    /// What stands against every claim.
    objection: Option<Judgement>,
}

/// `own` are the modules of both sides.
pub async fn conclude(
    compiler: Compiler<'_>,
    own: HashSet<String>,
    steps: &mut impl Steps,
) -> Result<Report> {
    let solved = vec![None; compiler.problem.claims.len()];
    let mut judge = Judge { compiler, tasks: HashMap::new(), solved, objection: None };
    let Compiler { plan, build, specs, mishaps, .. } = &judge.compiler;
    let is_whole = build.built[plan.solution].is_some() && (plan.kept.is_empty() || mishaps.is_empty());
    let mut exports = None;
    if is_whole && specs.checker.exporter.is_some() {
        exports = judge.gather_exports(own, steps).await?;
    }
    if let Some(exports) = exports {
        judge.start(exports, steps);
    }
    judge.wait(exports, steps).await?;
    judge.report()
}

impl Judge<'_> {
    async fn gather_exports(
        &mut self,
        own: HashSet<String>,
        steps: &mut impl Steps,
    ) -> Result<Option<InputsId>> {
        let Compiler { specs, build, .. } = &mut self.compiler;
        let (mut libraries, mut required) =
            (Libraries::new(specs, move |name| own.contains(name)), BTreeSet::new());
        let built = Vec::from_iter(build.built.iter().flatten().copied());
        for file in &built {
            required.extend(libraries.ask_for(steps, file.export).await?);
        }
        while libraries.are_awaited() {
            for step in steps.finished().await? {
                self.objection = self.objection.take().or(libraries.finished(steps, &step).await?);
                build.other_steps.push(step);
            }
        }
        let exports = InputSet {
            files: libraries.inputs(&required),
            includes: built.iter().map(|file| file.exports).collect(),
        };
        Ok(self.objection.is_none().then(|| steps.define(exports)))
    }

    fn start(&mut self, exports: InputsId, steps: &mut impl Steps) {
        let Compiler { plan, build, specs, .. } = &self.compiler;
        for &(_, copy) in plan.kept.iter().filter(|(original, _)| build.built[*original].is_some()) {
            let (unit, terms) = (&build.units[copy], &plan.terms);
            let step = Step::new(
                StepKind::Recheck,
                &unit.path,
                specs.merge(&unit.compilation.module, terms, exports),
            );
            self.tasks.insert(steps.start(step), Task::Merge(copy));
        }
        self.solve((0..self.solved.len()).collect(), exports, steps);
    }

    fn solve(&mut self, claims: Vec<usize>, exports: InputsId, steps: &mut impl Steps) {
        let Compiler { plan, build, specs, .. } = &self.compiler;
        let statements = claims
            .iter()
            .map(|claim| &plan.statements[*claim])
            .map(|it| (it.path.clone(), it.is_in_a_section));
        let unit = &build.units[plan.solution];
        let spec = specs.solve(&unit.compilation.module, &plan.terms, statements.collect(), exports);
        self.tasks.insert(steps.start(Step::new(StepKind::Judge, &unit.path, spec)), Task::Solve(claims));
    }

    async fn wait(&mut self, exports: Option<InputsId>, steps: &mut impl Steps) -> Result<()> {
        let (mut finished, mut deadline) = (std::mem::take(&mut self.compiler.build.other_steps), None);
        loop {
            for step in finished {
                if let Some(mishap) = self.compiler.goals.remove(&step.key) {
                    self.compiler.mishaps[mishap].diagnostic.goals = goals::found(steps, &step).await?;
                } else if let Some((task, exports)) = self.tasks.remove(&step.key).zip(exports) {
                    self.finished(task, &step, exports, steps).await?;
                }
            }
            steps.report(self.compiler.build.progress, Default::default());
            finished = match (self.tasks.is_empty(), self.compiler.goals.is_empty()) {
                (false, _) => steps.finished().await?,
                (true, true) => return Ok(()),
                (true, false) => {
                    let deadline = *deadline.get_or_insert_with(|| Instant::now() + GOALS_TIME);
                    let Ok(finished) = timeout_at(deadline, steps.finished()).await else { return Ok(()) };
                    finished?
                }
            };
        }
    }

    async fn finished(
        &mut self,
        task: Task,
        step: &Finished,
        exports: InputsId,
        steps: &mut impl Steps,
    ) -> Result<()> {
        let Compiler { build, plan, problem, .. } = &mut self.compiler;
        let (outcome, log) = (&step.outcome, steps.read_text(step.outcome.log).await?);
        let after = build.built[plan.solution].map(|built| built.mark);
        build.clock.record(StepKind::Judge, &build.units[plan.solution].path, step, after.into_iter());
        match task {
            Task::Merge(copy) => {
                let what = format!("re-checking {}", build.units[copy].path);
                let objection = match answer_of::<Option<Finding>>(steps, outcome).await? {
                    Some(departure) => departure.map(|finding| self.compiler.of_a_departure(copy, finding)),
                    None => Some(Judgement::of_our_step(&what, outcome, &log)),
                };
                self.objection = self.objection.take().or(objection);
            }
            Task::Solve(mut claims) => match (answer_of::<Vec<Solved>>(steps, outcome).await?, &claims[..]) {
                (Some(answers), _) if answers.len() == claims.len() => {
                    let done = claims.len() as u32;
                    build.progress += Progress { total: 0, done, cached: if step.cached { done } else { 0 } };
                    claims
                        .into_iter()
                        .zip(answers)
                        .for_each(|(claim, solved)| self.solved[claim] = Some(Ok(solved)));
                }
                (_, [only]) => {
                    let what = format!("judging {}", problem.claims[*only].statement);
                    self.solved[*only] = Some(Err(Judgement::of_our_step(&what, outcome, &log)));
                }
                _ => {
                    let second_half = claims.split_off(claims.len() / 2);
                    self.solve(claims, exports, steps);
                    self.solve(second_half, exports, steps);
                }
            },
        }
        Ok(())
    }

    fn report(self) -> Result<Report> {
        let Self { compiler, solved, objection, .. } = self;
        let mut report =
            Report { timing: compiler.build.clock.timing(), is_screened: true, ..Report::default() };
        for ((index, claim), solved) in compiler.problem.claims.iter().enumerate().zip(solved) {
            let mut details = Details::default();
            let judgement = match (solved, &objection) {
                (Some(Ok(Solved { finding, holes, essence })), _) => {
                    details.essence = essence.map(|essence| Digest::of_json(&(claim, essence)));
                    details.definitions = holes.iter().map(|hole| compiler.filling_of(hole)).collect();
                    let own = compiler.of_a_finding(index, finding);
                    objection.clone().filter(|_| own.verdict() == Verdict::Accepted).unwrap_or(own)
                }
                (Some(Err(ours)), _) => ours,
                (None, Some(objection)) => objection.clone(),
                (None, None) => match compiler.of_a_mishap(index) {
                    None if compiler.specs.checker.exporter.is_none() => {
                        details.is_only_compiled = true;
                        Judgement::error(
                            "it compiles, but our kernel cannot check it, since the image has no exporter",
                        )
                    }
                    judgement => judgement.with_context(|| format!("{} was not judged", claim.statement))?,
                },
            };
            report.judgements.push(judgement);
            report.details.insert(claim.statement.name.clone(), details);
        }
        Ok(report)
    }
}
