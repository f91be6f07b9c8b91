//! What a submission claims, from its form fields, its `proof.yaml` files and the catalog.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use super::{MAX_CLAIMS, PROOF_FILE, ProofFile, Refusal};
use crate::catalog::{Kind, Statement};
use crate::{Citation, Claim, ClaimKind, Digest, Files, Fraction, HarnessId, StatementId};

/// What a submitter says beside the files.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// When empty, the `proof.yaml` files decide.
    pub statements: BTreeSet<StatementId>,
    /// Those of them that were given with a revision.
    pub cited: Vec<Citation>,
    pub bound: Option<Fraction>,
    /// For each step, in place of the service's longer limit.
    pub timeout: Option<Duration>,
}

impl Request {
    pub fn add(&mut self, citation: Citation) {
        self.statements.insert(citation.id.clone());
        self.cited.extend(citation.revision.is_some().then_some(citation));
    }

    /// Picks its statements from those of its harness.
    pub fn select<'a>(&self, known: &'a [Statement]) -> Result<Vec<&'a Statement>, Refusal> {
        let selected =
            Vec::from_iter(known.iter().filter(|statement| self.statements.contains(&statement.id)));
        for statement in &selected {
            let mut cited = self.cited.iter().filter(|citation| citation.id == statement.id);
            cited
                .try_for_each(|citation| statement.check_revision(citation.revision))
                .map_err(Refusal::stale)?;
        }
        Ok(selected)
    }

    /// The one harness that the statements belong to.
    pub fn harness(&self) -> Result<&HarnessId, Refusal> {
        let (Some(first), Some(last)) = (self.statements.first(), self.statements.last()) else {
            return Err(Refusal::new(
                "nothing is claimed: send a `statement` field, or a proof.yaml beside each proof",
            ));
        };
        if first.harness != last.harness {
            return Err(Refusal::new(format!(
                "{first} and {last} belong to different harnesses; send one submission for each"
            )));
        }
        if self.statements.len() > MAX_CLAIMS {
            return Err(Refusal::too_large(format!(
                "a submission can claim at most {MAX_CLAIMS} statements"
            )));
        }
        Ok(&first.harness)
    }
}

/// One claim for each of `statements`. `yaml` holds the bytes of the `proof.yaml` files among `files`.
pub fn claims(
    statements: &[&Statement],
    bound: Option<&Fraction>,
    files: &Files,
    yaml: &HashMap<Digest, Vec<u8>>,
) -> Result<Vec<Claim>, Refusal> {
    let may_be_bounded = |statement: &&Statement| matches!(statement.kind, Kind::Bound | Kind::Other(_));
    let some_take_the_bound = statements.iter().any(may_be_bounded);
    let claim = |statement: &&Statement| {
        if !statement.status.takes_proofs() {
            return Err(Refusal::new(format!(
                "{} has the status {}, and takes no proof",
                statement.id, statement.status
            )));
        }
        let mut claim = stated_claim(statement, files, yaml)?;
        match (&claim.bound, bound.filter(|_| may_be_bounded(statement) || !some_take_the_bound)) {
            (Some(written), Some(sent)) if written != sent => {
                return Err(Refusal::new(format!(
                    "the `bound` field is {sent}, but {PROOF_FILE} says {written}"
                )));
            }
            (None, sent) => claim.bound = sent.cloned(),
            _ => {}
        }
        check(&claim, statement).map_err(|cause| Refusal::new(format!("{} {cause}", statement.id)))?;
        Ok(claim)
    };
    statements.iter().map(claim).collect()
}

/// The claim that a statement's folder makes.
fn stated_claim(
    statement: &Statement,
    files: &Files,
    yaml: &HashMap<Digest, Vec<u8>>,
) -> Result<Claim, Refusal> {
    let id = &statement.id;
    let path = format!("{}/{PROOF_FILE}", id.name);
    let [proof, refutation] = [ClaimKind::Proves, ClaimKind::Refutes].map(|kind| Claim {
        statement: id.clone(),
        kind,
        bound: None,
    });
    // Which files of code are needed is for the engine to say.
    let is_backed = |claim: &Claim| match statement.kind.is_of_code() {
        true => claim.kind == ClaimKind::Proves,
        false => files.contains_key(&claim.main_file()),
    };
    let claim = match files.get(&path).and_then(|digest| yaml.get(digest)) {
        Some(bytes) => {
            let file = ProofFile::parse(&path, bytes)?;
            if file.claim.statement != *id {
                return Err(Refusal::new(format!(
                    "{path} claims {}, but is in the folder of {id}",
                    file.claim.statement
                )));
            }
            file.check_is_current(&path, statement)?;
            file.claim
        }
        None if !is_backed(&refutation) => proof,
        None if !is_backed(&proof) => refutation,
        None => {
            return Err(Refusal::new(format!(
                "{}/ has both Proof.v and Refutation.v, and no {PROOF_FILE} to choose",
                id.name
            )));
        }
    };
    if !is_backed(&claim) && statement.kind.is_of_code() {
        return Err(Refusal::new(format!("{id} is about the code that is sent, and cannot be refuted")));
    }
    if !is_backed(&claim) {
        let (file, theorem) = (claim.main_file(), claim.theorem());
        return Err(Refusal::new(format!("{file} is missing; it must hold the theorem {theorem}")));
    }
    Ok(claim)
}

fn check(claim: &Claim, statement: &Statement) -> Result<(), String> {
    match (&statement.kind, claim.kind, &claim.bound) {
        (Kind::Bound, ClaimKind::Refutes, _) | (Kind::Other(_), ClaimKind::Refutes, Some(_)) => {
            Err("is a bound, which holds for some fraction and cannot be refuted".into())
        }
        (Kind::Bound, _, None) => {
            Err(format!("needs a bound: send a `bound` field such as 1/1000, or put one in {PROOF_FILE}"))
        }
        (Kind::Bound | Kind::Other(_), _, _) | (_, _, None) => Ok(()),
        (kind, _, Some(_)) => Err(format!("is of kind {kind}, which takes no bound")),
    }
}
