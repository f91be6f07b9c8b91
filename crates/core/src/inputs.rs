use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Digest, Files};

/// Some files, and the files of other sets.
///
/// Sets form a Merkle graph: naming a file's thousands of indirect dependencies costs no more than
/// naming its direct ones.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InputSet {
    pub files: Files,
    pub includes: BTreeSet<InputsId>,
}

impl InputSet {
    pub fn id(&self) -> InputsId {
        InputsId(Digest::of_json(self))
    }
}

/// Covers the name and bytes of every file that an [`InputSet`] reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct InputsId(pub Digest);
