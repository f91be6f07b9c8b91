//! The exports that a theorem needs, packed so that our kernel can check it with no Docker and no Rocq.
//!
//! A reader believes only the [`Stated`] part, and only because they know its digest. All else is checked
//! as if it had been submitted.

mod check;
mod gather;

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::{Digest, StatementId};
use serde::{Deserialize, Serialize};
use serde_with::base64::Base64;
use serde_with::serde_as;

pub(crate) use gather::gather;

/// Its name among the files that a check keeps.
pub const KEPT: &str = "packed";

/// Users keep it in receipts, so its JSON form is a format.
#[derive(Serialize, Deserialize)]
pub struct Packed {
    stated: Stated,
    /// The library of the theorem, if there is one.
    proof: Option<String>,
    /// What that loads beside the stated part.
    others: Exports,
}

/// All that gives a statement its meaning, and says what a proof of it may assume.
#[derive(Serialize, Deserialize)]
struct Stated {
    statement: StatementId,
    /// The one that defines it.
    library: String,
    allowed_axioms: BTreeSet<String>,
    image: Exports,
    catalog: Exports,
}

/// By the name of their library.
#[serde_as]
#[derive(Default, Serialize, Deserialize)]
struct Exports(#[serde_as(as = "BTreeMap<_, Base64>")] BTreeMap<String, Vec<u8>>);

impl Packed {
    /// The same for every proof and refutation of the statement.
    pub fn statement_digest(&self) -> Digest {
        Digest::of_json(&self.stated)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_that_was_published_stays_the_same() {
        let stated = r#"{"statement":"a/b/c","library":"A.B","allowed_axioms":["C.d"],"image":{"C":"AQ=="},"catalog":{"A.B":"Ag=="}}"#;
        let packed = format!(r#"{{"others": {{"P": "Aw=="}}, "proof": "P", "stated": {stated}}}"#);
        assert_eq!(serde_json::from_str::<Packed>(&packed).unwrap().statement_digest(), Digest::of(stated));
    }
}
