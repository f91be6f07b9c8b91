//! Takes a submission's files through compiling, re-checking and judging.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use bytesize::ByteSize;
use proofhouse_model::step::{Finished, InputSet, InputsId, Step, StepKey, StepKind, Steps};
use proofhouse_model::upload::Owner;
use proofhouse_model::{Job, Judgement, Progress};

use super::batches::Backlog;
use super::blame::{self, Evidence};
use super::failures::Failures;
use super::graph::{FileIndex, Graph};
use super::statements::{Statements, Theories};
use super::timing::{Clock, Mark};
use super::{Report, read_log, read_text};
use crate::source::find_declaration;
use crate::specs::{ASSUMPTIONS, COMPILED, CONTEXT, SCREEN, Specs, module_path};
use crate::wrapper;

/// Puts judging ahead of re-checks, which take the slots that nothing else wants.
const JUDGING: Duration = Duration::from_secs(1);

enum Task {
    Compile(FileIndex),
    Recheck(Vec<FileIndex>),
    Judge { claim: usize, main: FileIndex },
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
        }
    }

    pub async fn complete(mut self, steps: &mut impl Steps) -> Result<Report> {
        for file in 0..self.files.len() {
            self.compile_if_ready(steps, file);
        }
        while !self.tasks.is_empty() {
            steps.report(self.progress);
            for step in steps.finished().await? {
                match self.tasks.remove(&step.key) {
                    Some(Task::Compile(file)) => self.compiled(steps, file, &step).await?,
                    Some(Task::Recheck(batch)) => self.rechecked(steps, batch, &step).await?,
                    Some(Task::Judge { claim, main }) => self.judge(steps, claim, main, &step).await?,
                    None => {}
                }
            }
            self.start_rechecks(steps).await?;
        }
        steps.report(self.progress);
        for (owner, failure) in self.unclear.drain(..) {
            self.failures.record(owner, failure);
        }
        let judgements =
            (0..self.job.claims.len()).map(|claim| self.conclude(claim)).collect::<Result<_>>()?;
        Ok(Report { judgements, timing: self.clock.timing() })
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

    fn compile_if_ready(&mut self, steps: &mut impl Steps, index: FileIndex) {
        if self.files[index].uncompiled_needs > 0 || !self.is_wanted(index) {
            return;
        }
        let file = &self.graph.files[index];
        let source = [(module_path(&file.module) + ".v", file.source)].into();
        let inputs = steps.define(InputSet { files: source, includes: self.needs_of(index) });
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
        self.count_done(step.cached);
        let after: Vec<_> = file.needs.iter().map(|need| self.output_of(*need).mark).collect();
        let mark = self.clock.record(StepKind::Compile, &file.path, step, after.into_iter());
        let Some(output) = step.outcome.output(COMPILED) else {
            let failure =
                blame::failed_compile(self.job, file, &step.outcome, &read_log(steps, &step.outcome).await?);
            self.fail(steps, &file.owner, failure);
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

    async fn start_rechecks(&mut self, steps: &mut impl Steps) -> Result<()> {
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
        let passed = steps.recorded_passes(&keys).await?;
        files.retain(|&file| {
            let has_passed = passed.contains(&self.output_of(file).pass_key);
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
        let inputs = steps.define(InputSet {
            files: self.specs.checker.screen.map(|screen| (SCREEN.into(), screen)).into_iter().collect(),
            includes: batch.iter().map(|file| self.output_of(*file).inputs).collect(),
        });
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

    async fn rechecked(
        &mut self,
        steps: &mut impl Steps,
        mut batch: Vec<FileIndex>,
        step: &Finished,
    ) -> Result<()> {
        let after: Vec<_> = batch.iter().map(|file| self.output_of(*file).mark).collect();
        self.clock.record(StepKind::Recheck, &self.batch_name(&batch), step, after.into_iter());
        let files: Vec<_> = batch.iter().map(|file| &self.graph.files[*file]).collect();
        let log = read_log(steps, &step.outcome).await?;
        let summary = read_text(steps, step.outcome.output(CONTEXT)).await?;
        let Some(failure) =
            blame::failed_recheck(self.job, self.graph, files[0], &step.outcome, &summary, &log)
        else {
            let keys: Vec<_> = batch.iter().map(|file| self.output_of(*file).pass_key).collect();
            steps.record_passes(&keys).await?;
            for file in batch {
                self.files[file].rechecked = true;
                self.count_done(step.cached);
            }
            return Ok(());
        };
        let screened_out = blame::screened_out(self.job, &files, &step.outcome, &log);
        if !screened_out.is_empty() {
            for (file, failure) in screened_out {
                self.fail(steps, &file.owner, failure);
            }
            self.start_recheck(steps, batch);
        } else if let [only] = files[..] {
            match failure {
                Judgement::Error(_) => self.unclear.push((&only.owner, failure)),
                _ => self.fail(steps, &only.owner, failure),
            }
        } else {
            let second_half = batch.split_off(batch.len() / 2);
            self.start_recheck(steps, batch);
            self.start_recheck(steps, second_half);
        }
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
            log: read_log(steps, outcome).await?,
            assumptions: read_text(steps, outcome.output(ASSUMPTIONS)).await?,
            summary: read_text(steps, outcome.output(CONTEXT)).await?,
            theorem: find_declaration(&steps.read(file.source).await?, &claim.theorem()),
        };
        self.judged[index] =
            Some(blame::judged(self.job, self.graph, claim, file, self.allowed_axioms, &evidence));
        Ok(())
    }
}
