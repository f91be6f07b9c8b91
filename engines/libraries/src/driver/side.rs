//! What is compiled of one version of the code, before any proof is run.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::Result;
use proofhouse_core::step::{StepKey, StepKind, Steps};
use proofhouse_core::{Digest, tail};

use super::planning::Planned;
use super::steps::{Asker, under};
use super::tree::Tree;
use crate::exchange::{Fuzzer, Fuzzers, KEPT, Outline, Plan, Task, Unit};
use crate::places::PREFIX;
use crate::spec::{Layout, Spec};

/// A unit takes about as long as a container does. Code changes more often, so each file of it has steps of its own.
const CATALOG_UNITS_AT_ONCE: usize = 32;
const CODE_UNITS_AT_ONCE: usize = 8;
/// Each such step configures the whole project.
const FUZZERS_AT_ONCE: usize = 128;

pub struct Compiled {
    pub outline: Arc<Outline>,
    /// Of a job's unit.
    pub object: Option<Digest>,
}

pub struct Side<'a> {
    pub tree: &'a Tree,
    outlining: Vec<(StepKey, Vec<Unit>)>,
    installing: Option<StepKey>,
    building: Vec<(StepKey, Vec<String>)>,
    /// An error has the compiler's words.
    units: BTreeMap<Unit, Result<Compiled, String>>,
    fuzzers: BTreeMap<String, Result<(Fuzzer, Digest), String>>,
}

impl<'a> Side<'a> {
    /// Asks for the first round of steps.
    pub fn begin(
        tree: &'a Tree,
        spec: &Spec,
        plans: &[&Plan],
        planned: &Planned,
        asker: &mut Asker<'_, impl Steps>,
    ) -> Self {
        let is_of_jobs = spec.layout == Layout::Jobs;
        let installing = is_of_jobs.then(|| {
            asker.ask(StepKind::Compile, "the libraries, for fuzzing", &Task::InstallLibraries, tree.whole)
        });
        let units =
            plans.iter().filter(|plan| !plan.is_opaque).flat_map(|plan| &plan.units).map(Unit::unlinked);
        let (code, others): (Vec<_>, Vec<_>) =
            BTreeSet::from_iter(units).into_iter().partition(|it| spec.code.contains(&it.source));
        let of_code = code
            .chunk_by(|one, next| one.source == next.source)
            .flat_map(|same| same.chunks(CODE_UNITS_AT_ONCE));
        let outline = |units: &[Unit]| {
            let wanted = |path: &str| units.iter().any(|unit| unit.source == path);
            let inputs = tree.with_sources(wanted, planned.generated_set, asker);
            let task = Task::Outline { units: units.into(), keeps_objects: is_of_jobs };
            (asker.ask(StepKind::Compile, &units[0].source, &task, inputs), units.into())
        };
        let outlining = of_code.chain(others.chunks(CATALOG_UNITS_AT_ONCE)).map(outline).collect();
        let (building, units, fuzzers) = Default::default();
        Self { tree, outlining, installing, building, units, fuzzers }
    }

    /// Asks for the second.
    pub async fn build_fuzzers(
        &mut self,
        spec: &Spec,
        folders: &[String],
        asker: &mut Asker<'_, impl Steps>,
    ) -> Result<()> {
        let Some(installing) = self.installing else { return Ok(()) };
        let outcome = asker.rounds.outcome(installing);
        if asker.answer::<()>(outcome).await?.is_none() {
            return self.lack_fuzzers(folders, installing, asker).await;
        }
        let inputs = asker.define(under(PREFIX, outcome.tree(KEPT)), [self.tree.whole]);
        for some in folders.chunks(FUZZERS_AT_ONCE) {
            let task = Task::BuildFuzzers { folders: some.into(), options: spec.options.clone() };
            self.building.push((
                asker.ask(StepKind::Compile, format!("fuzzers, from {}", some[0]), &task, inputs),
                some.into(),
            ));
        }
        Ok(())
    }

    async fn lack_fuzzers(
        &mut self,
        folders: &[String],
        failed: StepKey,
        asker: &Asker<'_, impl Steps>,
    ) -> Result<()> {
        let cause = why_failed(failed, asker).await?;
        self.fuzzers.extend(folders.iter().map(|folder| (folder.clone(), Err(cause.clone()))));
        Ok(())
    }

    /// Reads both rounds. `outlines` are those that have been read, of which another side shares most.
    pub async fn read(
        &mut self,
        outlines: &mut HashMap<Digest, Arc<Outline>>,
        asker: &Asker<'_, impl Steps>,
    ) -> Result<()> {
        for (step, units) in std::mem::take(&mut self.outlining) {
            let outcome = asker.rounds.outcome(step);
            let errors = match asker.answer::<Vec<Option<String>>>(outcome).await? {
                Some(errors) => errors,
                None => vec![Some(why_failed(step, asker).await?); units.len()],
            };
            for (number, (unit, error)) in units.into_iter().zip(errors).enumerate() {
                let kept = |extension| outcome.output(&format!("{KEPT}/{number}.{extension}"));
                let Some(blob) = kept("json") else {
                    self.units.insert(unit, Err(error.unwrap_or_default()));
                    continue;
                };
                let outline = match outlines.get(&blob) {
                    Some(known) => known.clone(),
                    None => Arc::new(serde_json::from_slice(&asker.rounds.steps.read(blob).await?)?),
                };
                outlines.insert(blob, outline.clone());
                self.units.insert(unit, Ok(Compiled { outline, object: kept("gb") }));
            }
        }
        for (step, folders) in std::mem::take(&mut self.building) {
            let outcome = asker.rounds.outcome(step);
            let Some(built) = asker.answer::<Fuzzers>(outcome).await? else {
                self.lack_fuzzers(&folders, step, asker).await?;
                continue;
            };
            for (folder, fuzzer) in built {
                let program = outcome.output(&format!("{KEPT}/{folder}")).ok_or("it was not kept");
                self.fuzzers.insert(folder, fuzzer.and_then(|fuzzer| Ok((fuzzer, program?))));
            }
        }
        Ok(())
    }

    /// In the order of the plan's units.
    pub fn compiled(&self, plan: &Plan) -> Result<Vec<&Compiled>, &str> {
        let compiled = |unit: &Unit| match self.units.get(&unit.unlinked()).filter(|_| !plan.is_opaque) {
            Some(compiled) => compiled.as_ref().map_err(String::as_str),
            None => Err("its build does more than to compile"),
        };
        let all = plan.units.iter().map(compiled).collect::<Result<Vec<_>, _>>()?;
        if all.is_empty() { Err("it has no C file") } else { Ok(all) }
    }

    /// With the program. `None` if the proof has none, and an error if that does not build.
    pub fn fuzzer(&self, folder: &str) -> Option<&Result<(Fuzzer, Digest), String>> {
        self.fuzzers.get(folder)
    }
}

async fn why_failed(step: StepKey, asker: &Asker<'_, impl Steps>) -> Result<String> {
    let log = asker.rounds.log(step).await?;
    let error = proofhouse_units::first_error(&log)
        .map(|(_, line)| line)
        .or(Some(tail(&log)).filter(|it| !it.is_empty()));
    Ok(error.unwrap_or("its step has reached a limit").into())
}
