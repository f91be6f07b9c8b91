//! What there is to check of a commit: its proofs as they would be after the merge, against the
//! statements of the base branch.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use proofhouse_core::catalog::{Expectation, Harness, Kind, Layout, Statement, Status, settled_by};
use proofhouse_core::counterexample::EXPECTATION;
use proofhouse_core::engine::EngineName;
use proofhouse_core::pull_request::{BaseProof, Check, HarnessPlan, Plan, PlannedProofs};
use proofhouse_core::upload::is_litter;
use proofhouse_core::{
    Claim, ClaimKind, CommitId, Diagnostic, Digest, HarnessId, Job, StatementId, StatementName, SubmissionId,
    Verdict, parse_yaml,
};

use super::{Checks, sorting};
use crate::catalog::{BrokenCommit, TooLarge};
use crate::intake::{IntakeError, Proposed};

const MAX_HARNESSES: usize = 200;
/// Of faults in paths. One wrong folder can hold thousands.
const MAX_FAULTS: usize = 100;

pub struct Draft {
    pub plan: Plan,
    /// Of the submissions in the plan that do not exist yet.
    pub jobs: Vec<(SubmissionId, Job)>,
    pub ground: Digest,
}

struct Planner<'a> {
    checks: &'a Checks<'a>,
    reusable: Option<&'a Check>,
    /// The merged tree.
    tree: &'a str,
    layout: Layout,
    draft: &'a mut Draft,
}

impl Checks<'_> {
    /// Keeps the submissions of `reusable` whose inputs are still the same.
    pub(super) async fn plan(&self, head: &CommitId, reusable: Option<&Check>) -> Result<Draft> {
        let broken = match self.service.sync().await {
            Err(error) => Some(error.downcast::<BrokenCommit>()?),
            Ok(()) => None,
        };
        let mut draft = Draft { plan: Plan::default(), jobs: Vec::new(), ground: self.ground().await? };
        match self.fill_in(&mut draft, head, reusable, broken).await {
            Err(error) if error.is::<TooLarge>() => {
                draft
                    .plan
                    .faults
                    .push(Diagnostic::new(format!("the change cannot be checked, since {TooLarge}")));
            }
            other => other?,
        }
        let mut seen = BTreeSet::new();
        draft.plan.faults.retain(|fault| seen.insert(fault.to_string()));
        draft.plan.faults.truncate(MAX_FAULTS);
        Ok(draft)
    }

    async fn fill_in(
        &self,
        draft: &mut Draft,
        head: &CommitId,
        reusable: Option<&Check>,
        broken: Option<BrokenCommit>,
    ) -> Result<()> {
        let state = self.service.database.catalog_state().await?.context("the catalog is not loaded")?;
        let served = state.commit.context("the catalog has no commit")?;
        let base = broken.as_ref().map_or(&served, |broken| &broken.commit);
        let Some(merge) = self.remote()?.merge(base, head).await? else {
            draft
                .plan
                .faults
                .push(Diagnostic::new("the change has no history in common with the base branch"));
            return Ok(());
        };
        let sorted = sorting::sort(self.remote()?, &merge, state.layout).await?;
        let plan = &mut draft.plan;
        plan.held.extend(sorted.held.into_iter().map(Into::into));
        let touched = sorted.proofs.len().max(sorted.counterexamples.len());
        if !sorted.conflicts.is_empty() {
            let conflict =
                |path| Diagnostic::new("this conflicts with the base branch; merge or rebase").at(path, None);
            plan.faults.extend(sorted.conflicts.into_iter().map(conflict));
        } else if touched > MAX_HARNESSES {
            plan.faults.push(Diagnostic::new(format!(
                "one pull request can change the proofs of {MAX_HARNESSES} harnesses at most"
            )));
        } else if let Some(broken) = broken.filter(|_| touched > 0) {
            plan.obstacle = Some(format!("the base branch is broken: {broken}"));
        } else {
            let mut planner =
                Planner { checks: self, reusable, tree: &merge.effect.to, layout: sorted.layout, draft };
            for (id, written) in &sorted.counterexamples {
                planner.counterexamples(id, written).await?;
            }
            for (id, written) in &sorted.proofs {
                planner.proofs(id, written).await?;
            }
        }
        Ok(())
    }
}

/// The names of the folders that `paths` are in, each with one of its paths.
fn folders<'a>(paths: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    let mut seen = BTreeSet::new();
    let kept = paths.iter().filter(|path| !path.split('/').any(is_litter));
    kept.filter_map(|path| Some((path.split_once('/')?.0, *path)))
        .filter(|(name, _)| seen.insert(*name))
        .collect()
}

impl Planner<'_> {
    fn fault(&mut self, path: String, message: impl AsRef<str>) {
        self.draft.plan.faults.push(Diagnostic::new(message).at(path, None));
    }

    /// Files may be removed from the folder of a harness that is gone, but not written to it.
    async fn harness(&mut self, id: &HarnessId, folder: &str, written: &[&str]) -> Result<Option<Harness>> {
        let database = &self.checks.service.database;
        let harness = database.harness(id).await?;
        if harness.is_none() {
            let problems = database.catalog_state().await?.map(|state| state.problems).unwrap_or_default();
            let own = [
                format!("projects/{id}/"),
                format!("{}/", self.layout.counterexamples(id)),
                format!("{}/", self.layout.proofs(id)),
            ];
            match problems
                .iter()
                .find(|problem| own.iter().any(|folder| format!("{}/", problem.path).starts_with(folder)))
            {
                Some(problem) => {
                    self.draft.plan.obstacle = Some(format!("{id} is broken on the base branch: {problem}"))
                }
                None if written.is_empty() => {}
                None => self.fault(
                    format!("{folder}/{}", written[0]),
                    format!("the base branch has no harness {id}"),
                ),
            }
        }
        Ok(harness)
    }

    /// Those of the folders that `written` is in that are statements'. Any other but `shared` is a fault.
    fn statements(
        &mut self,
        harness: &Harness,
        folder: &str,
        written: &[&str],
        shared: &[&str],
    ) -> Vec<StatementId> {
        let mut known = Vec::new();
        for (name, path) in folders(written).into_iter().filter(|(name, _)| !shared.contains(name)) {
            match harness.statements.iter().find(|statement| statement.id.name.as_str() == name) {
                Some(statement) if statement.status.takes_proofs() => known.push(statement.id.clone()),
                Some(Statement { id, status, .. }) => {
                    self.fault(format!("{folder}/{path}"), format!("{id} has the status {status}"))
                }
                None => self.fault(
                    format!("{folder}/{path}"),
                    format!("the base branch has no statement {}/{name}", harness.id),
                ),
            }
        }
        known
    }

    async fn has(&self, path: &str) -> Result<bool> {
        Ok(self.checks.remote()?.object(self.tree, path).await?.is_some())
    }

    /// Those of the merged tree. One that cannot be read would take its whole harness out of the catalog.
    async fn expectations(&mut self, harness: &Harness) -> Result<BTreeMap<StatementName, Expectation>> {
        let (folder, mut found) = (self.layout.counterexamples(&harness.id), BTreeMap::new());
        if !self.has(&folder).await? {
            return Ok(found);
        }
        for name in harness.statements.iter().map(|statement| &statement.id.name) {
            let path = format!("{folder}/{name}/{EXPECTATION}");
            if self.has(&path).await? {
                let yaml = self.checks.remote()?.read(self.tree, &path).await?;
                match parse_yaml(&yaml)
                    .and_then(|parsed: Option<_>| parsed.ok_or("this is empty, or no file".into()))
                {
                    Ok(expectation) => drop(found.insert(name.clone(), expectation)),
                    Err(cause) => self.fault(path, cause),
                }
            } else if self.has(&format!("{folder}/{name}")).await? {
                found.insert(name.clone(), Expectation::default());
            }
        }
        Ok(found)
    }

    /// A statement with both a proof and a counterexample is a fault, if either is among the `changed`.
    async fn refuse_contradictions(
        &mut self,
        harness: &Harness,
        expectations: &BTreeMap<StatementName, Expectation>,
        changed: &[StatementId],
    ) -> Result<()> {
        for (name, source) in settled_by(expectations, &harness.statements) {
            if !changed.iter().any(|id| id.name == name || id.name == source) {
                continue;
            }
            let (proof, id) =
                (format!("{}/{name}/Proof.v", self.layout.proofs(&harness.id)), harness.id.statement(name));
            let row = self.checks.service.database.statement(id.clone()).await?;
            if self.has(&proof).await?
                || row.is_some_and(|row| row.statement.status == Status::Proved && !row.in_repository)
            {
                let message =
                    format!("{id} would have both a proof and a counterexample, in the folder {source}");
                self.draft.plan.faults.push(Diagnostic::new(message));
            }
        }
        Ok(())
    }

    async fn counterexamples(&mut self, id: &HarnessId, written: &[&str]) -> Result<()> {
        let folder = self.layout.counterexamples(id);
        let Some(harness) = self.harness(id, &folder, written).await? else { return Ok(()) };
        let changed = self.statements(&harness, &folder, written, &[]);
        let expectations = self.expectations(&harness).await?;
        self.refuse_contradictions(&harness, &expectations, &changed).await?;
        let has_one = |statement: &&Statement| {
            statement.kind == Kind::Halts
                && harness.committed_counterexamples.folders.contains_key(&statement.id.name)
        };
        let before = harness.statements.iter().filter(has_one).map(|statement| BaseProof {
            claim: Claim { statement: statement.id.clone(), kind: ClaimKind::Counterexample, bound: None },
            engine: EngineName::Runs,
            axioms: Vec::new(),
        });
        // The tree also has the folders of nothing but litter, which an upload leaves out.
        let folders = Vec::from_iter(expectations.into_keys());
        self.check(&harness, ClaimKind::Counterexample, before.collect(), &folders, &[]).await
    }

    async fn proofs(&mut self, id: &HarnessId, written: &[&str]) -> Result<()> {
        let folder = self.layout.proofs(id);
        let Some(harness) = self.harness(id, &folder, written).await? else { return Ok(()) };
        let changed = self.statements(&harness, &folder, written, &["lib", "provenance"]);
        let expectations = self.expectations(&harness).await?;
        self.refuse_contradictions(&harness, &expectations, &changed).await?;
        let mut axioms = self.checks.service.database.committed_axioms(id).await?;
        let (mut claims, mut left_out) = (Vec::new(), Vec::new());
        for claim in harness.committed.values().filter_map(|committed| committed.claim.clone().ok()) {
            let row = self.checks.service.database.statement(claim.statement.clone()).await?;
            let may_be_a_finding =
                harness.sources.engine().judges_code() && row.is_some_and(|row| row.proof.is_none());
            if may_be_a_finding && self.has(&format!("{folder}/{}", claim.statement.name)).await? {
                left_out.push(claim.proof_digest(&harness.proofs));
            } else {
                claims.push(claim);
            }
        }
        let before = claims.into_iter().map(|claim| BaseProof {
            engine: harness.sources.engine(),
            axioms: axioms.remove(&claim.statement).unwrap_or_default(),
            claim,
        });
        self.check(&harness, ClaimKind::Proves, before.collect(), &[], &left_out).await
    }

    /// Plans the check of the harness's whole folder of that kind. Each of `counterexamples` has to be found in it.
    /// `left_out` are the digests of the base's code that has no status, whatever the cause. Unchanged, it is not checked in public.
    async fn check(
        &mut self,
        harness: &Harness,
        kind: ClaimKind,
        before: Vec<BaseProof>,
        counterexamples: &[StatementName],
        left_out: &[Digest],
    ) -> Result<()> {
        let (service, folder) = (self.checks.service, kind.folder(self.layout, &harness.id));
        let inputs = Digest::of_json(&(
            (&folder, self.checks.remote()?.object(self.tree, &folder).await?),
            (&harness.sources, &harness.statements, left_out),
            service.database.tools_digest().await?,
            (service.settings.policy, self.checks.settings.total_time),
        ));
        let proofs = match self.reused(&harness.id, inputs) {
            Some(proofs) => proofs,
            None => self.submit(harness, kind, &folder, counterexamples, left_out).await?,
        };
        self.draft.plan.harnesses.push(HarnessPlan { harness: harness.id.clone(), inputs, before, proofs });
        Ok(())
    }

    /// What we failed to judge is tried again.
    fn reused(&self, id: &HarnessId, inputs: Digest) -> Option<PlannedProofs> {
        let check = self.reusable?;
        let same = check.plan.harnesses.iter().find(|plan| plan.harness == *id && plan.inputs == inputs)?;
        let failed = check
            .results()
            .any(|result| result.statement.harness == *id && result.verdict == Some(Verdict::Error));
        (!failed).then(|| same.proofs.clone())
    }

    async fn submit(
        &mut self,
        harness: &Harness,
        kind: ClaimKind,
        folder: &str,
        counterexamples: &[StatementName],
        left_out: &[Digest],
    ) -> Result<PlannedProofs> {
        let remote = self.checks.remote()?;
        let proposed = async {
            let (service, upload) = (self.checks.service, remote.upload_of(self.tree, folder).await?);
            match kind {
                ClaimKind::Counterexample => {
                    service.proposed_counterexamples(harness, &upload, counterexamples).await
                }
                _ => service.proposed_job(harness, &upload).await,
            }
        };
        let Proposed { job, refusals } = match proposed.await {
            Ok(proposed) => proposed,
            Err(IntakeError::Refused(refusal)) => {
                Proposed { job: None, refusals: vec![Diagnostic::new(refusal.detail)] }
            }
            Err(IntakeError::Failed(error)) => return Err(error),
        };
        let submission = job.and_then(|mut job| {
            let files = job.files.clone();
            job.retain_claims(|claim| !left_out.contains(&claim.proof_digest(&files)));
            if job.claims.is_empty() {
                return None;
            }
            let id = SubmissionId::random();
            job.policy.total_time = Some(self.checks.settings.total_time);
            self.draft.jobs.push((id, job));
            Some(id)
        });
        Ok(PlannedProofs { refusals, submission })
    }
}
