//! What a solution may fill in, and what it may rest on.

use std::collections::BTreeSet;

use proofhouse_kernel::{Challenge, Name};
use serde::{Deserialize, Serialize};

use crate::names::parse_allowed_axioms;
use crate::source::{Assumptions, is_in_an_argument};

const USUAL_AXIOMS: &[u8] = include_bytes!("../default-axioms.txt");

/// Those of the image's libraries that are allowed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Axioms {
    /// `None` for the usual ones.
    pub listed: Option<BTreeSet<String>>,
    pub extra: BTreeSet<String>,
}

impl Axioms {
    pub fn all(&self) -> BTreeSet<String> {
        &self.listed.clone().unwrap_or_else(|| parse_allowed_axioms(USUAL_AXIOMS)) | &self.extra
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Terms {
    pub axioms: Axioms,
    pub assumptions: Assumptions,
}

impl Terms {
    pub fn posed(self) -> impl Challenge {
        Posed { axioms: self.axioms.all(), assumptions: self.assumptions }
    }
}

struct Posed {
    axioms: BTreeSet<String>,
    assumptions: Assumptions,
}

impl Challenge for Posed {
    fn is_open(&self, assumption: &Name) -> bool {
        self.assumptions.is_open(assumption)
    }

    fn is_granted(&self, assumption: &Name, place: &Name) -> bool {
        self.assumptions.is_granted(assumption, place)
    }

    fn is_a_hypothesis(&self, assumption: &Name) -> bool {
        is_in_an_argument(&assumption.path)
    }

    fn allowed_axioms(&self) -> &BTreeSet<String> {
        &self.axioms
    }
}
