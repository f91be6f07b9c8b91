//! What there is to check of a commit: its proofs as they would be after the merge, against the
//! statements of the base branch.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use async_trait::async_trait;
use proofhouse_core::format::Harness;
use proofhouse_core::pull_request::{Check, HarnessPlan, Plan, PlannedProofs};
use proofhouse_core::review::{Change, Folder, Proposal, Review, Standing, Tree};
use proofhouse_core::upload::{Intake, IntakeError, Sent};
use proofhouse_core::{CommitId, Diagnostic, Digest, HarnessId, Job, Policy, SubmissionId, Verdict};
use proofhouse_queue::Scope;
use proofhouse_store::{Filter, StatementRow};

use super::sorting;
use crate::services::Service;
use crate::services::catalog::BrokenCommit;
use crate::services::repository::{Becomes, Remote, Source, TooLarge};
use crate::services::storing::Stored;

const MAX_HARNESSES: usize = 200;
/// Of faults in paths. One wrong folder can hold thousands.
const MAX_FAULTS: usize = 100;

pub struct Draft {
    pub plan: Plan,
    /// Of the submissions in the plan that do not exist yet.
    pub jobs: Vec<(SubmissionId, Job)>,
    pub ground: Digest,
}

/// The tree that merging a commit gives.
struct Merged<'a> {
    remote: &'a Remote,
    tree: &'a str,
    /// The files that it adds or alters.
    written: Vec<&'a str>,
    removed: Vec<&'a str>,
}

#[async_trait]
impl Tree for Merged<'_> {
    async fn has(&self, path: &str) -> Result<bool> {
        Ok(self.remote.object(self.tree, path).await?.is_some())
    }

    async fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.remote.read(self.tree, path).await
    }
}

struct Planner<'a> {
    service: &'a Service,
    reusable: Option<&'a Check>,
    policy: Policy,
    is_approved: bool,
    draft: Draft,
}

impl Service {
    pub(crate) fn remote(&self) -> Result<&Remote> {
        match &self.settings.catalog {
            Source::Git(remote) => Ok(remote),
            Source::Folder(_) => bail!("the service's catalog is a folder, and not the repository"),
            Source::Absent => bail!("the service has no catalog"),
        }
    }

    /// Changes when the catalog or a toolchain does.
    pub(crate) async fn ground(&self) -> Result<Digest> {
        let catalog = self.database.catalog_state().await?.map(|state| (state.commit, state.error.is_some()));
        Ok(Digest::of_json(&(catalog, self.database.tools_digest().await?)))
    }

    /// Keeps the submissions of `reusable` whose inputs are still the same. The steps of each may run for `total_time` between them.
    pub(crate) async fn plan(
        self: &Arc<Self>,
        head: &CommitId,
        reusable: Option<&Check>,
        total_time: Duration,
        is_approved: bool,
    ) -> Result<Draft> {
        let broken = self.sync().await.err().map(anyhow::Error::downcast::<BrokenCommit>).transpose()?;
        let draft = Draft { plan: Plan::default(), jobs: Vec::new(), ground: self.ground().await? };
        let policy = Policy { total_time: Some(total_time), ..self.settings.policy };
        let mut planner = Planner { service: self, reusable, policy, is_approved, draft };
        match planner.fill_in(head, broken).await {
            Err(error) if error.is::<TooLarge>() => {
                planner.fault(format!("the change cannot be checked, since {TooLarge}"))
            }
            other => other?,
        }
        let (mut draft, mut seen) = (planner.draft, BTreeSet::new());
        draft.plan.faults.retain(|fault| seen.insert(fault.to_string()));
        draft.plan.faults.truncate(MAX_FAULTS);
        Ok(draft)
    }
}

impl Planner<'_> {
    fn fault(&mut self, message: impl AsRef<str>) {
        self.draft.plan.faults.push(Diagnostic::new(message));
    }

    async fn fill_in(&mut self, head: &CommitId, broken: Option<BrokenCommit>) -> Result<()> {
        let (remote, state) = (
            self.service.remote()?,
            self.service.database.catalog_state().await?.context("the catalog is not loaded")?,
        );
        let served = state.commit.as_ref().context("the catalog has no commit")?;
        let Some(merge) = remote.merge(broken.as_ref().map_or(served, |broken| &broken.commit), head).await?
        else {
            self.fault("the change has no history in common with the base branch");
            return Ok(());
        };
        let listing = self.service.listing_for(proofhouse_catalog::named(&state.format)?).await?;
        let sorted = sorting::sort(remote, &merge, &state, &listing).await?;
        self.draft.plan.held.extend(sorted.held.into_iter().map(Into::into));
        let touched = BTreeSet::from_iter(sorted.folders.keys().map(|folder| &folder.harness)).len();
        if !sorted.conflicts.is_empty() {
            let conflict =
                |path| Diagnostic::new("this conflicts with the base branch; merge or rebase").at(path, None);
            self.draft.plan.faults.extend(sorted.conflicts.into_iter().map(conflict));
        } else if touched > MAX_HARNESSES {
            self.fault(format!(
                "one pull request can change the proofs of {MAX_HARNESSES} harnesses at most"
            ));
        } else if let Some(broken) = broken.filter(|_| touched > 0) {
            self.draft.plan.obstacle = Some(format!("the base branch is broken: {broken}"));
        } else {
            let paths = |becomes| {
                merge
                    .effect
                    .changes
                    .iter()
                    .filter(|it| it.becomes == becomes)
                    .map(|it| it.path.as_str())
                    .collect()
            };
            let merged = Merged {
                remote,
                tree: &merge.effect.to,
                written: paths(Becomes::File),
                removed: paths(Becomes::Nothing),
            };
            for (folder, written) in &sorted.folders {
                self.add(folder, written, &merged).await?;
            }
        }
        Ok(())
    }

    /// Plans the check of a whole folder.
    async fn add(&mut self, folder: &Folder, written: &[&str], merged: &Merged<'_>) -> Result<()> {
        let (database, id) = (&self.service.database, &folder.harness);
        let Some(harness) = self.service.harness(id).await? else {
            return self.add_unknown(folder, written).await;
        };
        let rows = database
            .statements(&Filter { harness: Some(id.clone()), ..Filter::default() }, u32::MAX)
            .await?
            .items;
        let standing = rows.into_iter().map(|StatementRow { statement, proof, in_repository, .. }| {
            (
                statement.id.name,
                Standing { status: statement.status, is_in_the_repository: proof.map(|_| in_repository) },
            )
        });
        let change = Change {
            folder,
            written,
            all_written: &merged.written,
            all_removed: &merged.removed,
            is_approved: self.is_approved,
            is_held: !self.draft.plan.held.is_empty(),
            tree: merged,
            standing: standing.collect(),
            axioms: database.committed_axioms(id).await?,
        };
        let review = harness.review(&change).await?;

        let object = merged.remote.object(merged.tree, &folder.path).await?;
        let inputs = Digest::of_json(&(
            &folder.path,
            object,
            review.inputs,
            database.tools_digest().await?,
            self.policy,
        ));
        let proofs = match self.reused(id, inputs) {
            Some(proofs) => proofs,
            None => match self.propose(&*harness, &change, &review, merged).await {
                Ok(proofs) => proofs,
                Err(IntakeError::Refused(refusal)) => {
                    PlannedProofs { refusals: vec![Diagnostic::new(refusal.detail)], submission: None }
                }
                Err(IntakeError::Failed(error)) => return Err(error),
            },
        };
        self.draft.plan.faults.extend(review.faults);
        self.draft.plan.harnesses.push(HarnessPlan {
            harness: id.clone(),
            inputs,
            before: review.before,
            is_of_a_library: review.is_of_a_library,
            proofs,
        });
        Ok(())
    }

    /// Files may be removed from the folder of a harness that is gone, but not written to it.
    async fn add_unknown(&mut self, Folder { harness, path, .. }: &Folder, written: &[&str]) -> Result<()> {
        let plan = &mut self.draft.plan;
        match self.service.why_left_out(harness).await? {
            Some(problem) => {
                plan.obstacle = Some(format!("{harness} is broken on the base branch: {problem}"))
            }
            None => plan.faults.extend(written.first().map(|file| {
                Diagnostic::new(format!("the base branch has no harness {harness}"))
                    .at(format!("{path}/{file}"), None)
            })),
        }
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

    async fn propose(
        &mut self,
        harness: &dyn Harness,
        change: &Change<'_>,
        review: &Review,
        merged: &Merged<'_>,
    ) -> Intake<PlannedProofs> {
        let service = self.service;
        let upload = match &review.sent {
            Some(paths) => merged.remote.upload_of_files(merged.tree, paths).await?,
            None => merged.remote.upload_of(merged.tree, &change.folder.path).await?,
        };
        let sent = Sent { files: upload.files(), contents: &Stored { service, upload: Some(&upload) } };
        let Proposal { job, refusals } = harness.propose(change, review, sent, self.policy).await?;
        let Some(job) = job else { return Ok(PlannedProofs { refusals, submission: None }) };

        service
            .store(&Scope::Public, &upload, &job.files, &service.held_of(&Scope::Public, &upload).await?)
            .await?;
        let id = SubmissionId::random();
        self.draft.jobs.push((id, service.supply(harness, job).await?));
        Ok(PlannedProofs { refusals, submission: Some(id) })
    }
}
