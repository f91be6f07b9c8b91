//! From an attempt as it was sent to what a submission of the same proof would be.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;
use proofhouse_catalog::project::own_challenge;
use proofhouse_core::attempt::{Attempt, MAX_ATTEMPT};
use proofhouse_core::format::Harness;
use proofhouse_core::upload::{Intake, Refusal, Request};
use proofhouse_core::{AccountName, Citation, Digest, HarnessId, Statement, StatementId};
use tokio::task::spawn_blocking;

use crate::services::storing::Outdated;
use crate::services::{Service, Upload};

/// In bytes of JSON.
pub const MAX_LABEL: usize = 1000;

pub fn parse(sent: &str) -> Result<Attempt, Refusal> {
    if sent.len() as u64 > MAX_ATTEMPT.as_u64() {
        return Err(Refusal::too_large(format!("the attempt is larger than {MAX_ATTEMPT}")));
    }
    // Serde would take an array for the fields in their order.
    if !sent.starts_with('{') {
        return Err(Refusal::new("an attempt must be a JSON object"));
    }
    let attempt: Attempt = serde_json::from_str(sent)
        .map_err(|cause| Refusal::new(format!("the attempt is malformed: {cause}")))?;
    if attempt.label.as_ref().is_some_and(|label| label.get().len() > MAX_LABEL) {
        return Err(Refusal::new(format!("a label can have at most {MAX_LABEL} bytes")));
    }
    Ok(attempt)
}

/// That is the catalog's fault, and not the attempt's.
#[derive(Debug, thiserror::Error)]
#[error("{0} cannot be used, since its harness is broken: {1}")]
pub struct BrokenHarness(StatementId, String);

pub struct Posed {
    pub harness: Arc<dyn Harness>,
    pub request: Request,
    pub upload: Upload,
    /// The file that was made around its `proof`, and the number of lines before that.
    pub filled: Option<(Digest, u32)>,
}

/// It reads each harness only once, so it is for a short while.
pub struct Poser<'a> {
    service: &'a Service,
    account: &'a AccountName,
    harnesses: HashMap<HarnessId, Option<Arc<dyn Harness>>>,
    challenges: HashMap<Digest, Arc<dyn Harness>>,
}

impl<'a> Poser<'a> {
    pub fn new(service: &'a Service, account: &'a AccountName) -> Self {
        Self { service, account, harnesses: HashMap::new(), challenges: HashMap::new() }
    }

    pub async fn pose(&mut self, attempt: &Attempt) -> Intake<Posed> {
        let (harness, mut request) = self.target_of(attempt).await?;
        request.bound = attempt.bound.clone();
        let (statements, mut upload) = (request.select(harness.statements())?, Upload::new()?);
        let (name, mut filled) = (harness.explain(statements[0]).file_to_send, None);
        match (&attempt.proof, &attempt.solution, &statements[..]) {
            (Some(_), Some(_), _) => {
                return Err(Refusal::new("send `proof` or `solution`, and not both").into());
            }
            (Some(script), None, [statement]) => {
                let stating = match &attempt.challenge {
                    Some(challenge) => challenge.clone().into(),
                    None => self.file_of(&*harness, statement).await?,
                };
                let file = harness.fill_in(statement, attempt.bound.as_ref(), &stating, script)?;
                upload.add_file(&name, &file.text[..])?;
                filled = Some((Digest::of(&file.text), file.lines_before));
            }
            (Some(_), None, _) => {
                return Err(Refusal::new(
                    "the challenge has several open theorems; name one as `statement`, or send a `solution`",
                )
                .into());
            }
            (None, Some(solution), _) => upload.add_file(&name, solution.as_bytes())?,
            (None, None, _) => {}
        }
        attempt.files.iter().flatten().try_for_each(|(path, text)| upload.add_file(path, text.as_bytes()))?;
        if upload.files().is_empty() {
            return Err(Refusal::new("the attempt has neither a `proof` nor a `solution`").into());
        }
        Ok(Posed { harness, request, upload, filled })
    }

    /// The request names at least one of the harness's statements, and no other.
    async fn target_of(&mut self, attempt: &Attempt) -> Intake<(Arc<dyn Harness>, Request)> {
        let mut request = Request::default();
        let harness = match (&attempt.challenge, &attempt.statement) {
            (Some(challenge), name) => {
                let harness = self.own(challenge).await?;
                let is_named = |it: &&Statement| {
                    name.as_ref().is_none_or(|name| *name == it.name || *name == it.id.to_string())
                };
                request
                    .statements
                    .extend(harness.statements().iter().filter(is_named).map(|it| it.id.clone()));
                if let (Some(name), true) = (name, request.statements.is_empty()) {
                    return Err(Refusal::new(format!("the challenge has no open theorem {name:.400}")).into());
                }
                harness
            }
            (None, Some(cited)) => {
                let citation: Citation = cited.parse().map_err(Refusal::new)?;
                let harness = self.of_the_catalog(&citation).await?;
                request.add(citation);
                harness
            }
            (None, None) => {
                return Err(Refusal::new("the attempt has neither a `statement` nor a `challenge`").into());
            }
        };
        request.harness()?;
        Ok((harness, request))
    }

    async fn own(&mut self, challenge: &str) -> Intake<Arc<dyn Harness>> {
        let digest = Digest::of(challenge);
        if !self.challenges.contains_key(&digest) {
            let (challenge, account) = (challenge.to_owned(), self.account.clone());
            let read = spawn_blocking(move || own_challenge(&challenge, &account));
            self.challenges.insert(digest, read.await.context("reading a challenge broke off")??.into());
        }
        Ok(self.challenges[&digest].clone())
    }

    async fn of_the_catalog(&mut self, Citation { id, .. }: &Citation) -> Intake<Arc<dyn Harness>> {
        if !self.harnesses.contains_key(&id.harness) {
            self.harnesses
                .insert(id.harness.clone(), self.service.harness(&id.harness).await?.map(Arc::from));
        }
        match &self.harnesses[&id.harness] {
            Some(harness) if harness.statements().iter().any(|known| known.id == *id) => Ok(harness.clone()),
            _ => Err(match self.service.why_left_out(&id.harness).await? {
                Some(problem) => anyhow::Error::new(BrokenHarness(id.clone(), problem.to_string())).into(),
                None => Refusal::new(format!("there is no statement {id}")).into(),
            }),
        }
    }

    async fn file_of(
        &self,
        harness: &dyn Harness,
        Statement { path, .. }: &Statement,
    ) -> anyhow::Result<Vec<u8>> {
        // A statement that a build generates has no file.
        let Some(blob) = harness.trusted().get(path).copied() else { return Ok(Vec::new()) };
        self.service.read_catalog_file(path, blob).await.context(Outdated(path.clone()))
    }
}
