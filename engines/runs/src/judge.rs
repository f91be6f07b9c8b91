//! Whether a counterexample shows its statement false.

use bytesize::ByteSize;
use proofhouse_core::Reason;
use proofhouse_core::counterexample::{CONTROL, EXPECTATION, Expected, INPUT, RunEnding, Target};

use crate::run::End;

pub enum Fault {
    Theirs { reason: Reason, file: &'static str, message: String },
    Ours(String),
}

impl Fault {
    pub fn in_the_claim(reason: Reason, message: impl Into<String>) -> Self {
        Self::Theirs { reason, file: EXPECTATION, message: message.into() }
    }
}

/// What is wrong whatever the runs give.
pub fn claim(target: &Target, expected: &Expected) -> Result<(), Fault> {
    let (reason, message) = match &expected.build {
        Some(build) if *build != target.build => (
            Reason::BadSubmission,
            format!("it names the build {build:.60}, but the statement is about {}", target.build),
        ),
        _ if target.allows(expected.ending) => (
            Reason::AllowedExit,
            format!("it says that the program {}, and the statement allows that", expected.ending),
        ),
        _ if !target.allows(expected.control) => (
            Reason::ControlFails,
            format!("it says that the control {}, and the statement does not allow that", expected.control),
        ),
        _ => return Ok(()),
    };
    Err(Fault::in_the_claim(reason, message))
}

pub fn runs(
    target: &Target,
    expected: &Expected,
    input: &End<RunEnding>,
    control: &End<RunEnding>,
) -> Result<(), Fault> {
    let ended = ending(INPUT, input)?;
    let reason = if target.allows(ended) { Reason::InputPasses } else { Reason::WrongEnding };
    compare(INPUT, ended, expected.ending, reason)?;
    compare(CONTROL, ending(CONTROL, control)?, expected.control, Reason::ControlFails)
}

fn compare(file: &'static str, ended: RunEnding, expected: RunEnding, reason: Reason) -> Result<(), Fault> {
    let message = format!("on this the program {ended}, but {EXPECTATION} says that it {expected}");
    if ended == expected { Ok(()) } else { Err(Fault::Theirs { reason, file, message }) }
}

/// A statement says nothing about an input that is past its `budget`.
pub fn memory(needed: &End<u64>, budget: u64) -> Result<(), Fault> {
    let (needed, budget) = (ByteSize(ending(INPUT, needed)?), ByteSize(budget));
    let message =
        format!("on this the program asks for {needed} of memory, and the statement's budget is {budget}");
    if needed <= budget {
        Ok(())
    } else {
        Err(Fault::Theirs { reason: Reason::MemoryLimit, file: INPUT, message })
    }
}

fn ending<T: Copy>(file: &'static str, end: &End<T>) -> Result<T, Fault> {
    let limit = |reason, what| Fault::Theirs {
        reason,
        file,
        message: format!(
            "on this the program reached the {what} limit, which shows nothing about the statement"
        ),
    };
    match end {
        End::Ended(ending) => Ok(*ending),
        End::OutOfTime => Err(limit(Reason::TimeLimit, "time")),
        End::OutOfMemory => Err(limit(Reason::MemoryLimit, "memory")),
        End::NotRun(cause) => Err(Fault::Ours(format!("the program could not be run on {file}: {cause}"))),
    }
}
