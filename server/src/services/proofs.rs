//! A submission's files and receipts. Those of a proof that has counted in the table are public.

use proofhouse_core::{
    BlobLost, Claim, Digest, Export, ExportedClaim, Files, Job, Receipt, SubmissionId, Verdict,
};
use proofhouse_store::Record;
use tokio::sync::Semaphore;

use super::{Caller, Failure, Service};

/// As much of a submission as one caller may see.
pub struct View<'a> {
    service: &'a Service,
    id: SubmissionId,
    job: Job,
    records: Vec<Record>,
}

fn not_found(what: &str) -> Failure {
    Failure::not_found(format!("there is no such {what}, or it is not public"))
}

impl<'a> View<'a> {
    /// The public sees the claims that have counted and the files that they load. The rest could tell of a refutation.
    pub async fn open(
        service: &'a Service,
        caller: Option<&Caller>,
        id: SubmissionId,
    ) -> Result<Self, Failure> {
        let submission = service.database.submission(id).await?.ok_or_else(|| not_found("submission"))?;
        let mut records = service.database.records(id).await?;
        let sees_all = caller.is_some_and(|caller| caller.may_see(&submission));
        records.retain(|record| sees_all || record.published);
        if !sees_all && records.is_empty() {
            return Err(not_found("submission"));
        }
        let mut view = Self { service, id, job: service.database.job(id).await?, records };
        view.job.files.extend(view.records.iter().flat_map(|record| record.evidence.kept.clone()));
        if !sees_all {
            view.job.files = view.records.iter().flat_map(|record| record.files(&view.job)).collect();
            view.job.claims = view.proofs().map(|(claim, _)| claim.clone()).collect();
        }
        Ok(view)
    }

    fn proofs(&self) -> impl Iterator<Item = (&Claim, &Record)> {
        let record = |claim: &Claim| self.records.iter().find(|record| record.statement == claim.statement);
        self.job.claims.iter().filter_map(move |claim| Some((claim, record(claim)?)))
    }

    /// `origin` is the service's URL, as the caller reaches it.
    pub fn receipt(&self, name: &str, origin: Option<String>) -> Result<Receipt, Failure> {
        let missing = || not_found("accepted proof");
        let (claim, record) =
            self.proofs().find(|(claim, _)| claim.statement.name.as_str() == name).ok_or_else(missing)?;
        let cited = proofhouse_catalog::named(&self.job.format)?.cite(&self.job, record.files(&self.job))?;
        let (catalog, files) = cited.ok_or_else(missing)?;
        Ok(Receipt {
            format: Receipt::FORMAT,
            service: origin,
            submission: self.id,
            claim: claim.clone(),
            decided_at: record.decided_at,
            basis: record.basis,
            files,
            catalog,
            binaries: self.job.binaries.clone(),
            checker: record.evidence.toolchain.clone(),
            axioms: record.axioms.clone(),
            universe_constraints: record.universe_constraints.clone(),
            open_kernel_bugs: record.evidence.open_kernel_bugs.clone(),
        })
    }

    pub async fn export(self) -> Result<Export, Failure> {
        let Self { service, id, job, records } = self;
        let (harness, catalog) = (service.harness(&job.harness).await?, service.loaded_catalog().await?);
        let claim = |claim: Claim| {
            let record = records.iter().find(|record| record.statement == claim.statement);
            let statement = harness
                .iter()
                .flat_map(|harness| harness.statements())
                .find(|statement| statement.id == claim.statement);
            ExportedClaim {
                accepted: record.is_some_and(|record| record.verdict == Verdict::Accepted),
                stands: record.is_some_and(|record| record.stands),
                held: record.is_some_and(|record| record.held),
                library: record.map(|record| record.evidence.library.clone()).unwrap_or_default(),
                made: record.iter().flat_map(|record| record.evidence.kept.keys().cloned()).collect(),
                fingerprint: statement.and_then(|statement| statement.fingerprint),
                claim,
            }
        };
        Ok(Export {
            submission: id,
            folder: proofhouse_catalog::named(&job.format)?.folder(&job, catalog.layout.as_deref())?,
            claims: job.claims.into_iter().map(claim).collect(),
            files: job.files,
        })
    }

    /// One of its files, or of the catalog's files that it was checked with. `keep` gets the bytes out of memory.
    pub async fn file<T>(
        &self,
        blob: Digest,
        keep: impl FnOnce(Vec<u8>) -> anyhow::Result<T>,
    ) -> Result<T, Failure> {
        let is_among = |files: &Files| files.values().any(|known| *known == blob);
        if !is_among(&self.job.files) && !is_among(&proofhouse_catalog::problem(&self.job)?.trusted) {
            return Err(not_found("file"));
        }
        // Anyone can ask, and a blob is verified whole before any of it is sent.
        static IN_MEMORY: Semaphore = Semaphore::const_new(8);
        let _turn = IN_MEMORY.acquire().await;
        let bytes = self.service.blobs.get(blob).await;
        // The files of any other submission go as garbage in the end.
        if !self.records.is_empty() && bytes.as_ref().is_err_and(anyhow::Error::is::<BlobLost>) {
            self.service.database.report_lost_blob(blob).await?;
        }
        Ok(keep(bytes?)?)
    }
}
