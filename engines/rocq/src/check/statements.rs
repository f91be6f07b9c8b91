//! Builds a harness's statements from the catalog, and audits the claimed ones.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use futures::TryStreamExt;
use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use proofhouse_core::step::{Ending, InputSet, InputsId, Outcome, StepKey, StepSpec, Steps};
use proofhouse_core::{Files, Judgement, Owner};
use proofhouse_kernel::{Finding, Name};

use super::failures::{Failures, owner_of};
use super::libraries::{Libraries, trusted_step};
use super::sources::scan_all;
use crate::folders::module_path;
use crate::kernel::{ALLOWED_AXIOMS, CATALOG, answer_of, in_words};
use crate::source::{Modules, Visible};
use crate::spec::{Problem, module_in};
use crate::specs::{BUILT, EXPORTER_FAILED, EXPORTS, Specs};

/// The catalog's compiled modules.
pub struct Statements {
    pub modules: Vec<String>,
    pub compiled: InputsId,
    pub exports: InputsId,
    /// Those of the image's [`Libraries`] that they require.
    pub libraries: BTreeSet<String>,
    /// What Rocq or our kernel has against them. A limit or a fault of ours is not the project's problem.
    pub flaw: Option<String>,
}

impl Statements {
    /// A failure here is the catalog's or ours, so the claims that it touches are not judged.
    pub async fn build(
        problem: &Problem,
        specs: &Specs<'_>,
        libraries: &mut Libraries<'_>,
        steps: &mut impl Steps,
        failures: &mut Failures,
    ) -> Result<Self> {
        let spec = match &problem.spec.dune_project {
            Some(project) => dune_step(problem, project, specs, steps),
            None => plain_step(problem, specs, steps).await?,
        };
        let key = steps.start(trusted_step(spec, problem.harness.to_string()));
        let outcome = &wait_for(steps, [key].into()).await?[&key];
        let mut flaw = None;
        if !matches!(outcome.ending, Ending::Succeeded { .. }) {
            let what = format!("building the statements of {}", problem.harness);
            let log = steps.read_text(outcome.log).await?;
            let failure = Judgement::of_our_step(&what, outcome, &log);
            if matches!(outcome.ending, Ending::Exited { .. }) && !log.contains(EXPORTER_FAILED) {
                flaw = failure.diagnostics().first().map(|fault| fault.message.clone());
            }
            failures.record(&Owner::Library, failure);
        }
        let mut required = BTreeSet::new();
        for (_, export) in outcome.tree(EXPORTS) {
            required.extend(libraries.ask_for(steps, export).await?);
        }
        while libraries.are_awaited() {
            for step in steps.finished().await? {
                if let Some(failure) = libraries.finished(steps, &step).await? {
                    failures.record(&Owner::Library, failure);
                }
            }
        }
        let compiled = Files::from_iter(outcome.tree(BUILT).map(|(path, blob)| (path.into(), blob)));
        let exports = outcome.tree(EXPORTS).map(|(path, blob)| (format!("{CATALOG}/{path}"), blob)).collect();
        Ok(Self {
            modules: compiled.keys().map(|path| path.trim_end_matches(".vo").replace('/', ".")).collect(),
            compiled: steps.define(InputSet { files: compiled, ..InputSet::default() }),
            exports: steps.define(InputSet { files: exports, ..InputSet::default() }),
            libraries: required,
            flaw,
        })
    }

    /// Makes sure that each claimed statement is a proposition that rests on allowed axioms alone.
    pub async fn audit(
        &mut self,
        problem: &Problem,
        specs: &Specs<'_>,
        libraries: &Libraries<'_>,
        steps: &mut impl Steps,
        failures: &mut Failures,
    ) -> Result<()> {
        let mut files = libraries.inputs(&self.libraries);
        files.insert(ALLOWED_AXIOMS.into(), problem.spec.allowed_axioms);
        let inputs = steps.define(InputSet { files, includes: [self.exports].into() });
        let mut audits = Vec::new();
        for claim in problem.claims.iter().filter(|claim| failures.of(claim).is_none()) {
            let spec = specs.audit(&problem.spec.theories.statements(), claim, inputs);
            audits.push((steps.start(trusted_step(spec, claim.statement.to_string())), claim));
        }
        let outcomes = wait_for(steps, audits.iter().map(|(key, _)| *key).collect()).await?;
        for (key, claim) in audits {
            let outcome = &outcomes[&key];
            let what = format!("auditing the catalog's definition of {}", claim.statement);
            let Some(finding) = answer_of(steps, outcome).await? else {
                let log = steps.read_text(outcome.log).await?;
                failures.record(&owner_of(claim), Judgement::of_our_step(&what, outcome, &log));
                continue;
            };
            let name = format!("{}.{}", problem.spec.theories.statements(), claim.statement.name);
            let Some(flaw) = flaw_of_statement(&name, &finding) else { continue };
            let message = format!("{what} found {flaw}");
            if !matches!(finding, Finding::Refused(refusal) if refusal.fault.is_undecided()) {
                self.flaw.get_or_insert(message.clone());
            }
            failures.record(&owner_of(claim), Judgement::error(message));
        }
        Ok(())
    }
}

fn dune_step(problem: &Problem, project: &str, specs: &Specs<'_>, steps: &mut impl Steps) -> StepSpec {
    let files = problem.spec.sources.clone().into_iter().chain(specs.exporter_file()).collect();
    let inputs = steps.define(InputSet { files, ..InputSet::default() });
    specs.build_statements_with_dune(project, &problem.spec.theories, inputs)
}

/// For a catalog with no build rules: every Rocq file, in the order that their `Require`s give.
async fn plain_step(problem: &Problem, specs: &Specs<'_>, steps: &mut impl Steps) -> Result<StepSpec> {
    let theories = &problem.spec.theories;
    let folders = [&theories.common, &theories.harness];
    let (mut files, mut modules, mut blobs) = (specs.exporter_file(), Vec::new(), Vec::new());
    for (path, blob) in &problem.spec.sources {
        let placed =
            folders.iter().find_map(|theory| Some((path.strip_prefix(&theory.folder)?, &theory.name)));
        let Some((path, theory)) = placed else { continue };
        files.insert(format!("{}/{path}", module_path(theory)), *blob);
        if path.ends_with(".v") {
            modules.push(module_in(theory, path));
            blobs.push((*blob, true));
        }
    }
    let scans: Vec<_> =
        scan_all(steps, blobs, false).map_ok(|(_, scan)| scan.unwrap_or_default()).try_collect().await?;
    let index = Modules::new(modules.iter().map(String::as_str));
    let prefix = format!("{}.", problem.spec.namespace);
    let mut graph = DiGraphMap::<usize, ()>::new();
    for (module, scan) in scans.iter().enumerate() {
        graph.add_node(module);
        for require in &scan.requires {
            if let Ok(Some(required)) =
                index.resolve(require, module, &[Visible { prefix: &prefix, short_names: true }])
            {
                graph.add_edge(required, module, ());
            }
        }
    }
    // On a cycle, any order makes Rocq name the file that it cannot load.
    let order = toposort(&graph, None).unwrap_or_else(|_| graph.nodes().collect());
    let order: Vec<_> = order.into_iter().map(|module| modules[module].as_str()).collect();
    let inputs = steps.define(InputSet { files, ..InputSet::default() });
    Ok(specs.build_statements(&order, theories, inputs))
}

async fn wait_for(steps: &mut impl Steps, keys: BTreeSet<StepKey>) -> Result<HashMap<StepKey, Outcome>> {
    let mut outcomes = HashMap::new();
    while outcomes.len() < keys.len() {
        outcomes.extend(steps.finished().await?.into_iter().map(|step| (step.key, step.outcome)));
    }
    Ok(outcomes)
}

/// What an audit has against the statement called `name`, if anything.
fn flaw_of_statement(name: &str, finding: &Finding) -> Option<String> {
    Some(match finding {
        Finding::Holds { .. } => return None,
        Finding::ForbiddenAxioms(axioms) => {
            let axioms = Vec::from_iter(axioms.iter().map(Name::to_string));
            format!("assumptions that are not allowed: {}", axioms.join(", "))
        }
        Finding::Refused(refusal) => format!("that {}", in_words(refusal)),
        Finding::BadStatement { why } | Finding::WrongStatement { why } => {
            format!("that {name} is no statement: {why}")
        }
    })
}
