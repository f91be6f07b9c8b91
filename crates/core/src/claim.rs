use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;

use crate::{Digest, Files, Fraction, StatementId, StatementName};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ClaimKind {
    Proves,
    Refutes,
    Counterexample,
}

/// What a submission says of one statement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Claim {
    pub statement: StatementId,
    pub kind: ClaimKind,
    pub bound: Option<Fraction>,
}

impl Claim {
    /// Those of a job's files that are this claim's alone. A format places them under the statement's name.
    pub fn own_files<'a>(
        &self,
        files: &'a Files,
    ) -> impl Iterator<Item = (&'a String, &'a Digest)> + use<'a> {
        in_folder(files, self.statement.name.as_str())
    }

    /// The path of one of those.
    pub fn own_path(&self, file: &str) -> String {
        format!("{}/{file}", self.statement.name)
    }
}

pub fn in_folder<'a>(
    files: &'a Files,
    folder: &str,
) -> impl Iterator<Item = (&'a String, &'a Digest)> + use<'a> {
    // `0` is the character after `/`.
    files.range(format!("{folder}/")..format!("{folder}0"))
}

/// Whose a submitted file is. A failure in it rejects the owner's claims.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    /// All claims share it.
    Library,
    Statement(StatementName),
}
