//! What a step asks our kernel.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bytesize::ByteSize;
use proofhouse_core::step::{INPUT_ROOT, OUTPUT_ROOT, Outcome, StepSpec, Steps};
use proofhouse_core::{Claim, ClaimKind, Command, Fraction, StatementId};
use proofhouse_kernel::{Bound, Essence, Finding, Folders, Goal, Name, Refusal};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::terms::Terms;
use crate::toolchain::{EXPORTED_LIBRARIES, OUTPUT, program};

/// The folders of exports among a step's inputs. Only the last is untrusted.
pub const LIBRARIES: &str = "libraries";
pub const CATALOG: &str = "catalog";
pub const SUBMITTED: &str = "submitted";
/// The catalog's list, among the inputs of a step that needs it.
pub const ALLOWED_AXIOMS: &str = "axioms";

const QUESTION: &str = "question.json";
const MAX_ANSWER: ByteSize = ByteSize::mib(64);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// The answer is a [`Checked`] for each, in order.
    Check { folders: Folders, libraries: Vec<String> },
    /// The answer is a [`Finding`].
    Audit { folders: Folders, goal: Goal },
    /// The answer is a [`Judged`].
    Judge { folders: Folders, goal: Goal, theorem: Name },
    /// The answer is a [`Solved`](proofhouse_kernel::Solved) for each statement. Each says whether it is in a section.
    Solve { folders: Folders, library: String, terms: Terms, statements: Vec<(String, bool)> },
    /// The answer is the [`Finding`] against it, if there is one.
    Merge { folders: Folders, library: String, terms: Terms },
    /// The answer is a [`Packed`](crate::packed::Packed).
    Pack { folders: Folders, wanted: Wanted },
    /// The answer is a [`Survey`](crate::survey::Survey).
    Survey { prefixes: Vec<String> },
}

#[derive(Serialize, Deserialize)]
pub struct Judged {
    pub finding: Finding,
    /// Of a theorem that holds.
    pub essence: Option<Essence>,
}

#[derive(Serialize, Deserialize)]
pub struct Wanted {
    pub statement: StatementId,
    pub library: String,
    pub proof: Option<String>,
}

impl Question {
    /// Makes `spec` end by asking this. The answer is its one output.
    pub fn asked_in(&self, mut spec: StepSpec) -> StepSpec {
        let ask = Command::own(program()).with(["kernel", "answer"]);
        spec.commands.push(ask.reading(QUESTION).writing(format!("{OUTPUT_ROOT}/{OUTPUT}")));
        spec.texts.insert(QUESTION.into(), serde_json::to_string(self).expect("it is plain data"));
        spec
    }
}

/// The answer of a step that asked a question, if it came to one.
pub async fn answer_of<T: DeserializeOwned>(steps: &impl Steps, outcome: &Outcome) -> Result<Option<T>> {
    let Some(answer) = outcome.output(OUTPUT) else { return Ok(None) };
    Ok(serde_json::from_slice(&steps.read_start(answer, MAX_ANSWER).await?).ok())
}

/// Where a step finds exports. Those of the libraries are among its inputs unless the image has them.
pub fn folders(image_has_libraries: bool) -> Folders {
    let input = |folder| Path::new(INPUT_ROOT).join(folder);
    Folders {
        libraries: vec![if image_has_libraries {
            PathBuf::from(EXPORTED_LIBRARIES)
        } else {
            input(LIBRARIES)
        }],
        catalog: Some(input(CATALOG)),
        submitted: Some(input(SUBMITTED)),
    }
}

/// What `claim` needs a theorem of. `statements` is the module that defines its statement.
pub fn goal(statements: &str, claim: &Claim) -> Goal {
    let bound = |bound: &Fraction| Bound {
        numerator: bound.numerator().to_radix_be(2),
        denominator: bound.denominator().to_radix_be(2),
    };
    Goal {
        statement: Name { library: statements.into(), path: claim.statement.name.to_string() },
        bound: claim.bound.as_ref().map(bound),
        negated: claim.kind == ClaimKind::Refutes,
    }
}

/// A forged export chooses the names in it, so their length is bounded.
pub fn in_words(Refusal { name, fault }: &Refusal) -> String {
    format!("our kernel refuses {:.1000}, since {:.4000}", name.to_string(), fault.to_string())
}
