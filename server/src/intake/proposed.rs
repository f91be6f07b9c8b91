//! A harness's whole folder of proofs or of counterexamples, as a pull request would leave it.

use std::collections::BTreeSet;

use proofhouse_core::catalog::Harness;
use proofhouse_core::counterexample::{CONTROL, EXPECTATION, INPUT};
use proofhouse_core::upload::{
    self as rules, Counterexamples, Owner, PROOF_FILE, Refusal, Request, rocq_source_owner,
};
use proofhouse_core::{Diagnostic, Files, Job, StatementName};
use proofhouse_store::Scope;

use super::{Result, Upload};
use crate::Service;

pub struct Proposed {
    /// `None` if there is no proof to check.
    pub job: Option<Job>,
    pub refusals: Vec<Diagnostic>,
}

impl Service {
    /// Claims every statement that has a proof in `upload`. One that is refused does not hide the others.
    pub(crate) async fn proposed_job(&self, harness: &Harness, upload: &Upload) -> Result<Proposed> {
        let known = harness.statements.iter().map(|statement| statement.id.name.clone()).collect();
        let placed = rules::place(upload.files(), &harness.id, &known)?;
        let yaml = self.read_claim_files(&placed.files, Some(upload)).await?;
        let telling = |path: &&String| {
            rocq_source_owner(path).is_some()
                || path.split_once('/').is_some_and(|(_, rest)| rest == PROOF_FILE)
        };
        let claimed =
            BTreeSet::from_iter(placed.files.keys().filter(telling).filter_map(|path| Owner::of(path)));

        let (mut claims, mut refusals) = (Vec::new(), Vec::new());
        for statement in &harness.statements {
            let name = &statement.id.name;
            if !claimed.contains(&Owner::Statement(name.clone())) {
                continue;
            }
            match rules::claims(&[statement], None, &placed.files, &yaml) {
                Ok(claim) => claims.extend(claim),
                Err(refusal) => {
                    let mut own = placed.files.keys().filter(|path| path.starts_with(&format!("{name}/")));
                    let file = own.clone().find(|path| path.ends_with(PROOF_FILE)).or(own.next());
                    let path =
                        format!("{}/{}", placed.layout.proofs(&harness.id), file.map_or("", String::as_str));
                    refusals.push(Diagnostic::new(format!("{}: {refusal}", refusal.reason)).at(path, None));
                }
            }
        }
        if claims.is_empty() {
            return Ok(Proposed { job: None, refusals });
        }
        let files = rules::place(
            upload.files(),
            &harness.id,
            &claims.iter().map(|claim| claim.statement.name.clone()).collect(),
        )?
        .files;
        self.publish(upload, &files).await?;
        Ok(Proposed { job: Some(self.job(harness, claims, files, placed.layout).await?), refusals })
    }

    /// The tables go by a folder's being there, so each of `folders` has to hold a counterexample that is run.
    pub(crate) async fn proposed_counterexamples(
        &self,
        harness: &Harness,
        upload: &Upload,
        folders: &[StatementName],
    ) -> Result<Proposed> {
        let yaml = self.read_claim_files(upload.files(), Some(upload)).await?;
        let found = Counterexamples::find(upload.files(), &yaml)?;
        let request = Request { statements: found.statements().cloned().collect(), ..Request::default() };
        let (claims, placed) = found.claims(&request.select(&harness.statements)?)?;
        if let Some(name) =
            folders.iter().find(|name| claims.iter().all(|claim| claim.statement.name != **name))
        {
            let cause = format!("it needs {EXPECTATION}, {INPUT} and {CONTROL}, and no Rocq file");
            return Err(Refusal::new(format!(
                "the folder {name} holds no counterexample to {name}: {cause}"
            ))
            .into());
        }
        if claims.is_empty() {
            return Ok(Proposed { job: None, refusals: Vec::new() });
        }
        self.publish(upload, &placed.files).await?;
        Ok(Proposed {
            job: Some(self.job(harness, claims, placed.files, placed.layout).await?),
            refusals: Vec::new(),
        })
    }

    async fn publish(&self, upload: &Upload, files: &Files) -> anyhow::Result<()> {
        let held = self.held_of(&Scope::Public, upload).await?;
        self.store(
            &Scope::Public,
            upload,
            files.values().filter(|blob| !held.contains_key(blob)).copied().collect(),
        )
        .await
    }
}
