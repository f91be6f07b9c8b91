use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Claim, Digest, Files, FormatName, HarnessId, Policy, Status, ToolchainName};

/// What is kept of a submission, from which its format makes the [problem](crate::Problem). Its JSON form is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    #[serde(default)]
    pub format: FormatName,
    pub harness: HarnessId,
    pub claims: Vec<Claim>,
    /// The untrusted side, as the format has placed it.
    pub files: Files,
    /// Those of the harness's [pinned files](crate::catalog::Download) that are published, by path from the catalog's root.
    pub binaries: Files,
    /// Why nothing can be judged, such as a binary that does not match its pin.
    pub obstacle: Option<String>,
    pub policy: Policy,
    /// The trusted side as it stood when the submission arrived, in the format's own terms.
    #[serde(flatten)]
    pub record: Map<String, Value>,
}

/// What the store has to know of a job, to tell when its verdicts count.
pub struct Filing {
    pub toolchain: ToolchainName,
    /// In the order of the job's claims.
    pub claims: Vec<FiledClaim>,
}

pub struct FiledClaim {
    /// The catalog's share of its verdict's basis.
    pub sources: Digest,
    /// Identifies the proof, whoever sent it and whatever was sent beside it.
    pub proof: Digest,
    /// The status that an acceptance shows.
    pub gives: Status,
}
