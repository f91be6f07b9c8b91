//! A file with open statements, as the service uses it.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;
use async_trait::async_trait;
use proofhouse_core::attempt::Filled;
use proofhouse_core::format::{Explanation, Harness};
use proofhouse_core::review::{Change, Proposal, Review};
use proofhouse_core::upload::{Contents, Intake, Refusal, Request, Sent};
use proofhouse_core::{Claim, ClaimKind, Digest, Files, Fraction, HarnessId, Job, Kind, Policy, Statement};
use proofhouse_rocq::{Outline, fill_in};
use serde::{Deserialize, Serialize};

use super::listing::Listing;
use super::names::{file_of, is_rocq};
use super::placement::{Loaded, loaded, place};
use super::record::Record;

#[derive(Serialize, Deserialize)]
pub struct Definition {
    pub id: HarnessId,
    pub path: String,
    pub sources: Digest,
    pub statements: Vec<Statement>,
    /// For each of those.
    pub lines: Vec<Range<usize>>,
}

pub struct Served {
    pub definition: Definition,
    pub listing: Listing,
}

fn claim(statement: &Statement) -> Claim {
    Claim { statement: statement.id.clone(), kind: ClaimKind::Proves, bound: None }
}

impl Served {
    fn job(
        &self,
        claims: Vec<Claim>,
        Loaded { files, imported }: Loaded,
        kept: Option<Vec<String>>,
        policy: Policy,
    ) -> Result<Job> {
        Ok(Record::new(&self.listing, &self.definition.path, imported, kept)?.into_job(
            self.id(),
            claims,
            files,
            policy,
        ))
    }

    fn limited(&self, policy: Policy) -> Policy {
        self.listing.limits.applied_to(policy)
    }
}

#[async_trait]
impl Harness for Served {
    fn id(&self) -> &HarnessId {
        &self.definition.id
    }

    fn statements(&self) -> &[Statement] {
        &self.definition.statements
    }

    fn trusted(&self) -> Files {
        let path = &self.definition.path;
        self.listing.files.get(path).map(|file| (path.clone(), file.source)).into_iter().collect()
    }

    fn context(&self) -> Files {
        let loaded = self.listing.closure([self.definition.path.as_str()]);
        loaded.into_iter().map(|path| (path.into(), self.listing.files[path].source)).collect()
    }

    fn explain(&self, statement: &Statement) -> Explanation {
        let Definition { path, statements, lines, .. } = &self.definition;
        let loads = self.listing.closure([path.as_str()]).into_iter().filter(|loaded| loaded != path);
        Explanation {
            lines: statements.iter().position(|own| own.id == statement.id).map(|index| lines[index].clone()),
            module: self
                .listing
                .files
                .get(path)
                .map(|file| self.listing.load_paths[file.load_path].module_of(path)),
            folder: None,
            loads: loads.map(Into::into).collect(),
            file_to_send: file_of(path).into(),
            meaning: (statement.kind == Kind::Definition)
                .then(|| "Any definition of this type will do.".into()),
            conditions: Vec::new(),
        }
    }

    fn fill_in(
        &self,
        statement: &Statement,
        _: Option<&Fraction>,
        stating: &[u8],
        script: &str,
    ) -> Result<Filled, Refusal> {
        fill_in(stating, &statement.id.name, script)
            .ok_or_else(|| Refusal::new(format!("{} is not open", statement.id)))
    }

    fn committed(&self, _: &Request, _: bool) -> Files {
        Files::new()
    }

    async fn place(&self, request: &Request, sent: Sent<'_>, policy: Policy) -> Intake<Job> {
        if request.bound.is_some() {
            return Err(Refusal::new("no statement of this catalog takes a `bound`").into());
        }
        let (challenge, claims) =
            (&self.definition.path, request.select(self.statements())?.into_iter().map(claim).collect());
        let loaded =
            loaded(Sent { files: &place(sent.files, challenge)?, ..sent }, challenge, &self.listing).await?;
        Ok(self.job(claims, loaded, None, self.limited(policy))?)
    }

    async fn place_again(&self, old: Job, contents: &dyn Contents, policy: Policy) -> Intake<Job> {
        self.place(&Request::of(&old.claims), Sent { files: &old.files, contents }, policy).await
    }

    fn renew(&self, old: Job, policy: Policy) -> Result<Job> {
        let imported = Record::of(&old)?.imported;
        self.job(old.claims, Loaded { files: old.files, imported }, None, policy)
    }

    /// What the file's dependants load is sent along, and so is any new file.
    async fn review(&self, change: &Change<'_>) -> Result<Review> {
        let concerned = self.listing.closure(self.listing.dependants(&self.definition.path));
        let is_sent = |path: &&&str| {
            is_rocq(path) && (concerned.contains(**path) || !self.listing.files.contains_key(**path))
        };
        let mut sent = Files::new();
        for path in change.all_written.iter().filter(is_sent) {
            sent.insert(path.to_string(), Digest::of(change.tree.read(path).await?));
        }
        let inputs = Digest::of_json(&(&sent, &self.listing, change.is_held));
        let (faults, before, expected, left_out, is_of_a_library) = Default::default();
        Ok(Review {
            faults,
            before,
            expected,
            left_out,
            is_of_a_library,
            sent: Some(sent.into_keys().collect()),
            inputs,
        })
    }

    /// Unless a maintainer is to look, the change must also leave all else in the catalog as it is.
    async fn propose(
        &self,
        change: &Change<'_>,
        _: &Review,
        sent: Sent<'_>,
        policy: Policy,
    ) -> Intake<Proposal> {
        let challenge = &self.definition.path;
        let Some(copy) = sent.files.get(challenge) else {
            return Ok(Proposal { job: None, refusals: Vec::new() });
        };
        let solved = Outline::of(&sent.contents.read(*copy).await?).solved();
        let claims =
            Vec::from_iter(self.statements().iter().filter(|it| solved.contains(&it.name)).map(claim));
        let mut all = Loaded { files: Files::new(), imported: BTreeSet::new() };
        let kept = Vec::from_iter(
            self.listing.dependants(challenge).into_iter().filter(|_| !change.is_held).map(String::from),
        );
        for path in kept.iter().chain([challenge]).filter(|path| sent.files.contains_key(*path)) {
            let Loaded { files, imported } = loaded(sent, path, &self.listing).await?;
            all.files.extend(files);
            all.imported.extend(imported);
        }
        let job = (!claims.is_empty()).then(|| self.job(claims, all, Some(kept), self.limited(policy)));
        Ok(Proposal { job: job.transpose()?, refusals: Vec::new() })
    }
}
