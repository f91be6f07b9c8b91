//! Builds the trusted theories of a harness: a step for each file, or by the catalog's own rules.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use futures::TryStreamExt;
use proofhouse_core::step::{Ending, InputSet, Outcome, Steps};
use proofhouse_core::{Digest, Files};

use super::build::{Build, Unit};
use super::libraries::trusted_step;
use super::sources::scan_all;
use crate::dune;
use crate::folders::module_path;
use crate::kernel::CATALOG;
use crate::source::{Modules, SharedHeader, Visible};
use crate::spec::{Problem, Theory, module_in};
use crate::specs::{BUILT, Compilation, EXPORTS, Specs, WRITE_ELSEWHERE};

const RULES: &str = "dune";

#[derive(Default)]
pub struct Compiled {
    pub modules: Vec<String>,
    pub files: InputSet,
    pub exports: InputSet,
    /// Each of those.
    pub blobs: Vec<Digest>,
}

pub enum Failure {
    Step(Outcome),
    /// A file that requires itself.
    Cycle(String),
}

pub async fn build(
    problem: &Problem,
    specs: &Specs,
    steps: &mut impl Steps,
) -> Result<Result<Compiled, Failure>> {
    let (spec, theories) = (&problem.spec, &problem.spec.theories);
    let Some(project) = &spec.dune_project else {
        return file_by_file(problem, &[&theories.common, &theories.harness], specs, steps).await;
    };
    let (mut files, mut common) = (spec.sources.clone(), InputSet::default());
    if needs_no_rules(problem, steps).await? {
        files.retain(|path, _| !path.starts_with(&theories.common.folder));
        match file_by_file(problem, &[&theories.common], specs, steps).await? {
            Ok(compiled) => common = compiled.files,
            failure => return Ok(failure),
        }
    }
    files.extend(specs.exporter_file());
    let inputs = steps.define(InputSet { files, ..common });
    steps.start(trusted_step(
        specs.build_with_dune(project, &spec.namespace, theories, inputs),
        problem.harness.to_string(),
    ));
    let outcome = steps.finished().await?.swap_remove(0).outcome;
    if !matches!(outcome.ending, Ending::Succeeded { .. }) {
        return Ok(Err(Failure::Step(outcome)));
    }
    let files = Files::from_iter(outcome.tree(BUILT).map(|(path, blob)| (path.into(), blob)));
    let exports =
        Files::from_iter(outcome.tree(EXPORTS).map(|(path, blob)| (format!("{CATALOG}/{path}"), blob)));
    Ok(Ok(Compiled {
        modules: files.keys().map(|path| path.trim_end_matches(".vo").replace('/', ".")).collect(),
        blobs: exports.values().copied().collect(),
        files: InputSet { files, ..InputSet::default() },
        exports: InputSet { files: exports, ..InputSet::default() },
    }))
}

/// Whether dune would only compile the common theory's files, and the other rules do as well with it installed.
async fn needs_no_rules(problem: &Problem, steps: &impl Steps) -> Result<bool> {
    let (common, mut texts) = (&problem.spec.theories.common, HashMap::new());
    for (path, blob) in problem
        .spec
        .sources
        .iter()
        .filter(|(path, _)| path.rsplit('/').next().is_some_and(|it| it.starts_with(RULES)))
    {
        texts.insert(path.as_str(), steps.read_text(Some(*blob)).await?);
    }
    let own = texts.remove(&*format!("{}{RULES}", common.folder)).unwrap_or_default();
    let (subfolders, own): (Vec<_>, _) =
        dune::stanzas(&own).into_iter().partition(|it| *it == ["(", "include_subdirs", "qualified", ")"]);
    let ([_], Some(theory)) = (&own[..], own.first().and_then(|stanza| dune::Theory::of(stanza))) else {
        return Ok(false);
    };
    let is_nested = |path: &String| path.strip_prefix(&common.folder).is_some_and(|rest| rest.contains('/'));
    // An installed theory does not pass on the theories that it uses.
    let uses = BTreeSet::from_iter(theory.values("theories"));
    let is_content = |stanza: &Vec<&str>| {
        let lists_them =
            |other: dune::Theory| uses.is_subset(&other.values("theories").into_iter().collect());
        !stanza.iter().any(|token| *token == "env" || token.contains(&common.folder))
            && dune::Theory::of(stanza).is_none_or(lists_them)
    };
    Ok(theory.values("name") == [&common.name]
        && theory.fields().all(|field| matches!(field, "name" | "theories" | "package" | "synopsis"))
        && (!subfolders.is_empty() || !problem.spec.sources.keys().any(is_nested))
        && texts.iter().all(|(path, text)| {
            !path.starts_with(&common.folder) && dune::stanzas(text).iter().all(is_content)
        }))
}

/// A file's step names no later theory than its own, so all harnesses share those of the common one.
async fn file_by_file(
    problem: &Problem,
    theories: &[&Theory],
    specs: &Specs,
    steps: &mut impl Steps,
) -> Result<Result<Compiled, Failure>> {
    let (namespace, mut units, mut data) = (&problem.spec.namespace, Vec::new(), Files::new());
    for (count, theory) in (1..).zip(theories) {
        let files = problem
            .spec
            .sources
            .iter()
            .filter_map(|(path, blob)| Some((path, path.strip_prefix(&theory.folder)?, *blob)));
        let (sources, others): (Vec<_>, Vec<_>) = files.partition(|(path, ..)| path.ends_with(".v"));
        data.extend(
            others
                .into_iter()
                .map(|(_, within, blob)| (format!("{}/{within}", module_path(&theory.name)), blob)),
        );
        for (path, within, source) in sources {
            let visible = theories[..count].iter().map(|theory| theory.name.as_str());
            let compilation = Compilation::new(&module_in(&theory.name, within), namespace, visible)
                .with(WRITE_ELSEWHERE.into_iter().chain(["-w", "-cannot-open-path"]));
            units.push(Unit {
                path: path.clone(),
                source,
                compilation,
                data: data.clone(),
                needs: Vec::new(),
                header: SharedHeader::default(),
                is_trusted: true,
            });
        }
    }

    let scans = scan_all(steps, units.iter().map(|unit| (unit.source, true)).collect(), false);
    let scans: Vec<_> = scans.map_ok(|(_, scan)| scan.unwrap_or_default()).try_collect().await?;
    let modules = Vec::from_iter(units.iter().map(|unit| unit.compilation.module.clone()));
    let (index, prefix) = (Modules::new(modules.iter().map(String::as_str)), format!("{namespace}."));
    for (own, (unit, scan)) in units.iter_mut().zip(scans).enumerate() {
        let resolve = |require| {
            index.resolve(require, own, &[Visible { prefix: &prefix, short_names: true }]).ok().flatten()
        };
        unit.needs = BTreeSet::from_iter(scan.requires.iter().filter_map(resolve)).into_iter().collect();
    }

    let mut build = Build::start(specs, units, None, HashMap::new(), steps);
    let mut failures = Vec::new();
    while let Some(failure) = build.next_failure(steps).await? {
        failures.push(failure);
    }
    if let Some((_, outcome)) = failures.into_iter().min_by_key(|(index, _)| *index) {
        return Ok(Err(Failure::Step(outcome)));
    }
    let mut compiled = Compiled { modules, ..Compiled::default() };
    for (index, built) in build.built.iter().enumerate() {
        let Some(built) = built else {
            let (Ok(cause) | Err(cause)) = build.obstacle(index);
            return Ok(Err(Failure::Cycle(build.units[cause].path.clone())));
        };
        compiled.files.includes.insert(built.compiled);
        compiled.exports.includes.insert(built.exports);
        compiled.blobs.push(built.export);
    }
    Ok(Ok(compiled))
}
