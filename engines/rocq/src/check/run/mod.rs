//! Takes a submission's files through compiling, re-checking and judging.

mod judging;
mod packing;
mod rechecks;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use bytesize::ByteSize;
use proofhouse_core::step::{Company, Finished, InputSet, InputsId, Outcome, Step, StepKey, StepKind, Steps};
use proofhouse_core::{Details, Digest, Judgement, Owner, Progress, Report};
use tokio::time::{Instant, timeout_at};

use super::batches::Backlog;
use super::blame::{self, Blame};
use super::compile_errors::CompileError;
use super::failures::Failures;
use super::forecast::Forecast;
use super::goals;
use super::graph::{FileIndex, Graph};
use super::libraries::Libraries;
use super::statements::Statements;
use super::timing::{Clock, Mark};
use crate::folders::{export_path, module_path};
use crate::kernel::SUBMITTED;
use crate::source::proof_before;
use crate::spec::Problem;
use crate::specs::{COMPILED, Compilation, EXPORT, GOALS_TIME, Specs, Start};

/// Puts judging ahead of re-checks, which take the slots that nothing else wants.
const JUDGING: Duration = Duration::from_secs(1);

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
    /// The same as exports, less the image's libraries. Our kernel reads nothing else of a submission.
    exports: InputsId,
    loads_catalog: bool,
    pass_key: StepKey,
    duration: Duration,
    memory: ByteSize,
    mark: Mark,
}

struct FileState {
    uncompiled_needs: usize,
    compiled: Option<Compiled>,
    /// Those of the image's [`Libraries`] that it requires, or that a file which it loads does.
    libraries: BTreeSet<String>,
    rechecked: bool,
}

pub struct Run<'a> {
    problem: &'a Problem,
    specs: &'a Specs,
    statements: &'a Statements,
    graph: &'a Graph,
    libraries: Libraries<'a>,
    failures: Failures,
    /// Steps of ours that came to no decision. They count last, since a fault in another file may be the cause.
    unclear: Vec<(&'a Owner, Judgement)>,
    files: Vec<FileState>,
    judged: Vec<Option<Judgement>>,
    essences: Vec<Option<Digest>>,
    tasks: HashMap<StepKey, Task>,
    compiling: usize,
    /// Compiled files for which nobody has looked for an earlier pass yet.
    fresh: Vec<FileIndex>,
    /// Compiled files that may hold a claim's theorem, and are not being judged yet.
    to_judge: Vec<FileIndex>,
    backlog: Backlog,
    progress: Progress,
    clock: Clock,
    forecast: Forecast,
}

impl<'a> Run<'a> {
    pub fn new(
        problem: &'a Problem,
        specs: &'a Specs,
        statements: &'a Statements,
        graph: &'a Graph,
        libraries: Libraries<'a>,
        failures: Failures,
    ) -> Self {
        let state = |file: &super::graph::File| FileState {
            uncompiled_needs: file.needs.len(),
            compiled: None,
            libraries: BTreeSet::new(),
            rechecked: false,
        };
        Self {
            problem,
            specs,
            statements,
            graph,
            libraries,
            failures,
            unclear: Vec::new(),
            files: graph.files.iter().map(state).collect(),
            judged: vec![None; problem.claims.len()],
            essences: vec![None; problem.claims.len()],
            tasks: HashMap::new(),
            compiling: 0,
            fresh: Vec::new(),
            to_judge: Vec::new(),
            backlog: Backlog::default(),
            progress: Progress {
                total: (2 * graph.files.len() + problem.claims.len()) as u32,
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
        while !self.tasks.is_empty() || self.awaits_libraries() {
            self.report(steps);
            let finished = if !self.awaits_libraries()
                && self.tasks.values().all(|task| matches!(task, Task::Goals(_)))
            {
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
                    Some(Task::Goals(file)) => self.found_goals(steps, file, &step).await?,
                    None => {
                        let failure = self.libraries.finished(steps, &step).await?;
                        self.unclear.extend(failure.map(|failure| (&Owner::Library, failure)));
                    }
                }
            }
            if !self.libraries.are_awaited() {
                self.start_judging(steps);
                self.start_rechecks(steps).await?;
            }
        }
        self.report(steps);
        for (owner, failure) in self.unclear.drain(..) {
            self.failures.record(owner, failure);
        }
        if self.specs.checker.exporter.is_none() {
            return Ok(self.conclude_without_the_kernel());
        }
        let judgements =
            (0..self.problem.claims.len()).map(|claim| self.conclude(claim)).collect::<Result<_>>()?;
        let mut report = Report { judgements, timing: self.clock.timing(), ..Report::default() };
        if self.problem.policy.packs {
            self.pack(steps, &mut report).await?;
        }
        for (claim, essence) in self.problem.claims.iter().zip(self.essences) {
            report.details.entry(claim.statement.name.clone()).or_default().essence = essence;
        }
        Ok(report)
    }

    /// The judge is heard last, and only if every file that the proof could load has passed its re-check.
    fn conclude(&self, index: usize) -> Result<Judgement> {
        let claim = &self.problem.claims[index];
        if let Some(failure) = self.failures.of(claim) {
            return Ok(failure.clone());
        }
        let owners = [Owner::Library, super::failures::owner_of(claim)];
        for (file, state) in self.graph.files.iter().zip(&self.files) {
            ensure!(state.rechecked || !owners.contains(&file.owner), "{} was not re-checked", file.path);
        }
        self.judged[index].clone().with_context(|| format!("{} was not judged", claim.statement))
    }

    fn conclude_without_the_kernel(&self) -> Report {
        let mut report = Report { timing: self.clock.timing(), ..Report::default() };
        for claim in &self.problem.claims {
            let failure = self.failures.of(claim).cloned();
            let details = Details { is_only_compiled: failure.is_none(), ..Details::default() };
            report.details.insert(claim.statement.name.clone(), details);
            report.judgements.push(failure.unwrap_or_else(|| {
                Judgement::error(
                    "it compiles, but our kernel cannot check it, since the image has no exporter",
                )
            }));
        }
        report
    }

    fn awaits_libraries(&self) -> bool {
        self.libraries.are_awaited() && self.failures.is_open(&Owner::Library)
    }

    fn blame<'s, S>(&self, steps: &'s S) -> Blame<'s, S>
    where
        'a: 's,
    {
        Blame { problem: self.problem, graph: self.graph, steps }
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
        let catalog = file.needs_catalog.then_some(self.statements.compiled);
        file.needs.iter().map(|need| self.output_of(*need).inputs).chain(catalog).collect()
    }

    fn compilation(&self, index: FileIndex) -> Compilation {
        let (file, spec) = (&self.graph.files[index], &self.problem.spec);
        Compilation::new(&file.module, &spec.namespace, [&*spec.theories.of_owner(&file.owner)])
    }

    fn inputs_to_compile(&self, steps: &mut impl Steps, index: FileIndex) -> InputsId {
        let file = &self.graph.files[index];
        let mut files = self.specs.exporter_file();
        files.insert(module_path(&file.module) + ".v", file.source);
        steps.define(InputSet { files, includes: self.needs_of(index) })
    }

    fn compile_if_ready(&mut self, steps: &mut impl Steps, index: FileIndex) {
        if self.files[index].uncompiled_needs > 0 || !self.is_wanted(index) {
            return;
        }
        let file = &self.graph.files[index];
        let inputs = self.inputs_to_compile(steps, index);
        // The file's own theory is left out, so that proofs of all statements can have one warm process.
        let options = &Compilation::new(&file.module, &self.problem.spec.namespace, []).options;
        let needs = file.header.needs.iter().map(|()| self.statements.compiled).collect();
        let start =
            Start { company: Company::SubmittedCode, options, sentences: &file.header.sentences, needs };
        let spec = self.specs.compile_warm(&self.compilation(index), inputs, start, |set| steps.define(set));
        let key = steps.start(Step {
            spec,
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
        let Some((output, export)) = step.outcome.output(COMPILED).zip(step.outcome.output(EXPORT)) else {
            return self.failed_to_compile(steps, index, &step.outcome).await;
        };
        let own = [(module_path(&file.module) + ".vo", output)].into();
        let inputs = steps.define(InputSet { files: own, includes: self.needs_of(index) });
        let needs = Vec::from_iter(file.needs.iter().map(|need| self.output_of(*need)));
        let catalog = file.needs_catalog.then_some(self.statements.exports);
        let exports = steps.define(InputSet {
            files: [(export_path(SUBMITTED, &file.module), export)].into(),
            includes: needs.iter().map(|need| need.exports).chain(catalog).collect(),
        });
        self.files[index].compiled = Some(Compiled {
            inputs,
            exports,
            loads_catalog: file.needs_catalog || needs.iter().any(|need| need.loads_catalog),
            pass_key: self.specs.pass_key(&file.module, exports),
            duration: step.outcome.usage.duration(),
            memory: ByteSize(step.outcome.usage.peak_memory_bytes),
            mark,
        });
        for &later in &file.needed_by {
            self.files[later].uncompiled_needs -= 1;
            self.compile_if_ready(steps, later);
        }
        if self.specs.checker.exporter.is_none() {
            return Ok(());
        }
        let mut libraries = self.libraries.ask_for(steps, export).await?;
        libraries.extend(file.needs.iter().flat_map(|need| &self.files[*need].libraries).cloned());
        self.files[index].libraries = libraries;
        self.fresh.push(index);
        self.to_judge.extend((file.owner != Owner::Library).then_some(index));
        Ok(())
    }

    async fn failed_to_compile(
        &mut self,
        steps: &mut impl Steps,
        index: FileIndex,
        outcome: &Outcome,
    ) -> Result<()> {
        let file = &self.graph.files[index];
        let (source, log) = (steps.read(file.source).await?, steps.read_text(outcome.log).await?);
        let (path, limits) = (self.problem.submitted_path(&file.path), self.problem.policy.limits);
        let (failure, stop, printed) =
            match CompileError::of((&self.compilation(index), &path), (outcome, &log), self.specs, limits) {
                Ok(error) => {
                    let (failure, stop) = blame::failed_compile(&path, &source, &error);
                    (failure, stop, error.goals)
                }
                Err(ours) => (ours, None, None),
            };
        self.fail(steps, &file.owner, failure);
        match (stop.and_then(|stop| proof_before(&source, stop)), printed) {
            (Some(length), None) => self.ask_for_goals(steps, index, length),
            (Some(_), Some(printed)) => {
                goals::tidied(&printed).iter().for_each(|it| self.failures.add_goals(&path, it))
            }
            (None, _) => {}
        }
        Ok(())
    }

    /// All that our kernel may load for `files`.
    fn exports_for(&self, files: &[FileIndex]) -> InputSet {
        let libraries = files.iter().flat_map(|file| &self.files[*file].libraries);
        InputSet {
            files: self.libraries.inputs(libraries.chain(&self.statements.libraries)),
            includes: files.iter().map(|file| self.output_of(*file).exports).collect(),
        }
    }

    /// Those after the first `length` bytes of the file.
    fn ask_for_goals(&mut self, steps: &mut impl Steps, index: FileIndex, length: usize) {
        let file = &self.graph.files[index];
        let inputs = self.inputs_to_compile(steps, index);
        let step = goals::step(self.specs.goals(&self.compilation(index), length, inputs), &file.path);
        let key = steps.start(Step { expected_memory: file.expected_memory, ..step });
        self.tasks.insert(key, Task::Goals(index));
    }

    async fn found_goals(&mut self, steps: &impl Steps, file: FileIndex, step: &Finished) -> Result<()> {
        let Some(goals) = goals::found(steps, step).await? else { return Ok(()) };
        let path = self.problem.submitted_path(&self.graph.files[file].path);
        self.failures.add_goals(&path, &goals);
        Ok(())
    }
}
