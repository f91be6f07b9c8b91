use proofhouse_core::upload::Refusal;
use proofhouse_core::{Citation, Claim, ClaimKind, Digest, Fraction, Statement, parse_yaml};
use serde::Deserialize;

/// A `proof.yaml`: what the files beside it claim.
#[derive(Clone, Debug)]
pub struct ProofFile {
    pub claim: Claim,
    /// The revision and the fingerprint of the statement that the proof was written for.
    pub revision: Option<u32>,
    pub fingerprint: Option<String>,
}

#[derive(Deserialize)]
struct Written {
    proves: Option<Citation>,
    refutes: Option<Citation>,
    bound: Option<Fraction>,
    fingerprint: Option<String>,
}

impl ProofFile {
    pub fn parse(path: &str, yaml: &[u8]) -> Result<Self, Refusal> {
        let written: Written = parse_yaml(yaml).map_err(|cause| Refusal::new(format!("{path}: {cause}")))?;
        let (kind, Citation { id: statement, revision }) = match (written.proves, written.refutes) {
            (Some(statement), None) => (ClaimKind::Proves, statement),
            (None, Some(statement)) => (ClaimKind::Refutes, statement),
            _ => return Err(Refusal::new(format!("{path} must have exactly one of `proves` and `refutes`"))),
        };
        Ok(Self {
            claim: Claim { statement, kind, bound: written.bound },
            revision,
            fingerprint: written.fingerprint,
        })
    }

    /// The text of a `proof.yaml` for a claim.
    pub fn write(claim: &Claim, fingerprint: Option<Digest>) -> String {
        let bound = claim.bound.as_ref().map(|bound| format!("bound: '{bound}'\n"));
        let fingerprint = fingerprint.map(|fingerprint| format!("fingerprint: {fingerprint}\n"));
        let start = format!("schema: oss-fuzz-theorems/proof/1\n{}: {}\n", claim.kind, claim.statement);
        [start].into_iter().chain(bound).chain(fingerprint).collect()
    }

    /// Refuses a file that was written for another version of the statement.
    pub fn check_is_current(&self, path: &str, statement: &Statement) -> Result<(), Refusal> {
        statement.check_revision(self.revision).map_err(Refusal::stale)?;
        let Some(current) = statement.fingerprint else { return Ok(()) };
        let has = match &self.fingerprint {
            Some(pinned) if pinned.parse() == Ok(current) => return Ok(()),
            Some(pinned) => format!("the fingerprint {pinned:.64}"),
            None => "no `fingerprint`".into(),
        };
        Err(Refusal::stale(format!("{path} has {has}; that of {} is {current}", statement.citation())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::upstream::names::PROOF_FILE;

    #[test]
    fn files_are_read_as_people_save_them() {
        let utf16: Vec<u8> =
            "\u{feff}proves: a/b/c\r\nbound: 0".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved: [&[u8]; 3] = [
            b"proves: a/b/c\nbound: '0'\nnew_key: [1]\n",
            b"\xef\xbb\xbfproves: a/b/c \r\nbound: 0\r\n",
            &utf16,
        ];
        for yaml in saved {
            let claim = ProofFile::parse(PROOF_FILE, yaml).unwrap().claim;
            assert_eq!((claim.statement.to_string(), claim.bound), ("a/b/c".into(), "0".parse().ok()));
        }
    }

    #[test]
    fn refusals_name_the_file_and_the_cause() {
        let cases = [
            ("proves: [", "line 1"),
            ("proves: a/b/c\nrefutes: a/b/c", "exactly one"),
            ("proves: a/b/c\nproves: a/b/d", "duplicate"),
            ("proves: a/b/c\nbound: 0.5", "not a fraction"),
            ("proves: c", "project/harness/name"),
        ];
        for (yaml, cause) in cases {
            let detail = ProofFile::parse("x/proof.yaml", yaml.as_bytes()).unwrap_err().detail;
            assert!(detail.starts_with("x/proof.yaml") && detail.contains(cause), "{detail}");
        }
    }
}
