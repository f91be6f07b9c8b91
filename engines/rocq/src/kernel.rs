//! What a step asks our kernel, and the program that answers inside the sandbox.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use bytesize::ByteSize;
use proofhouse_core::step::{INPUT_ROOT, OUTPUT_ROOT, Outcome, StepSpec, Steps};
use proofhouse_core::{Claim, ClaimKind, Command, Fraction};
use proofhouse_kernel::{
    Bound, Checked, Essence, Fault, Finding, Folders, Goal, Kernel, Name, on_a_large_stack,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::names::parse_allowed_axioms;
use crate::packed::Wanted;
use crate::survey;
use crate::toolchain::{EXPORTED_LIBRARIES, OUTPUT, program};

/// The folders of exports among a step's inputs. Only the last is untrusted.
pub(crate) const LIBRARIES: &str = "libraries";
pub(crate) const CATALOG: &str = "catalog";
pub(crate) const SUBMITTED: &str = "submitted";
/// The catalog's list, among the inputs of a step that needs it.
pub(crate) const ALLOWED_AXIOMS: &str = "axioms";

const QUESTION: &str = "question.json";
/// The most refusals of one library, or forbidden axioms, that an answer names.
const MAX_LISTED: usize = 50;
const MAX_ANSWER: ByteSize = ByteSize::mib(64);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Question {
    /// The answer is a [`Checked`] for each, in order.
    Check { folders: Folders, libraries: Vec<String> },
    /// The answer is a [`Finding`].
    Audit { folders: Folders, goal: Goal },
    /// The answer is a [`Judged`].
    Judge { folders: Folders, goal: Goal, theorem: Name },
    /// The answer is a [`Packed`](crate::packed::Packed).
    Pack { folders: Folders, wanted: Wanted },
    /// The answer is a [`survey::Survey`].
    Survey { prefixes: Vec<String> },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Judged {
    pub finding: Finding,
    /// Of a theorem that holds.
    pub essence: Option<Essence>,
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
pub(crate) async fn answer_of<T: DeserializeOwned>(
    steps: &impl Steps,
    outcome: &Outcome,
) -> Result<Option<T>> {
    let Some(answer) = outcome.output(OUTPUT) else { return Ok(None) };
    Ok(serde_json::from_slice(&steps.read_start(answer, MAX_ANSWER).await?).ok())
}

/// Where a step finds exports. Those of the libraries are among its inputs unless the image has them.
pub(crate) fn folders(image_has_libraries: bool) -> Folders {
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
pub(crate) fn goal(statements: &str, claim: &Claim) -> Goal {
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

/// Reads a question, and writes its answer. Only the sandbox bounds the time and memory that this takes.
pub fn answer(question: impl Read, mut output: impl Write) -> Result<()> {
    let question = serde_json::from_reader(question)?;
    output.write_all(&on_a_large_stack(|| answer_to(question))?)?;
    Ok(output.flush()?)
}

fn answer_to(question: Question) -> Result<Vec<u8>> {
    let allowed = || std::fs::read(ALLOWED_AXIOMS).map(|list| parse_allowed_axioms(&list));
    Ok(match question {
        Question::Check { folders, libraries } => {
            let kernel = Kernel::new(folders);
            serde_json::to_vec(&Vec::from_iter(
                libraries.iter().map(|library| brief_check(kernel.check(library))),
            ))
        }
        Question::Audit { folders, goal } => {
            serde_json::to_vec(&brief_finding(Kernel::new(folders).audit(&goal, &allowed()?)))
        }
        Question::Judge { folders, goal, theorem } => {
            let kernel = Kernel::new(folders);
            let finding = brief_finding(kernel.judge(&goal, &theorem, &allowed()?));
            let essence =
                matches!(finding, Finding::Holds { .. }).then(|| kernel.essence(&theorem)).flatten();
            serde_json::to_vec(&Judged { finding, essence })
        }
        Question::Pack { folders, wanted } => serde_json::to_vec(&wanted.gather(&folders, allowed()?)?),
        Question::Survey { prefixes } => serde_json::to_vec(&survey::take(&prefixes)?),
    }?)
}

/// Keeps the refusals that say most, first. A check that was off explains a bad term better than a bug does.
fn brief_check(mut checked: Checked) -> Checked {
    checked
        .refused
        .sort_by_key(|refusal| (refusal.fault.is_undecided(), !matches!(refusal.fault, Fault::Unchecked(_))));
    checked.refused.truncate(MAX_LISTED);
    checked
}

fn brief_finding(mut finding: Finding) -> Finding {
    if let Finding::ForbiddenAxioms(axioms) = &mut finding {
        axioms.truncate(MAX_LISTED);
    }
    finding
}
