//! What this format calls things, and which names it allows.

use proofhouse_core::{
    Claim, ClaimKind, Digest, Files, HarnessId, InvalidName, Owner, StatementName, in_folder, is_file_name,
};
use proofhouse_rocq::is_identifier;

pub const ALLOWED_AXIOMS: &str = "toolchain/allowed-axioms.txt";
pub const RELEASE: &str = "release.yaml";
pub const PROOF_FILE: &str = "proof.yaml";
pub const EXPECTATION: &str = "expect.yaml";
pub const INPUT: &str = "input.bin";
pub const CONTROL: &str = "control.bin";
/// The folder that a harness's proofs share.
pub const LIBRARY: &str = "lib";
/// The module of a harness that defines its statements.
pub const STATEMENTS: &str = "Statements";

pub fn harness_id(project: &str, name: &str) -> Result<HarnessId, InvalidName> {
    if !is_file_name(project) || project.contains(|c: char| c.is_uppercase() || ".+".contains(c)) {
        return Err(InvalidName::new(project, "a project's name"));
    }
    if !is_file_name(name) {
        return Err(InvalidName::new(name, "a harness's name"));
    }
    HarnessId::new(project, name)
}

/// It is also the name of a proof's folder, and of a Rocq module.
pub fn statement_name(text: &str) -> Result<StatementName, InvalidName> {
    let is_word = text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'));
    match is_word && text.len() <= 100 && !matches!(text, LIBRARY | "provenance") {
        true => text.parse(),
        false => Err(InvalidName::new(text, "a statement's name")),
    }
}

/// Whether `text` can start a catalog's logical paths.
pub fn is_namespace(text: &str) -> bool {
    is_identifier(text) && !text.contains('\'')
}

/// The two components that a harness adds to a logical path: `json-c` is `json_c`, and `7zip` is `h_7zip`.
pub fn logical_path(harness: &HarnessId) -> String {
    let identifier = |name: &str| {
        let prefix = if name.starts_with(|c: char| c.is_ascii_digit()) { "h_" } else { "" };
        prefix.to_owned() + &name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    };
    format!("{}.{}", identifier(harness.project()), identifier(harness.name()))
}

/// Where build rules find one of a harness's binaries, from the catalog's root.
pub fn binary_path(harness: &HarnessId, file: &str) -> String {
    format!("projects/{}/bin/{}/{file}", harness.project(), harness.name())
}

/// Whether a file directly in a project's folder is a contributor's.
pub fn is_contributed_to_a_project(name: &str) -> bool {
    name == "README.md" || name.ends_with("-proofs.opam")
}

pub fn is_patch(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| ["patch", "diff"].contains(&&*end.to_ascii_lowercase()))
}

/// The file that holds the theorem or the expected runs, from the harness's folder of such claims.
pub fn main_file(claim: &Claim) -> String {
    claim.own_path(match claim.kind {
        ClaimKind::Proves => "Proof.v",
        ClaimKind::Refutes => "Refutation.v",
        ClaimKind::Counterexample => EXPECTATION,
    })
}

pub fn theorem(claim: &Claim) -> String {
    format!("{}_{}", claim.statement.name, if claim.kind == ClaimKind::Proves { "holds" } else { "refuted" })
}

/// Of a placed file. `None` for one that belongs to no proof, such as a build record.
pub fn owner_of(path: &str) -> Option<Owner> {
    match path.split_once('/')?.0 {
        LIBRARY => Some(Owner::Library),
        folder => statement_name(folder).ok().map(Owner::Statement),
    }
}

/// The same, if it is one that gets compiled.
pub fn rocq_source_owner(path: &str) -> Option<Owner> {
    owner_of(path.strip_suffix(".v")?)
        .filter(|owner| *owner == Owner::Library || path.matches('/').count() == 1)
}

/// Identifies a proof, whoever sent it and whatever was sent beside it.
pub fn proof_digest(claim: &Claim, files: &Files) -> Digest {
    let files = in_folder(files, LIBRARY).chain(claim.own_files(files));
    Digest::of_json(&(claim, Vec::from_iter(files.filter(|(path, _)| !path.ends_with("/dune")))))
}

/// A proof is its Rocq files, and a counterexample its input.
pub fn identity(claim: &Claim, files: &Files) -> Files {
    let own = claim.own_files(files).filter(|(path, _)| match claim.kind {
        ClaimKind::Counterexample => **path == claim.own_path(INPUT),
        _ => rocq_source_owner(path).is_some(),
    });
    own.map(|(path, blob)| (path.clone(), *blob)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_harness_maps_to_rocq_names() {
        assert_eq!(logical_path(&harness_id("7zip-c", "Fuzz.Target++").unwrap()), "h_7zip_c.Fuzz_Target__");
    }

    #[test]
    fn it_allows_fewer_names_than_an_id_may_have() {
        assert!(
            [("A", "b"), ("a.b", "c"), ("a", "b'"), ("a", "_b")]
                .iter()
                .all(|(project, name)| harness_id(project, name).is_err())
        );
        assert!(
            ["lib", "provenance", "1", "Upper", "a.b", "a'"].iter().all(|name| statement_name(name).is_err())
        );
    }
}
