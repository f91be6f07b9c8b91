//! Builds a harness's statements from the catalog, and audits the claimed ones.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use bytesize::ByteSize;
use futures::TryStreamExt;
use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use proofhouse_model::step::{Ending, InputSet, InputsId, Outcome, Step, StepKey, StepKind, StepSpec, Steps};
use proofhouse_model::upload::Owner;
use proofhouse_model::{Files, Job, Judgement};

use super::failures::{Failures, owner_of};
use super::sources::scan_all;
use crate::report::assumptions::{Audit, audit};
use crate::source::{Modules, Visible};
use crate::specs::{ASSUMPTIONS, BUILT, Specs, module_path};
use crate::wrapper;

/// The logical paths of one harness.
pub struct Theories {
    pub core: String,
    pub harness: String,
    proofs: String,
}

impl Theories {
    pub fn of(job: &Job) -> Self {
        let (namespace, harness) = (&job.sources.namespace, job.harness.rocq_path());
        Self {
            core: format!("{namespace}.Core"),
            harness: format!("{namespace}.{harness}"),
            proofs: format!("{namespace}.Proofs.{harness}"),
        }
    }

    pub fn statements(&self) -> String {
        format!("{}.Statements", self.harness)
    }

    pub fn is_in_catalog(&self, name: &str) -> bool {
        [&self.core, &self.harness].iter().any(|theory| name.starts_with(&format!("{theory}.")))
    }

    pub fn of_owner(&self, owner: &Owner) -> String {
        match owner {
            Owner::Library => format!("{}.lib", self.proofs),
            Owner::Statement(name) => format!("{}.{name}", self.proofs),
        }
    }

    /// The module of a submitted file.
    pub fn module(&self, path: &str) -> String {
        module_in(&self.proofs, path)
    }
}

fn module_in(theory: &str, path: &str) -> String {
    format!("{theory}.{}", path.rsplit_once('.').map_or(path, |(stem, _)| stem).replace('/', "."))
}

/// The catalog's compiled modules.
pub struct Statements {
    pub modules: Vec<String>,
    pub inputs: InputsId,
    /// What Rocq has against them. A limit or a fault of ours is not the project's problem.
    pub problem: Option<String>,
}

/// A failure here is the catalog's, so the claims that it touches are not judged.
pub async fn build(
    job: &Job,
    specs: &Specs<'_>,
    theories: &Theories,
    allowed_axioms: &BTreeSet<String>,
    steps: &mut impl Steps,
    failures: &mut Failures,
) -> Result<Statements> {
    let spec = match &job.sources.dune_project {
        Some(project) => dune_step(job, project, specs, theories, steps),
        None => plain_step(job, specs, theories, steps).await?,
    };
    let key = steps.start(step(spec, job.harness.to_string()));
    let outcome = &wait_for(steps, [key].into()).await?[&key];
    let (mut compiled, mut problem) = (Files::new(), None);
    let mut note = |outcome: &Outcome, failure: &Judgement| {
        if matches!(outcome.ending, Ending::Exited { .. } | Ending::Succeeded { .. }) {
            problem = problem.take().or(failure.diagnostics().first().map(|fault| fault.message.clone()));
        }
    };
    if let Ending::Succeeded { outputs } = &outcome.ending {
        let built = format!("{BUILT}/");
        compiled.extend(
            outputs.iter().filter_map(|(name, blob)| Some((name.strip_prefix(&built)?.into(), *blob))),
        );
    } else {
        let what = format!("building the statements of {}", job.harness);
        let failure = Judgement::of_our_step(&what, outcome, &steps.read_text(outcome.log).await?);
        note(outcome, &failure);
        failures.record(&Owner::Library, failure);
    }
    let modules = compiled.keys().map(|path| path.trim_end_matches(".vo").replace('/', ".")).collect();
    let inputs = steps.define(InputSet { files: compiled, ..InputSet::default() });

    let mut audits = Vec::new();
    for claim in job.claims.iter().filter(|claim| failures.of(claim).is_none()) {
        let spec = specs.judge(wrapper::audit_statement(&theories.statements(), claim), inputs);
        audits.push((steps.start(step(spec, claim.statement.to_string())), claim));
    }
    let outcomes = wait_for(steps, audits.iter().map(|(key, _)| *key).collect()).await?;
    for (key, claim) in audits {
        let outcome = &outcomes[&key];
        let what = format!("auditing the catalog's definition of {}", claim.statement);
        let report = steps.read_text(outcome.output(ASSUMPTIONS)).await?;
        let failure = match audit(&report, allowed_axioms) {
            Audit::Clean(_) => continue,
            Audit::Unreadable => Judgement::of_our_step(&what, outcome, &steps.read_text(outcome.log).await?),
            Audit::ForbiddenAxioms(found) | Audit::UnsafeFlags(found) => Judgement::error(format!(
                "{what} found assumptions that are not allowed: {}",
                found.join(", ")
            )),
        };
        note(outcome, &failure);
        failures.record(&owner_of(claim), failure);
    }
    Ok(Statements { modules, inputs, problem })
}

/// The catalog's folders that hold Rocq files, each with its logical path.
fn theory_folders<'a>(job: &Job, theories: &'a Theories) -> [(String, &'a str); 2] {
    [("theories/".to_owned(), &theories.core), (format!("projects/{}/", job.harness), &theories.harness)]
}

fn dune_step(
    job: &Job,
    project: &str,
    specs: &Specs<'_>,
    theories: &Theories,
    steps: &mut impl Steps,
) -> StepSpec {
    let files = job.sources.files.clone().into_iter().chain(job.binaries.clone()).collect();
    let inputs = steps.define(InputSet { files, ..InputSet::default() });
    specs.build_statements_with_dune(project, theory_folders(job, theories), inputs)
}

/// For a catalog with no build rules: every Rocq file, in the order that their `Require`s give.
async fn plain_step(
    job: &Job,
    specs: &Specs<'_>,
    theories: &Theories,
    steps: &mut impl Steps,
) -> Result<StepSpec> {
    let folders = theory_folders(job, theories);
    let (mut files, mut modules, mut blobs) = (Files::new(), Vec::new(), Vec::new());
    for (path, blob) in &job.sources.files {
        let placed = folders.iter().find_map(|(folder, theory)| Some((path.strip_prefix(folder)?, theory)));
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
    let prefix = format!("{}.", job.sources.namespace);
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
    Ok(specs.build_statements(&order, [&theories.core, &theories.harness], inputs))
}

fn step(spec: StepSpec, subject: String) -> Step {
    // Whole submissions wait for these.
    let remaining = std::time::Duration::from_hours(24 * 365);
    Step { spec, kind: StepKind::Statements, subject, remaining, expected_memory: ByteSize(0) }
}

async fn wait_for(steps: &mut impl Steps, keys: BTreeSet<StepKey>) -> Result<HashMap<StepKey, Outcome>> {
    let mut outcomes = HashMap::new();
    while outcomes.len() < keys.len() {
        outcomes.extend(steps.finished().await?.into_iter().map(|step| (step.key, step.outcome)));
    }
    Ok(outcomes)
}
