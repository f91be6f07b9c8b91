//! The one way in for a submission, whether it comes over HTTP or from `proofhouse check`.

mod archive;
mod proposed;
mod turns;
mod upload;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::Context;
use futures::{StreamExt, TryFutureExt, TryStreamExt, stream};
use proofhouse_core::catalog::Harness;
use proofhouse_core::counterexample::EXPECTATION;
use proofhouse_core::engine::EngineName;
use proofhouse_core::upload::{
    self as rules, Counterexamples, MAX_CLAIMS, PROOF_FILE, ProofFile, Refusal, Request,
    holds_counterexamples,
};
use proofhouse_core::{AccountName, Digest, Files, Job, StatementId};
use proofhouse_store::{DatabaseError, NewSubmission, Scope, Submitted};
use tokio::sync::Semaphore;

pub(crate) use proposed::Proposed;
pub(crate) use turns::Turns;
pub use upload::Upload;

use crate::Service;
use crate::catalog::Outdated;

/// Each write waits for the disk or for S3, so many go at once.
pub(crate) const CONCURRENT_WRITES: usize = 16;
const MAX_PROOF_FILE: usize = 64 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum IntakeError {
    /// The submitter's fault.
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

impl From<DatabaseError> for IntakeError {
    fn from(error: DatabaseError) -> Self {
        Self::Failed(error.into())
    }
}

type Result<T> = std::result::Result<T, IntakeError>;

impl Service {
    /// Queues a submission, unless the account has `cap` unfinished ones. One that is refused leaves nothing behind.
    pub async fn submit(
        self: &Arc<Self>,
        account: &AccountName,
        mut request: Request,
        mut upload: Upload,
        idempotency_key: Option<&str>,
        cap: Option<u32>,
    ) -> Result<Submitted> {
        let own = Scope::Account(account.clone());
        let held = self.held_of(&own, &upload).await?;
        upload.resolve_manifest(&held)?;
        let yaml = self.read_claim_files(upload.files(), Some(&upload)).await?;
        if request.statements.is_empty() {
            request.statements = claimed_by(upload.files(), &yaml)?;
        }
        let plan = || async {
            let harness = self.harness_of(&request).await?;
            if upload.is_empty() {
                self.committed_job(&harness, &request).await
            } else {
                self.job_of(&harness, &request, upload.files(), &yaml).await
            }
        };
        let mut job = match plan().await {
            Err(IntakeError::Failed(error)) if error.is::<Outdated>() => {
                self.sync().await?;
                plan().await?
            }
            job => job?,
        };
        if let Some(timeout) = request.timeout {
            job.policy = job.policy.with_timeout(timeout)?;
        }

        // What the catalog holds is public, and so is the work of checking it.
        let committed = upload.is_empty();
        let scope = if committed { &Scope::Public } else { &own };
        let submission =
            NewSubmission { committed, idempotency_key, cap, ..NewSubmission::upload(account, scope, &job) };
        if let Some(earlier) = self.database.with_same_key(&submission).await? {
            return Ok(earlier);
        }
        if let Some(cap) = cap
            && self.database.unfinished_requests(account).await? >= cap
        {
            return Ok(Submitted::QueueFull);
        }
        if !committed {
            self.store(
                scope,
                &upload,
                job.files.values().filter(|blob| !held.contains_key(blob)).copied().collect(),
            )
            .await?;
        }
        Ok(self.database.submit(&submission).await?)
    }

    /// The sizes of those of `blobs` that `scope` has sent before, or that are public, and that storage still has.
    /// None is read, so the cost does not grow with their sizes.
    pub(crate) async fn present_blobs(
        &self,
        scope: &Scope,
        blobs: &[Digest],
    ) -> anyhow::Result<HashMap<Digest, u64>> {
        let held = self.database.held_blobs(scope, blobs).await?;
        those_that(held, |blob, size| self.blobs.has(blob, size)).await
    }

    /// The same for the files of an upload. One that was sent again is read, so that a corrupt copy is replaced.
    async fn held_of(&self, scope: &Scope, upload: &Upload) -> anyhow::Result<HashMap<Digest, u64>> {
        let held = self.database.held_blobs(scope, &upload.digests()).await?;
        those_that(held, |blob, _| async move {
            Ok(upload.size(blob).is_none() || self.blobs.is_intact(blob).await?)
        })
        .await
    }

    /// The job that runs the counterexamples to `request`'s statements which the catalog holds.
    pub(crate) async fn committed_runs(&self, harness: &Harness, request: &Request) -> Result<Job> {
        let layout = self.database.catalog_state().await?.and_then(|state| state.layout);
        let folder = layout.unwrap_or_default().counterexamples(&harness.id);
        let files = request
            .statements
            .iter()
            .flat_map(|id| harness.committed_counterexamples.as_sent(&folder, &id.name));
        self.job_from_the_tree(harness, request, &files.collect()).await
    }

    /// The job that checks the proofs which the catalog holds.
    pub(crate) async fn committed_job(&self, harness: &Harness, request: &Request) -> Result<Job> {
        let layout = self.database.catalog_state().await?.and_then(|state| state.layout);
        let folder = layout.unwrap_or_default().proofs(&harness.id);
        let files = harness.proofs.iter().map(|(path, blob)| (format!("{folder}/{path}"), *blob)).collect();
        self.job_from_the_tree(harness, request, &files).await
    }

    async fn job_from_the_tree(&self, harness: &Harness, request: &Request, files: &Files) -> Result<Job> {
        self.store_catalog_files(&Scope::Public, files).await?;
        self.job_of(harness, request, files, &self.read_claim_files(files, None).await?).await
    }

    /// An earlier job's claims and files, under the rules that sending them now would meet.
    pub(crate) async fn job_again(&self, old: Job) -> Result<Job> {
        let statements = old.claims.iter().map(|claim| claim.statement.clone()).collect();
        let request = Request { statements, ..Request::default() };
        let (harness, yaml) =
            (self.harness_of(&request).await?, self.read_claim_files(&old.files, None).await?);
        if old.engine() == EngineName::Runs {
            return Ok(Job {
                layout: old.layout,
                ..self.job_of(&harness, &request, &old.files, &yaml).await?
            });
        }
        for statement in request.select(&harness.statements)? {
            let claim = old.claims.iter().find(|claim| claim.statement == statement.id);
            rules::claims(&[statement], claim.and_then(|claim| claim.bound.as_ref()), &old.files, &yaml)?;
        }
        Ok(self.job(&harness, old.claims, old.files, old.layout).await?)
    }

    async fn job_of(
        &self,
        harness: &Harness,
        request: &Request,
        sent: &Files,
        yaml: &HashMap<Digest, Vec<u8>>,
    ) -> Result<Job> {
        let statements = request.select(&harness.statements)?;
        if holds_counterexamples(sent) {
            let (claims, placed) = Counterexamples::find(sent, yaml)?.claims(&statements)?;
            return Ok(self.job(harness, claims, placed.files, placed.layout).await?);
        }
        let placed =
            rules::place(sent, &harness.id, &request.statements.iter().map(|id| id.name.clone()).collect())?;
        let claims = rules::claims(&statements, request.bound.as_ref(), &placed.files, yaml)?;
        Ok(self.job(harness, claims, placed.files, placed.layout).await?)
    }

    async fn read_claim_files(
        &self,
        sent: &Files,
        upload: Option<&Upload>,
    ) -> Result<HashMap<Digest, Vec<u8>>> {
        if claim_files(sent).count() > MAX_CLAIMS {
            return Err(Refusal::too_large(format!(
                "there are more than {MAX_CLAIMS} {PROOF_FILE} or {EXPECTATION} files"
            ))
            .into());
        }
        let mut yaml = HashMap::new();
        for (path, blob) in claim_files(sent) {
            let bytes = match upload.map_or(Ok(None), |upload| upload.read(*blob))? {
                Some(bytes) => bytes,
                None => self.blobs.get(*blob).await?,
            };
            if bytes.len() > MAX_PROOF_FILE {
                return Err(Refusal::too_large(format!("{path} is larger than 64 KiB")).into());
            }
            yaml.insert(*blob, bytes);
        }
        Ok(yaml)
    }

    /// The harness that has all of the request's statements.
    async fn harness_of(&self, request: &Request) -> Result<Harness> {
        let harness = self.database.harness(request.harness()?).await?;
        let is_known = |id: &&StatementId| {
            harness.iter().flat_map(|harness| &harness.statements).any(|known| known.id == **id)
        };
        match request.statements.iter().find(|id| !is_known(id)) {
            Some(unknown) => Err(Refusal::new(self.describe_unknown(&unknown.to_string()).await?).into()),
            None => Ok(harness.expect("a request names at least one statement")),
        }
    }

    /// Says that there is no such statement, and what may have been meant.
    pub(crate) async fn describe_unknown(&self, id: &str) -> anyhow::Result<String> {
        let id = format!("{id:.360}");
        let problems = self.database.catalog_state().await?.map(|state| state.problems).unwrap_or_default();
        let folder = format!("projects/{}/", id.rsplit_once('/').map_or("", |(harness, _)| harness));
        if let Some(problem) = problems.iter().find(|problem| problem.path.starts_with(&folder)) {
            return Ok(format!("{id} cannot be used, since its harness is broken: {problem}"));
        }
        // Anyone can ask, and the search goes over every statement.
        static SEARCHES: Semaphore = Semaphore::const_new(1);
        let turn = SEARCHES.acquire().await?;
        let known = self.database.statement_ids().await?;
        Ok(tokio::task::spawn_blocking(move || {
            let _turn = turn;
            let distance = |known: &StatementId| {
                let spellings = [known.to_string(), known.name.to_string()];
                spellings.iter().map(|spelling| strsim::levenshtein(spelling, &id)).min()
            };
            let hint = known
                .iter()
                .min_by_key(|known| distance(known))
                .map(|nearest| format!("; the nearest is {nearest}"));
            format!("there is no statement {id}{}", hint.unwrap_or_default())
        })
        .await?)
    }

    /// Writes each blob whether or not another account has sent it, so the time taken tells nothing.
    async fn store(&self, scope: &Scope, upload: &Upload, blobs: BTreeSet<Digest>) -> anyhow::Result<()> {
        // Of all uploads together.
        static BYTES_IN_MEMORY: Semaphore = Semaphore::const_new(24 << 20);
        let store = |blob| async move {
            let not_sent = "a file that is not held was not sent";
            let size = upload.size(blob).context(not_sent)?;
            let _room = BYTES_IN_MEMORY.acquire_many(size as u32).await?;
            anyhow::Ok((self.blobs.put(upload.read(blob)?.context(not_sent)?).await?, size))
        };
        let stored: Vec<_> =
            stream::iter(blobs).map(store).buffer_unordered(CONCURRENT_WRITES).try_collect().await?;
        Ok(self.database.record_uploads(scope, &stored).await?)
    }
}

async fn those_that<F: Future<Output = anyhow::Result<bool>>>(
    blobs: HashMap<Digest, u64>,
    test: impl Fn(Digest, u64) -> F,
) -> anyhow::Result<HashMap<Digest, u64>> {
    let tested = stream::iter(blobs)
        .map(|(blob, size)| test(blob, size).map_ok(move |passes| passes.then_some((blob, size))));
    tested
        .buffer_unordered(CONCURRENT_WRITES)
        .try_filter_map(|kept| std::future::ready(Ok(kept)))
        .try_collect()
        .await
}

/// The `proof.yaml` or `expect.yaml` files that stand in a statement's folder, or might.
fn claim_files(sent: &Files) -> impl Iterator<Item = (&String, &Digest)> {
    let name = if holds_counterexamples(sent) { EXPECTATION } else { PROOF_FILE };
    sent.iter().filter(move |(path, _)| {
        let mut parts = path.rsplit('/');
        parts.next() == Some(name) && !parts.any(|folder| folder == "provenance")
    })
}

fn claimed_by(sent: &Files, yaml: &HashMap<Digest, Vec<u8>>) -> Result<BTreeSet<StatementId>> {
    if holds_counterexamples(sent) {
        return Ok(Counterexamples::find(sent, yaml)?.statements().cloned().collect());
    }
    let mut claimed = BTreeSet::new();
    let count = claim_files(sent).count();
    for (path, blob) in claim_files(sent) {
        let statement = ProofFile::parse(path, &yaml[blob])?.claim.statement;
        // A lone proof may come in a folder of any name.
        let needs_its_folder = count > 1 || path.split('/').any(|folder| folder == "proofs");
        if needs_its_folder && path.rsplit('/').nth(1) != Some(statement.name.as_str()) {
            return Err(Refusal::new(format!(
                "{path} claims {statement}, so it belongs in a folder named {}",
                statement.name
            ))
            .into());
        }
        claimed.insert(statement);
    }
    Ok(claimed)
}
