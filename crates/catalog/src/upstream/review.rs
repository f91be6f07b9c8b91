//! A harness's folder of proofs or of counterexamples, as a pull request would leave it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use proofhouse_core::pull_request::BaseProof;
use proofhouse_core::review::{Change, Review};
use proofhouse_core::upload::{Intake, Refusal, Request, Sent};
use proofhouse_core::{
    Claim, ClaimKind, Diagnostic, Digest, Kind, Owner, Statement, StatementName, Status, is_litter,
    parse_yaml,
};

use super::Layout;
use super::names::{
    CONTROL, EXPECTATION, INPUT, LIBRARY, PROOF_FILE, owner_of, proof_digest, rocq_source_owner,
};
use super::record::Record;
use super::tree::{Expectation, Harness, settled_by};
use super::upload::{self, Counterexamples, Placed, read_claim_files};

pub struct Reviewer<'a> {
    pub harness: &'a Harness,
    pub layout: Layout,
    pub change: &'a Change<'a>,
}

/// The claims that can be checked, their files, and why the others cannot.
type Proposed = (Vec<Claim>, Placed, Vec<Diagnostic>);

impl Reviewer<'_> {
    fn is_of_counterexamples(&self) -> bool {
        self.change.folder.kind == ClaimKind::Counterexample
    }

    pub async fn review(&self) -> Result<Review> {
        let mut faults = Vec::new();
        let changed = self.changed_statements(&mut faults);
        let expectations = self.expectations(&mut faults).await?;
        self.refuse_contradictions(&expectations, &changed, &mut faults).await?;

        let (claims, left_out, expected) = match self.is_of_counterexamples() {
            // The tree also has the folders of nothing but litter, which an upload leaves out.
            true => (self.base_counterexamples(), Vec::new(), expectations.into_keys().collect()),
            false => self.base_proofs().await.map(|(claims, left_out)| (claims, left_out, Vec::new()))?,
        };
        let record = Record::new(self.harness, &[], self.layout);
        let base_proof = |claim: Claim| BaseProof {
            engine: record.toolchain(claim.kind).engine,
            gives: record.gives(&claim),
            axioms: self
                .change
                .axioms
                .get(&claim.statement)
                .filter(|_| !self.is_of_counterexamples())
                .cloned()
                .unwrap_or_default(),
            claim,
        };
        let inputs = Digest::of_json(&(&self.harness.sources, &self.harness.statements, &left_out));
        Ok(Review {
            faults,
            before: claims.into_iter().map(base_proof).collect(),
            expected,
            left_out,
            sent: None,
            is_of_a_library: false,
            inputs,
        })
    }

    /// Those whose folders are written to. Any other folder, but for those that proofs share, is a fault.
    fn changed_statements(&self, faults: &mut Vec<Diagnostic>) -> Vec<&StatementName> {
        let shared: &[&str] = if self.is_of_counterexamples() { &[] } else { &[LIBRARY, "provenance"] };
        let (mut seen, mut changed) = (BTreeSet::from_iter(shared.iter().copied()), Vec::new());
        for path in self.change.written.iter().filter(|path| !path.split('/').any(is_litter)) {
            let Some((name, _)) = path.split_once('/').filter(|(name, _)| seen.insert(*name)) else {
                continue;
            };
            let message =
                match self.harness.statements.iter().find(|statement| statement.id.name.as_str() == name) {
                    Some(statement) if statement.status.takes_proofs() => {
                        changed.push(&statement.id.name);
                        continue;
                    }
                    Some(Statement { id, status, .. }) => format!("{id} has the status {status}"),
                    None => format!("the base branch has no statement {}/{name}", self.harness.id),
                };
            faults.push(Diagnostic::new(message).at(format!("{}/{path}", self.change.folder.path), None));
        }
        changed
    }

    /// Those of the merged tree. One that cannot be read would take its whole harness out of the catalog.
    async fn expectations(
        &self,
        faults: &mut Vec<Diagnostic>,
    ) -> Result<BTreeMap<StatementName, Expectation>> {
        let (tree, folder, mut found) =
            (self.change.tree, self.layout.counterexamples(&self.harness.id), BTreeMap::new());
        if !tree.has(&folder).await? {
            return Ok(found);
        }
        for name in self.harness.statements.iter().map(|statement| &statement.id.name) {
            let path = format!("{folder}/{name}/{EXPECTATION}");
            if tree.has(&path).await? {
                match parse_yaml(&tree.read(&path).await?)
                    .and_then(|parsed: Option<_>| parsed.ok_or("this is empty, or no file".into()))
                {
                    Ok(expectation) => drop(found.insert(name.clone(), expectation)),
                    Err(cause) => faults.push(Diagnostic::new(cause).at(path, None)),
                }
            } else if tree.has(&format!("{folder}/{name}")).await? {
                found.insert(name.clone(), Expectation::default());
            }
        }
        Ok(found)
    }

    /// A statement with both a proof and a counterexample is a fault, if either is among the `changed`.
    async fn refuse_contradictions(
        &self,
        expectations: &BTreeMap<StatementName, Expectation>,
        changed: &[&StatementName],
        faults: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        let (harness, settled) = (&self.harness.id, settled_by(expectations, &self.harness.statements));
        for (name, source) in
            settled.iter().filter(|(name, source)| changed.contains(name) || changed.contains(source))
        {
            let is_proved_by_an_upload =
                self.change.standing.get(name).is_some_and(|row| {
                    row.status == Status::Proved && row.is_in_the_repository != Some(true)
                });
            if is_proved_by_an_upload
                || self.change.tree.has(&format!("{}/{name}/Proof.v", self.layout.proofs(harness))).await?
            {
                faults.push(Diagnostic::new(format!(
                    "{harness}/{name} would have both a proof and a counterexample, in the folder {source}"
                )));
            }
        }
        Ok(())
    }

    fn base_counterexamples(&self) -> Vec<Claim> {
        let folders = &self.harness.committed_counterexamples.folders;
        let settled =
            self.harness.statements.iter().filter(|statement| {
                statement.kind == Kind::Halts && folders.contains_key(&statement.id.name)
            });
        settled
            .map(|statement| Claim {
                statement: statement.id.clone(),
                kind: ClaimKind::Counterexample,
                bound: None,
            })
            .collect()
    }

    /// Also gives those that are [left out](Review::left_out).
    async fn base_proofs(&self) -> Result<(Vec<Claim>, Vec<Digest>)> {
        let (mut claims, mut left_out) = (Vec::new(), Vec::new());
        for (name, claim) in self
            .harness
            .committed
            .iter()
            .filter_map(|(name, committed)| Some((name, committed.claim.as_ref().ok()?)))
        {
            let has_no_status =
                self.change.standing.get(name).is_some_and(|row| row.is_in_the_repository.is_none());
            let may_be_a_finding = has_no_status && !self.harness.sources.tasks.is_empty();
            if may_be_a_finding
                && self.change.tree.has(&format!("{}/{name}", self.change.folder.path)).await?
            {
                left_out.push(proof_digest(claim, &self.harness.proofs));
            } else {
                claims.push(claim.clone());
            }
        }
        Ok((claims, left_out))
    }

    pub async fn propose(&self, review: &Review, sent: Sent<'_>) -> Intake<Proposed> {
        match self.is_of_counterexamples() {
            true => self.propose_counterexamples(&review.expected, sent).await,
            false => self.propose_proofs(&review.left_out, sent).await,
        }
    }

    async fn propose_proofs(&self, left_out: &[Digest], sent: Sent<'_>) -> Intake<Proposed> {
        let place = |names: Vec<StatementName>| {
            upload::place(sent.files, &self.harness.id, &names.into_iter().collect())
        };
        let Placed { files, .. } =
            place(self.harness.statements.iter().map(|statement| statement.id.name.clone()).collect())?;
        let yaml = read_claim_files(Sent { files: &files, ..sent }).await?;
        let is_telling = |path: &&String| {
            rocq_source_owner(path).is_some()
                || path.split_once('/').is_some_and(|(_, rest)| rest == PROOF_FILE)
        };
        let claimed = BTreeSet::from_iter(files.keys().filter(is_telling).filter_map(|path| owner_of(path)));

        let (mut claims, mut refusals) = (Vec::new(), Vec::new());
        for statement in self
            .harness
            .statements
            .iter()
            .filter(|it| claimed.contains(&Owner::Statement(it.id.name.clone())))
        {
            match upload::claims(&[statement], None, &files, &yaml) {
                Ok(claim) => claims.extend(claim),
                Err(refusal) => {
                    let mut own =
                        files.keys().filter(|path| path.starts_with(&format!("{}/", statement.id.name)));
                    let file = own.clone().find(|path| path.ends_with(PROOF_FILE)).or(own.next());
                    let path = format!("{}/{}", self.change.folder.path, file.map_or("", String::as_str));
                    refusals.push(Diagnostic::new(format!("{}: {refusal}", refusal.reason)).at(path, None));
                }
            }
        }
        claims.retain(|claim| !left_out.contains(&proof_digest(claim, &files)));
        let placed = place(claims.iter().map(|claim| claim.statement.name.clone()).collect())?;
        Ok((claims, placed, refusals))
    }

    /// The tables go by a folder's being there, so each of `folders` has to hold a counterexample that is run.
    async fn propose_counterexamples(&self, folders: &[StatementName], sent: Sent<'_>) -> Intake<Proposed> {
        let found = Counterexamples::find(sent.files, &read_claim_files(sent).await?)?;
        let request = Request { statements: found.statements().cloned().collect(), ..Request::default() };
        let (claims, placed) = found.claims(&request.select(&self.harness.statements)?)?;
        if let Some(name) =
            folders.iter().find(|name| claims.iter().all(|claim| claim.statement.name != **name))
        {
            let cause = format!("it needs {EXPECTATION}, {INPUT} and {CONTROL}, and no Rocq file");
            return Err(Refusal::new(format!(
                "the folder {name} holds no counterexample to {name}: {cause}"
            ))
            .into());
        }
        Ok((claims, placed, Vec::new()))
    }
}
