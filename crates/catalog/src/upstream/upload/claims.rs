//! What a submission claims, from its form fields, its `proof.yaml` files and the catalog.

use std::collections::HashMap;

use proofhouse_core::upload::Refusal;
use proofhouse_core::{Claim, ClaimKind, Digest, Files, Fraction, Kind, Statement};

use super::ProofFile;
use crate::upstream::names::{PROOF_FILE, main_file, theorem};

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
        false => files.contains_key(&main_file(claim)),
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
        let (file, theorem) = (main_file(&claim), theorem(&claim));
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
