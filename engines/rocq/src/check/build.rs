//! Compiles and exports files that require each other, a step for each.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use proofhouse_core::step::{
    Company, Finished, InputSet, InputsId, Outcome, Step, StepKey, StepKind, Steps, Usage,
};
use proofhouse_core::{Digest, Files, Progress};

use super::libraries::trusted_step;
use super::timing::{Clock, Mark};
use crate::folders::{export_path, module_path};
use crate::kernel::{CATALOG, SUBMITTED};
use crate::source::SharedHeader;
use crate::specs::{COMPILED, Compilation, EXPORT, Specs, Start};

/// What a file is taken to cost, where only the order matters.
const A_FILE: Duration = Duration::from_secs(1);

pub struct Unit {
    pub path: String,
    pub source: Digest,
    pub compilation: Compilation,
    /// Further inputs.
    pub data: Files,
    /// Indices of other units.
    pub needs: Vec<usize>,
    pub header: SharedHeader<usize>,
    /// Whether it is on the challenge's side, as are all that it needs.
    pub is_trusted: bool,
}

#[derive(Clone, Copy)]
pub struct Built {
    /// The `.vo` file, and every file that it loads.
    pub compiled: InputsId,
    /// The same as exports, less the image's libraries.
    pub exports: InputsId,
    pub export: Digest,
    pub mark: Mark,
}

pub struct Build<'a> {
    specs: &'a Specs,
    pub units: Vec<Unit>,
    pub built: Vec<Option<Built>>,
    unbuilt_needs: Vec<usize>,
    needed_by: Vec<Vec<usize>>,
    past: HashMap<String, Usage>,
    /// As in a [`Solution`](crate::Solution).
    author: Option<Digest>,
    /// What the trusted files are compiled from. A submitted file that is the same as one has the same step.
    trusted: HashSet<(InputsId, Compilation)>,
    running: HashMap<StepKey, Vec<usize>>,
    failures: VecDeque<(usize, Outcome)>,
    /// The ends of steps that others have started.
    pub other_steps: Vec<Finished>,
    /// These two are of the submitted files alone.
    pub progress: Progress,
    pub clock: Clock,
}

impl<'a> Build<'a> {
    pub fn start(
        specs: &'a Specs,
        units: Vec<Unit>,
        author: Option<Digest>,
        past: HashMap<String, Usage>,
        steps: &mut impl Steps,
    ) -> Self {
        let mut needed_by = vec![Vec::new(); units.len()];
        for (index, unit) in units.iter().enumerate() {
            unit.needs.iter().for_each(|need| needed_by[*need].push(index));
        }
        let mut build = Self {
            specs,
            built: vec![None; units.len()],
            unbuilt_needs: units.iter().map(|unit| unit.needs.len()).collect(),
            progress: Progress {
                total: units.iter().filter(|unit| !unit.is_trusted).count() as u32,
                ..Progress::default()
            },
            units,
            needed_by,
            past,
            author,
            trusted: HashSet::new(),
            running: HashMap::new(),
            failures: VecDeque::new(),
            other_steps: Vec::new(),
            clock: Clock::default(),
        };
        (0..build.units.len()).for_each(|index| build.compile_if_ready(index, steps));
        build
    }

    /// Goes on until a file fails, or until nothing more can be built. What needs a failed file waits for it to be compiled again.
    pub async fn next_failure(&mut self, steps: &mut impl Steps) -> Result<Option<(usize, Outcome)>> {
        while self.failures.is_empty() && !self.running.is_empty() {
            steps.report(self.progress, A_FILE * (1 + self.progress.total - self.progress.done));
            for step in steps.finished().await? {
                match self.running.remove(&step.key) {
                    Some(units) => units.into_iter().for_each(|index| self.finished(index, &step, steps)),
                    None => self.other_steps.push(step),
                }
            }
        }
        Ok(self.failures.pop_front())
    }

    pub fn compile_if_ready(&mut self, index: usize, steps: &mut impl Steps) {
        if self.unbuilt_needs[index] > 0 {
            return;
        }
        let (unit, inputs) = (&self.units[index], self.inputs_of(index, steps));
        let (given, subject) = ((inputs, unit.compilation.clone()), unit.path.clone());
        self.trusted.extend(unit.is_trusted.then(|| given.clone()));
        let company = match self.author {
            _ if !self.trusted.contains(&given) => Company::SubmittedCode,
            Some(author) => Company::ChallengesOf(author),
            None => Company::CatalogCode,
        };
        let spec = if company == Company::CatalogCode {
            self.specs.compile_trusted(&unit.compilation, inputs)
        } else {
            let needs =
                unit.header.needs.iter().filter_map(|need| Some(self.built[*need]?.compiled)).collect();
            let start = Start {
                company,
                options: &unit.compilation.options,
                sentences: &unit.header.sentences,
                needs,
            };
            self.specs.compile_warm(&unit.compilation, inputs, start, |set| steps.define(set))
        };
        let key = spec.key();
        if !self.running.contains_key(&key) {
            let expected_memory =
                ByteSize(self.past.get(&subject).map_or(0, |usage| usage.peak_memory_bytes));
            let remaining = A_FILE * (1 + self.needed_by[index].len() as u32);
            steps.start(match self.kind_of(unit) {
                StepKind::Statements => trusted_step(spec, subject),
                kind => Step { spec, kind, subject, remaining, expected_memory },
            });
        }
        self.running.entry(key).or_default().push(index);
    }

    pub fn kind_of(&self, unit: &Unit) -> StepKind {
        match (unit.is_trusted, self.author) {
            (true, None) => StepKind::Statements,
            (true, Some(_)) => StepKind::Challenge,
            (false, _) => StepKind::Compile,
        }
    }

    /// Of a file whose needs are built.
    pub fn inputs_of(&self, index: usize, steps: &mut impl Steps) -> InputsId {
        let unit = &self.units[index];
        let mut files = self.specs.exporter_file();
        files.extend(unit.data.clone().into_iter().chain([(unit.compilation.input(), unit.source)]));
        steps.define(InputSet { files, includes: self.needs_of(index).map(|need| need.compiled).collect() })
    }

    fn needs_of(&self, index: usize) -> impl Iterator<Item = Built> {
        self.units[index].needs.iter().filter_map(|need| self.built[*need])
    }

    fn finished(&mut self, index: usize, step: &Finished, steps: &mut impl Steps) {
        let (unit, needs) = (&self.units[index], Vec::from_iter(self.needs_of(index)));
        let after = needs.iter().map(|need| need.mark);
        let mark = if unit.is_trusted {
            Mark::default()
        } else {
            self.clock.record(StepKind::Compile, &unit.path, step, after)
        };
        let Some((compiled, export)) = step.outcome.output(COMPILED).zip(step.outcome.output(EXPORT)) else {
            return self.failures.push_back((index, step.outcome.clone()));
        };
        if !unit.is_trusted {
            self.progress += Progress { total: 0, done: 1, cached: step.cached.into() };
        }
        let (module, folder) = (&unit.compilation.module, if unit.is_trusted { CATALOG } else { SUBMITTED });
        let mut with_its_needs = |path, blob, of: fn(&Built) -> InputsId| {
            steps.define(InputSet { files: [(path, blob)].into(), includes: needs.iter().map(of).collect() })
        };
        self.built[index] = Some(Built {
            compiled: with_its_needs(module_path(module) + ".vo", compiled, |need| need.compiled),
            exports: with_its_needs(export_path(folder, module), export, |need| need.exports),
            export,
            mark,
        });
        for later in std::mem::take(&mut self.needed_by[index]) {
            self.unbuilt_needs[later] -= 1;
            self.compile_if_ready(later, steps);
        }
    }

    /// The file that keeps one from being built: itself, if it has failed. The error is a file that requires itself.
    pub fn obstacle(&self, mut index: usize) -> Result<usize, usize> {
        for _ in 0..self.units.len() {
            match self.units[index].needs.iter().find(|need| self.built[**need].is_none()) {
                Some(need) => index = *need,
                None => return Ok(index),
            }
        }
        Err(index)
    }
}
