//! Takes a submission's files through compiling, re-checking and judging.

mod rechecks;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use bytesize::ByteSize;
use proofhouse_model::step::{Finished, InputSet, InputsId, Step, StepKey, StepKind, Steps};
use proofhouse_model::upload::Owner;
use proofhouse_model::{Job, Judgement, Position, Progress};
use tokio::time::{Instant, timeout_at};

use super::Report;
use super::batches::Backlog;
use super::blame::{self, Evidence};
use super::failures::Failures;
use super::forecast::Forecast;
use super::graph::{FileIndex, Graph};
use super::statements::{Statements, Theories};
use super::timing::{Clock, Mark};
use crate::source::{find_declaration, proof_before};
use crate::specs::{ASSUMPTIONS, COMPILED, CONTEXT, GOALS, GOALS_TIME, Specs, module_path};
use crate::wrapper;

/// Puts judging ahead of re-checks, which take the slots that nothing else wants.
const JUDGING: Duration = Duration::from_secs(1);
/// Puts the goals at an error ahead of all else, since a verdict waits only for them.
const EXPLAINING: Duration = Duration::from_hours(24);

enum Task {
    Compile(FileIndex),
    Recheck(Vec<FileIndex>),
    Judge { claim: usize, main: FileIndex },
    Goals(FileIndex),
}

#[derive(Clone, Copy)]
struct Compiled {
    /// The `.vo` file, and every file that it loads.
    inputs: InputsId,
    pass_key: StepKey,
    duration: Duration,
    memory: ByteSize,
    mark: Mark,
}

struct FileState {
    uncompiled_needs: usize,
    compiled: Option<Compiled>,
    rechecked: bool,
}

pub struct Run<'a> {
    job: &'a Job,
    specs: &'a Specs<'a>,
    theories: &'a Theories,
    allowed_axioms: &'a BTreeSet<String>,
    statements: &'a Statements,
    graph: &'a Graph,
    failures: Failures,
    /// Re-checks that broke down. They count last, since a fault in another file may be the cause.
    unclear: Vec<(&'a Owner, Judgement)>,
    files: Vec<FileState>,
    judged: Vec<Option<Judgement>>,
    tasks: HashMap<StepKey, Task>,
    compiling: usize,
    /// Compiled files for which nobody has looked for an earlier pass yet.
    fresh: Vec<FileIndex>,
    backlog: Backlog,
    progress: Progress,
    clock: Clock,
    forecast: Forecast,
}

impl<'a> Run<'a> {
    pub fn new(
        job: &'a Job,
        specs: &'a Specs<'a>,
        theories: &'a Theories,
        allowed_axioms: &'a BTreeSet<String>,
        statements: &'a Statements,
        graph: &'a Graph,
        failures: Failures,
    ) -> Self {
        let state = |file: &super::graph::File| FileState {
            uncompiled_needs: file.needs.len(),
            compiled: None,
            rechecked: false,
        };
        Self {
            job,
            specs,
            theories,
            allowed_axioms,
            statements,
            graph,
            failures,
            unclear: Vec::new(),
            files: graph.files.iter().map(state).collect(),
            judged: vec![None; job.claims.len()],
            tasks: HashMap::new(),
            compiling: 0,
            fresh: Vec::new(),
            backlog: Backlog::default(),
            progress: Progress {
                total: (2 * graph.files.len() + job.claims.len()) as u32,
                done: 0,
                cached: 0,
            },
            clock: Clock::default(),
            forecast: Forecast::new(graph),
        }
    }

    pub async fn complete(mut self, steps: &mut impl Steps) -> Result<Report> {
        for file in 0..self.files.len() {
            self.compile_if_ready(steps, file);
        }
        let mut goals_deadline = None;
        while !self.tasks.is_empty() {
            self.report(steps);
            let finished = if self.tasks.values().all(|task| matches!(task, Task::Goals(_))) {
                let deadline = *goals_deadline.get_or_insert_with(|| Instant::now() + GOALS_TIME);
                let Ok(finished) = timeout_at(deadline, steps.finished()).await else { break };
                finished?
            } else {
                steps.finished().await?
            };
            for step in finished {
                match self.tasks.remove(&step.key) {
                    Some(Task::Compile(file)) => self.compiled(steps, file, &step).await?,
                    Some(Task::Recheck(batch)) => self.rechecked(steps, batch, &step).await?,
                    Some(Task::Judge { claim, main }) => self.judge(steps, claim, main, &step).await?,
                    Some(Task::Goals(file)) => {
                        let goals = steps.read_text(step.outcome.output(GOALS)).await?;
                        self.failures
                            .add_goals(&self.job.submitted_path(&self.graph.files[file].path), &goals);
                    }
                    None => {}
                }
            }
            self.start_rechecks(steps).await?;
        }
        self.report(steps);
        for (owner, failure) in self.unclear.drain(..) {
            self.failures.record(owner, failure);
        }
        let judgements =
            (0..self.job.claims.len()).map(|claim| self.conclude(claim)).collect::<Result<_>>()?;
        Ok(Report { judgements, timing: self.clock.timing(), ..Report::default() })
    }

    /// The judge is heard last, and only if every file that the proof could load has passed its re-check.
    fn conclude(&self, index: usize) -> Result<Judgement> {
        let claim = &self.job.claims[index];
        if let Some(failure) = self.failures.of(claim) {
            return Ok(failure.clone());
        }
        let owners = [Owner::Library, super::failures::owner_of(claim)];
        for (file, state) in self.graph.files.iter().zip(&self.files) {
            ensure!(state.rechecked || !owners.contains(&file.owner), "{} was not re-checked", file.path);
        }
        self.judged[index].clone().with_context(|| format!("{} was not judged", claim.statement))
    }

    fn report(&self, steps: &mut impl Steps) {
        let compiling = self.tasks.values().filter_map(|task| match task {
            Task::Compile(file) => Some(&self.graph.files[*file]),
            _ => None,
        });
        steps.report(self.progress, self.forecast.remaining(compiling, steps.slots()));
    }

    fn is_wanted(&self, file: FileIndex) -> bool {
        self.failures.is_open(&self.graph.files[file].owner)
    }

    fn output_of(&self, file: FileIndex) -> Compiled {
        self.files[file].compiled.expect("a file is compiled before anything that needs it starts")
    }

    fn count_done(&mut self, cached: bool) {
        self.progress.done += 1;
        self.progress.cached += u32::from(cached);
    }

    /// Records a failure, and withdraws the steps that no longer matter.
    fn fail(&mut self, steps: &mut impl Steps, owner: &Owner, judgement: Judgement) {
        self.failures.record(owner, judgement);
        let is_wanted = |file: &FileIndex| self.failures.is_open(&self.graph.files[*file].owner);
        let unwanted = self.tasks.extract_if(|_, task| match task {
            Task::Compile(file) | Task::Judge { main: file, .. } => !is_wanted(file),
            Task::Recheck(batch) => !batch.iter().any(is_wanted),
            Task::Goals(_) => false,
        });
        for (key, task) in unwanted {
            self.compiling -= usize::from(matches!(task, Task::Compile(_)));
            steps.abandon(key);
        }
    }

    /// The compiled files that `file` loads.
    fn needs_of(&self, file: FileIndex) -> BTreeSet<InputsId> {
        let file = &self.graph.files[file];
        let catalog = file.needs_catalog.then_some(self.statements.inputs);
        file.needs.iter().map(|need| self.output_of(*need).inputs).chain(catalog).collect()
    }

    fn inputs_to_compile(&self, steps: &mut impl Steps, index: FileIndex) -> InputsId {
        let file = &self.graph.files[index];
        let source = [(module_path(&file.module) + ".v", file.source)].into();
        steps.define(InputSet { files: source, includes: self.needs_of(index) })
    }

    fn compile_if_ready(&mut self, steps: &mut impl Steps, index: FileIndex) {
        if self.files[index].uncompiled_needs > 0 || !self.is_wanted(index) {
            return;
        }
        let file = &self.graph.files[index];
        let inputs = self.inputs_to_compile(steps, index);
        let key = steps.start(Step {
            spec: self.specs.compile(&file.module, &self.theories.of_owner(&file.owner), inputs),
            kind: StepKind::Compile,
            subject: file.path.clone(),
            remaining: file.remaining + JUDGING,
            expected_memory: file.expected_memory,
        });
        self.tasks.insert(key, Task::Compile(index));
        self.compiling += 1;
    }

    async fn compiled(&mut self, steps: &mut impl Steps, index: FileIndex, step: &Finished) -> Result<()> {
        let file = &self.graph.files[index];
        self.compiling -= 1;
        self.forecast.compiled(file, step);
        self.count_done(step.cached);
        let after: Vec<_> = file.needs.iter().map(|need| self.output_of(*need).mark).collect();
        let mark = self.clock.record(StepKind::Compile, &file.path, step, after.into_iter());
        let Some(output) = step.outcome.output(COMPILED) else {
            let failure = blame::failed_compile(
                self.job,
                file,
                &step.outcome,
                &steps.read_text(step.outcome.log).await?,
            );
            let fault = failure
                .diagnostics()
                .first()
                .and_then(|fault| Some(Position { line: fault.line?, column: fault.column? }));
            self.fail(steps, &file.owner, failure);
            if let Some(fault) = fault {
                self.ask_for_goals(steps, index, fault).await?;
            }
            return Ok(());
        };
        let own = [(module_path(&file.module) + ".vo", output)].into();
        let inputs = steps.define(InputSet { files: own, includes: self.needs_of(index) });
        let usage = step.outcome.usage;
        let pass_key = self.specs.pass_key(&file.module, inputs);
        let memory = ByteSize(usage.peak_memory_bytes);
        self.files[index].compiled =
            Some(Compiled { inputs, pass_key, duration: usage.duration(), memory, mark });
        self.fresh.push(index);
        for &later in &file.needed_by {
            self.files[later].uncompiled_needs -= 1;
            self.compile_if_ready(steps, later);
        }
        if file.owner != Owner::Library {
            self.judge_if_main(steps, index);
        }
        Ok(())
    }

    async fn ask_for_goals(
        &mut self,
        steps: &mut impl Steps,
        index: FileIndex,
        fault: Position,
    ) -> Result<()> {
        let file = &self.graph.files[index];
        let Some(length) = proof_before(&steps.read(file.source).await?, fault) else { return Ok(()) };
        let inputs = self.inputs_to_compile(steps, index);
        let key = steps.start(Step {
            spec: self.specs.goals(&file.module, &self.theories.of_owner(&file.owner), length, inputs),
            kind: StepKind::Goals,
            subject: file.path.clone(),
            remaining: EXPLAINING,
            expected_memory: file.expected_memory,
        });
        self.tasks.insert(key, Task::Goals(index));
        Ok(())
    }

    fn judge_if_main(&mut self, steps: &mut impl Steps, main: FileIndex) {
        let file = &self.graph.files[main];
        let Some(claim) = self.job.claims.iter().position(|claim| claim.main_file() == file.path) else {
            return;
        };
        let Compiled { inputs, memory, .. } = self.output_of(main);
        let inputs = steps
            .define(InputSet { includes: [inputs, self.statements.inputs].into(), ..InputSet::default() });
        let wrapper = wrapper::certify(&self.theories.statements(), &file.module, &self.job.claims[claim]);
        let spec = self.specs.judge(wrapper, inputs);
        let subject = self.job.claims[claim].statement.to_string();
        let key = steps.start(Step {
            spec,
            kind: StepKind::Judge,
            subject,
            remaining: JUDGING,
            expected_memory: memory,
        });
        self.tasks.insert(key, Task::Judge { claim, main });
    }

    async fn judge(
        &mut self,
        steps: &impl Steps,
        index: usize,
        main: FileIndex,
        step: &Finished,
    ) -> Result<()> {
        let (claim, file, outcome) = (&self.job.claims[index], &self.graph.files[main], &step.outcome);
        self.count_done(step.cached);
        self.clock.record(
            StepKind::Judge,
            &claim.statement.to_string(),
            step,
            [self.output_of(main).mark].into_iter(),
        );
        let evidence = Evidence {
            outcome,
            log: steps.read_text(outcome.log).await?,
            assumptions: steps.read_text(outcome.output(ASSUMPTIONS)).await?,
            summary: steps.read_text(outcome.output(CONTEXT)).await?,
            theorem: find_declaration(&steps.read(file.source).await?, &claim.theorem()),
        };
        self.judged[index] =
            Some(blame::judged(self.job, self.graph, claim, file, self.allowed_axioms, &evidence));
        Ok(())
    }
}
