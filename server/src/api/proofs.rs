//! A submission's files and receipts. Those of a proof that has counted in the table are public.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use proofhouse_core::engine::EngineName;
use proofhouse_core::upload::rocq_source_owner;
use proofhouse_core::{Claim, Digest, Export, ExportedClaim, Job, Receipt, SubmissionId, Verdict};
use proofhouse_store::{BlobLost, Record};
use tokio::sync::Semaphore;

use super::{Problem, Shared, body, loaded_catalog, statements};
use crate::Service;
use crate::operator::Caller;

/// As much of a submission as one caller may see.
struct View {
    id: SubmissionId,
    job: Job,
    records: Vec<Record>,
}

fn not_found(what: &str) -> Problem {
    Problem::new(StatusCode::NOT_FOUND, format!("there is no such {what}, or it is not public"))
}

impl View {
    /// The public sees the claims that have counted and the files that they load. The rest could tell of a refutation.
    async fn open(service: &Service, caller: Option<&Caller>, id: SubmissionId) -> Result<Self, Problem> {
        let submission = service.database.submission(id).await?.ok_or_else(|| not_found("submission"))?;
        let mut records = service.database.records(id).await?;
        let sees_all = caller.is_some_and(|caller| caller.may_see(&submission));
        records.retain(|record| sees_all || record.published);
        if !sees_all && records.is_empty() {
            return Err(not_found("submission"));
        }
        let mut view = Self { id, job: service.database.job(id).await?, records };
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

    fn receipt(&self, name: &str, request: &HeaderMap) -> Result<Json<Receipt>, Problem> {
        let found = self.proofs().find(|(claim, _)| claim.statement.name.as_str() == name);
        let found = found.filter(|_| self.job.engine() == EngineName::Rocq);
        let (claim, record) = found.ok_or_else(|| not_found("accepted proof"))?;
        let text = |name| request.get(name).and_then(|value| value.to_str().ok());
        Ok(Json(Receipt {
            format: Receipt::FORMAT,
            service: text("host")
                .map(|host| format!("{}://{host}", text("x-forwarded-proto").unwrap_or("http"))),
            submission: self.id,
            claim: claim.clone(),
            decided_at: record.decided_at,
            basis: record.basis,
            files: record
                .files(&self.job)
                .into_iter()
                .filter(|(path, _)| rocq_source_owner(path).is_some())
                .collect(),
            catalog: self.job.sources.clone(),
            binaries: self.job.binaries.clone(),
            checker: record.evidence.checker.clone(),
            axioms: record.axioms.clone(),
            universe_constraints: record.universe_constraints.clone(),
            open_kernel_bugs: record.evidence.open_kernel_bugs.clone(),
        }))
    }
}

/// A submission's claims, and the paths and digests of its files
#[utoipa::path(
    get, path = "/api/v1/submissions/{id}/sources", tag = "Proofs", operation_id = "sources",
    security((), ("token" = [])), params(("id" = inline(SubmissionId), Path)),
    responses((status = OK, body = Export))
)]
pub async fn sources(
    State(service): Shared,
    caller: Option<Caller>,
    Path(id): Path<SubmissionId>,
) -> Result<Json<Export>, Problem> {
    let View { job, records, .. } = View::open(&service, caller.as_ref(), id).await?;
    let statements =
        service.database.harness(&job.harness).await?.map(|harness| harness.statements).unwrap_or_default();
    let claim = |claim: Claim| {
        let record = records.iter().find(|record| record.statement == claim.statement);
        let statement = statements.iter().find(|statement| statement.id == claim.statement);
        ExportedClaim {
            accepted: record.is_some_and(|record| record.verdict == Verdict::Accepted),
            stands: record.is_some_and(|record| record.stands),
            held: record.is_some_and(|record| record.held),
            library: record.map(|record| record.evidence.library.clone()).unwrap_or_default(),
            fingerprint: statement.and_then(|statement| statement.fingerprint),
            claim,
        }
    };
    Ok(Json(Export {
        submission: id,
        folder: job.folder(loaded_catalog(&service).await?.layout.unwrap_or(job.layout)),
        claims: job.claims.into_iter().map(claim).collect(),
        files: job.files,
    }))
}

/// One of a submission's files, or of the catalog's files that it was checked with
#[utoipa::path(
    get, path = "/api/v1/submissions/{id}/files/{sha256}", tag = "Proofs", operation_id = "file",
    security((), ("token" = [])), params(("id" = inline(SubmissionId), Path), ("sha256" = inline(Digest), Path)),
    responses((status = OK, body = str))
)]
pub async fn file(
    State(service): Shared,
    caller: Option<Caller>,
    Path((id, blob)): Path<(SubmissionId, Digest)>,
) -> Result<impl IntoResponse, Problem> {
    let View { job, records, .. } = View::open(&service, caller.as_ref(), id).await?;
    if !job.files.values().copied().chain(job.trusted_blobs()).any(|known| known == blob) {
        return Err(not_found("file"));
    }
    // Anyone can ask, and a blob is verified whole before any of it is sent.
    static IN_MEMORY: Semaphore = Semaphore::const_new(8);
    let _turn = IN_MEMORY.acquire().await;
    let bytes = service.blobs.get(blob).await;
    // The files of any other submission go as garbage in the end.
    if !records.is_empty() && bytes.as_ref().is_err_and(anyhow::Error::is::<BlobLost>) {
        service.database.report_lost_blob(blob).await?;
    }
    Ok(([(header::CONTENT_TYPE, "text/plain; charset=utf-8")], body::off_memory(bytes?)?))
}

/// The receipt of an accepted claim
#[utoipa::path(
    get, path = "/api/v1/submissions/{id}/receipts/{name}", tag = "Proofs", operation_id = "receipt",
    security((), ("token" = [])), params(("id" = inline(SubmissionId), Path), ("name" = String, Path)),
    responses((status = OK, body = Receipt))
)]
pub async fn receipt(
    State(service): Shared,
    caller: Option<Caller>,
    Path((id, name)): Path<(SubmissionId, String)>,
    request: HeaderMap,
) -> Result<Json<Receipt>, Problem> {
    View::open(&service, caller.as_ref(), id).await?.receipt(&name, &request)
}

/// The receipt of the proof that counts
#[utoipa::path(
    get, path = "/api/v1/statements/{project}/{harness}/{name}/receipt", tag = "Proofs", operation_id = "counting_receipt",
    params(("project" = String, Path), ("harness" = String, Path), ("name" = String, Path)),
    responses((status = OK, body = Receipt))
)]
pub async fn counting_receipt(
    State(service): Shared,
    Path(parts): Path<[String; 3]>,
    request: HeaderMap,
) -> Result<Json<Receipt>, Problem> {
    let row = statements::cited(&service, &parts.join("/")).await?;
    let id = row.proof.ok_or_else(|| not_found("accepted verdict"))?;
    View::open(&service, None, id).await?.receipt(row.statement.id.name.as_str(), &request)
}
