//! Builds a harness's statements from the catalog, and audits the claimed ones.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use proofhouse_core::step::{Ending, InputSet, InputsId, Outcome, StepKey, Steps};
use proofhouse_core::{Judgement, Owner};
use proofhouse_kernel::{Finding, Name};

use super::failures::{Failures, owner_of};
use super::libraries::{Libraries, trusted_step};
use super::theories::{self, Compiled, Failure};
use crate::kernel::{ALLOWED_AXIOMS, answer_of, in_words};
use crate::spec::Problem;
use crate::specs::{EXPORTER_FAILED, Specs};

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
        specs: &Specs,
        libraries: &mut Libraries<'_>,
        steps: &mut impl Steps,
        failures: &mut Failures,
    ) -> Result<Self> {
        let (what, mut flaw) = (format!("building the statements of {}", problem.harness), None);
        let compiled = match theories::build(problem, specs, steps).await? {
            Ok(compiled) => compiled,
            Err(failure) => {
                let (failure, is_a_flaw) = match failure {
                    Failure::Cycle(path) => (
                        Judgement::error(format!("{what} failed\n{path} requires itself, through a cycle")),
                        true,
                    ),
                    Failure::Step(outcome) => {
                        let log = steps.read_text(outcome.log).await?;
                        let is_a_flaw =
                            matches!(outcome.ending, Ending::Exited { .. }) && !log.contains(EXPORTER_FAILED);
                        (Judgement::of_our_step(&what, &outcome, &log), is_a_flaw)
                    }
                };
                flaw = failure.diagnostics().first().filter(|_| is_a_flaw).map(|fault| fault.message.clone());
                failures.record(&Owner::Library, failure);
                Compiled::default()
            }
        };
        let mut required = BTreeSet::new();
        for export in compiled.blobs {
            required.extend(libraries.ask_for(steps, export).await?);
        }
        while libraries.are_awaited() {
            for step in steps.finished().await? {
                if let Some(failure) = libraries.finished(steps, &step).await? {
                    failures.record(&Owner::Library, failure);
                }
            }
        }
        Ok(Self {
            modules: compiled.modules,
            compiled: steps.define(compiled.files),
            exports: steps.define(compiled.exports),
            libraries: required,
            flaw,
        })
    }

    /// Makes sure that each claimed statement is a proposition that rests on allowed axioms alone.
    pub async fn audit(
        &mut self,
        problem: &Problem,
        specs: &Specs,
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
