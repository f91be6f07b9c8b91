//! A harness, as the service uses it.

use anyhow::Result;
use async_trait::async_trait;
use proofhouse_core::attempt::Filled;
use proofhouse_core::catalog::{Archive, CatalogError, Document, Download};
use proofhouse_core::format::{self, Explanation};
use proofhouse_core::review::{Change, Proposal, Review};
use proofhouse_core::upload::{Contents, Intake, Refusal, Request, Sent};
use proofhouse_core::{Claim, ClaimKind, Files, Fraction, HarnessId, Job, Kind, Policy, Statement};
use proofhouse_rocq::{fill_in, open_theorem};

use super::index::Listing;
use super::names::{binary_path, theorem};
use super::record::{Record, kind_of};
use super::review::Reviewer;
use super::tree::{Catalog, Harness};
use super::upload::{self, Counterexamples, Placed, holds_counterexamples, read_claim_files};
use super::{Layout, meaning};

pub struct Served {
    pub(super) harness: Harness,
    pub(super) layout: Layout,
}

impl Served {
    /// Straight from a checkout, for a command that has no service.
    pub fn in_catalog(catalog: &Catalog, id: &HarnessId) -> Result<Self, CatalogError> {
        Ok(Self {
            harness: catalog.harness(id, &catalog.shared()?)?,
            layout: catalog.layout.unwrap_or_default(),
        })
    }

    fn job(&self, claims: Vec<Claim>, Placed { layout, files }: Placed, policy: Policy) -> Job {
        Record::new(&self.harness, &claims, layout).into_job(&self.harness.id, claims, files, policy)
    }

    fn reviewer<'a>(&'a self, change: &'a Change<'a>) -> Reviewer<'a> {
        let is_at_the_top =
            change.folder.path == Layout::TopLevel.folder(change.folder.kind, &self.harness.id);
        Reviewer {
            harness: &self.harness,
            layout: if is_at_the_top { Layout::TopLevel } else { Layout::InHarness },
            change,
        }
    }
}

#[async_trait]
impl format::Harness for Served {
    fn id(&self) -> &HarnessId {
        &self.harness.id
    }

    fn statements(&self) -> &[Statement] {
        &self.harness.statements
    }

    fn trusted(&self) -> Files {
        self.harness.sources.trusted()
    }

    fn downloads(&self) -> Vec<Download> {
        let (id, pins) = (self.id(), self.harness.sources.binaries.iter());
        pins.map(|(file, pin)| Download {
            path: binary_path(id, file),
            member: format!("{}/{file}", id.name()),
            pin: *pin,
        })
        .collect()
    }

    fn archive(&self, listing: &Document) -> Result<Option<Archive>> {
        Ok(listing
            .read::<Listing>()?
            .projects
            .remove(self.id().project())
            .and_then(|project| project.archive))
    }

    fn explain(&self, statement @ Statement { id, kind, .. }: &Statement) -> Explanation {
        let file_to_send = match kind {
            Kind::UnitProof => "code.c",
            Kind::Smt => "definitions.smt2",
            _ => "Proof.v",
        };
        Explanation {
            lines: None,
            module: (!kind.is_of_code()).then(|| self.harness.sources.theories(&id.harness).statements()),
            folder: Some(format!("{}/{}", self.layout.proofs(&id.harness), id.name)),
            loads: Vec::new(),
            file_to_send: file_to_send.into(),
            meaning: meaning::meaning(statement),
            conditions: meaning::conditions(statement),
        }
    }

    fn fill_in(
        &self,
        statement: &Statement,
        bound: Option<&Fraction>,
        stating: &[u8],
        script: &str,
    ) -> Result<Filled, Refusal> {
        let Statement { id, kind, .. } = statement;
        if kind.is_of_code() {
            return Err(Refusal::new(format!("{id} takes no `proof`; send its code as `solution`")));
        }
        let claim = Claim { statement: id.clone(), kind: ClaimKind::Proves, bound: bound.cloned() };
        let (name, trusted) = (theorem(&claim), self.trusted());
        let is_a_neighbour = |module: &str| {
            let file = format!("/{}.v", module.replace('.', "/"));
            trusted.keys().any(|path| path.ends_with(&file))
        };
        let module = self.harness.sources.theories(&id.harness).statements();
        let challenge = open_theorem(&module, stating, is_a_neighbour, &claim, &name);
        let filled = name.parse().ok().and_then(|name| fill_in(challenge.as_bytes(), &name, script));
        filled
            .ok_or_else(|| Refusal::new(format!("{id} takes no `proof`; send the whole file as `solution`")))
    }

    fn committed(&self, request: &Request, are_counterexamples: bool) -> Files {
        if are_counterexamples {
            let (folder, all) =
                (self.layout.counterexamples(self.id()), &self.harness.committed_counterexamples);
            return request.statements.iter().flat_map(|id| all.as_sent(&folder, &id.name)).collect();
        }
        let folder = self.layout.proofs(self.id());
        self.harness.proofs.iter().map(|(path, blob)| (format!("{folder}/{path}"), *blob)).collect()
    }

    async fn place(&self, request: &Request, sent: Sent<'_>, policy: Policy) -> Intake<Job> {
        let (yaml, statements) = (read_claim_files(sent).await?, request.select(self.statements())?);
        if holds_counterexamples(sent.files) {
            let (claims, placed) = Counterexamples::find(sent.files, &yaml)?.claims(&statements)?;
            return Ok(self.job(claims, placed, policy));
        }
        let placed = upload::place(
            sent.files,
            self.id(),
            &request.statements.iter().map(|id| id.name.clone()).collect(),
        )?;
        Ok(self.job(
            upload::claims(&statements, request.bound.as_ref(), &placed.files, &yaml)?,
            placed,
            policy,
        ))
    }

    async fn place_again(&self, old: Job, contents: &dyn Contents, policy: Policy) -> Intake<Job> {
        let (request, sent) = (Request::of(&old.claims), Sent { files: &old.files, contents });
        if kind_of(&old) == ClaimKind::Counterexample {
            let Job { claims, files, .. } = self.place(&request, sent, policy).await?;
            return Ok(self.renew(Job { claims, files, ..old }, policy)?);
        }
        let yaml = read_claim_files(sent).await?;
        for statement in request.select(self.statements())? {
            let claim = old.claims.iter().find(|claim| claim.statement == statement.id);
            upload::claims(&[statement], claim.and_then(|claim| claim.bound.as_ref()), &old.files, &yaml)?;
        }
        Ok(self.renew(old, policy)?)
    }

    fn renew(&self, old: Job, policy: Policy) -> Result<Job> {
        let layout = Record::of(&old)?.layout;
        Ok(self.job(old.claims, Placed { layout, files: old.files }, policy))
    }

    async fn review(&self, change: &Change<'_>) -> Result<Review> {
        self.reviewer(change).review().await
    }

    async fn propose(
        &self,
        change: &Change<'_>,
        review: &Review,
        sent: Sent<'_>,
        policy: Policy,
    ) -> Intake<Proposal> {
        let (claims, placed, refusals) = self.reviewer(change).propose(review, sent).await?;
        Ok(Proposal { job: (!claims.is_empty()).then(|| self.job(claims, placed, policy)), refusals })
    }
}
