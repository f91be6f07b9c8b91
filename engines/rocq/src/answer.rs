//! The program that answers a [`Question`] inside the sandbox.

use std::io::{Read, Write};

use anyhow::Result;
use proofhouse_kernel::{Checked, Fault, Finding, Kernel, Solution, Solved, on_a_large_stack};

use crate::kernel::{ALLOWED_AXIOMS, Judged, Question};
use crate::names::parse_allowed_axioms;
use crate::{packed, survey};

/// The most refusals of one library, or forbidden axioms, that an answer names.
const MAX_LISTED: usize = 50;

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
        Question::Solve { folders, library, terms, statements } => {
            let challenge = terms.posed();
            let solution = Solution::open(folders, &library, &challenge);
            let solve = |(path, is_in_a_section): &(String, bool)| {
                let solved = match &solution {
                    Ok(solution) => solution.judge(path, *is_in_a_section),
                    Err(finding) => Solved { finding: (**finding).clone(), holes: Vec::new(), essence: None },
                };
                Solved { finding: brief_finding(solved.finding), ..solved }
            };
            serde_json::to_vec(&Vec::from_iter(statements.iter().map(solve)))
        }
        Question::Merge { folders, library, terms } => {
            let challenge = terms.posed();
            let solution = Solution::open(folders, &library, &challenge);
            serde_json::to_vec(
                &solution.map_or_else(|finding| Some(*finding), |solution| solution.departure()),
            )
        }
        Question::Pack { folders, wanted } => {
            serde_json::to_vec(&packed::gather(wanted, &folders, allowed()?)?)
        }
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
