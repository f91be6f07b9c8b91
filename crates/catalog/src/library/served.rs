//! A library's proofs, as the service uses them.

use anyhow::Result;
use async_trait::async_trait;
use proofhouse_core::attempt::Filled;
use proofhouse_core::format::{Explanation, Harness};
use proofhouse_core::pull_request::BaseProof;
use proofhouse_core::review::{Change, Proposal, Review};
use proofhouse_core::upload::{Contents, Intake, Refusal, Request, Sent};
use proofhouse_core::{
    Claim, ClaimKind, Digest, Files, Fraction, HarnessId, Job, Policy, Reason, Scrutiny, Statement,
    decode_text,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::language::Language;
use super::listing::Listing;
use super::placement::place;
use super::record::Record;
use crate::settings_file::StepLimits;

#[derive(Serialize, Deserialize)]
pub struct Definition<L> {
    pub statements: Vec<Statement>,
    pub limits: StepLimits,
    pub record: Record<L>,
}

pub struct Served<L> {
    pub definition: Definition<L>,
    pub listing: Listing,
}

fn claim(statement: &Statement) -> Claim {
    Claim { statement: statement.id.clone(), kind: ClaimKind::Proves, bound: None }
}

impl<L: Language> Served<L> {
    fn job(&self, claims: Vec<Claim>, files: Files, scrutiny: Scrutiny, policy: Policy) -> Result<Job> {
        let Record { catalog, spec } = self.definition.record.clone();
        let (format, record) = (spec.format(), Record { catalog, spec: spec.with_scrutiny(scrutiny) });
        let Value::Object(record) = serde_json::to_value(record)? else { unreachable!("it is a struct") };
        let (harness, policy) = (self.id().clone(), self.definition.limits.applied_to(policy));
        Ok(Job { format, harness, claims, files, binaries: Files::new(), obstacle: None, policy, record })
    }

    /// A pull request with such changes waits for a maintainer. An upload has nobody to wait for.
    async fn code_of(&self, mut placed: Files, contents: &dyn Contents) -> Intake<Files> {
        let (catalog, is_code) = (&self.definition.record.catalog, self.listing.is_code::<L>());
        for (path, blob) in placed.iter().filter(|(path, blob)| catalog.get(*path) != Some(blob)) {
            let before = match catalog.get(path) {
                Some(blob) => contents.read_original(path, *blob).await?,
                None => Vec::new(),
            };
            let after = contents.read(*blob).await?;
            let fault = match is_code(path) {
                false if !decode_text(&before).lines().eq(decode_text(&after).lines()) => {
                    "belongs to the proofs, and only the catalog can change it"
                }
                true if !L::needs_no_approval(&before, &after) => L::NEEDS_APPROVAL,
                _ => continue,
            };
            return Err(
                Refusal { reason: Reason::NeedsApproval, ..Refusal::new(format!("{path} {fault}")) }.into()
            );
        }
        placed.retain(|path, _| is_code(path));
        Ok(placed)
    }

    fn scrutiny(&self, change: &Change<'_>) -> Scrutiny {
        let removed =
            change.all_removed.iter().filter(|path| self.definition.record.spec.code().contains(**path));
        Scrutiny {
            removed: removed.map(ToString::to_string).collect(),
            is_approved: change.is_approved,
            only_what_it_reaches: true,
        }
    }
}

#[async_trait]
impl<L: Language> Harness for Served<L> {
    fn id(&self) -> &HarnessId {
        &self.listing.harness
    }

    fn statements(&self) -> &[Statement] {
        &self.definition.statements
    }

    fn trusted(&self) -> Files {
        let catalog = &self.definition.record.catalog;
        self.statements().iter().map(|it| (it.path.clone(), catalog[&it.path])).collect()
    }

    fn context(&self) -> Files {
        self.definition.record.catalog.clone()
    }

    fn explain(&self, statement: &Statement) -> Explanation {
        self.definition.record.spec.explain(statement)
    }

    fn fill_in(
        &self,
        statement: &Statement,
        _: Option<&Fraction>,
        _: &[u8],
        _: &str,
    ) -> Result<Filled, Refusal> {
        Err(Refusal::new(format!(
            "{} takes no proof; send changed copies of the library's files",
            statement.id
        )))
    }

    fn committed(&self, _: &Request, are_counterexamples: bool) -> Files {
        if are_counterexamples { Files::new() } else { self.definition.record.code() }
    }

    async fn place(&self, request: &Request, sent: Sent<'_>, policy: Policy) -> Intake<Job> {
        if request.bound.is_some() {
            return Err(Refusal::new("no statement of this catalog takes a `bound`").into());
        }
        let claims = request.select(self.statements())?.into_iter().map(claim).collect();
        let placed = place::<L>(sent.files, &self.definition.record.catalog, self.listing.is_code::<L>())?;
        let code = self.code_of(placed, sent.contents).await?;
        Ok(self.job(claims, code, Scrutiny::default(), policy)?)
    }

    async fn place_again(&self, old: Job, contents: &dyn Contents, policy: Policy) -> Intake<Job> {
        self.place(&Request::of(&old.claims), Sent { files: &old.files, contents }, policy).await
    }

    fn renew(&self, old: Job, policy: Policy) -> Result<Job> {
        self.job(old.claims, old.files, Scrutiny::default(), policy)
    }

    async fn review(&self, change: &Change<'_>) -> Result<Review> {
        let (is_code, mut sent) = (self.listing.is_code::<L>(), Files::new());
        for path in change.all_written.iter().filter(|path| is_code(path)) {
            sent.insert(path.to_string(), Digest::of(change.tree.read(path).await?));
        }
        let standing = |statement: &Statement| {
            let gives = change.standing.get(&statement.id.name)?.status;
            let proof = BaseProof { claim: claim(statement), engine: L::ENGINE, gives, axioms: Vec::new() };
            (gives == L::GIVES || gives.is_second_best()).then_some(proof)
        };
        Ok(Review {
            before: self.statements().iter().filter_map(standing).collect(),
            inputs: Digest::of_json(&(&sent, &self.definition, self.scrutiny(change))),
            sent: Some(sent.into_keys().collect()),
            is_of_a_library: true,
            faults: Vec::new(),
            expected: Vec::new(),
            left_out: Vec::new(),
        })
    }

    async fn propose(
        &self,
        change: &Change<'_>,
        _: &Review,
        sent: Sent<'_>,
        policy: Policy,
    ) -> Intake<Proposal> {
        let claims = Vec::from_iter(self.statements().iter().map(claim));
        let job =
            (!claims.is_empty()).then(|| self.job(claims, sent.files.clone(), self.scrutiny(change), policy));
        Ok(Proposal { job: job.transpose()?, refusals: Vec::new() })
    }
}
