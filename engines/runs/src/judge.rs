//! Whether a counterexample shows its statement false.

use bytesize::ByteSize;
use proofhouse_core::Reason;

use crate::run::End;
use crate::spec::{Expected, Names, RunEnding, Target};

pub enum Fault {
    Theirs { reason: Reason, file: &'static str, message: String },
    Ours(String),
}

impl Names {
    pub(crate) fn fault_in_the_claim(self, reason: Reason, message: impl Into<String>) -> Fault {
        Fault::Theirs { reason, file: self.expectation, message: message.into() }
    }

    /// What is wrong whatever the runs give.
    pub(crate) fn judge_claim(self, target: &Target, expected: &Expected) -> Result<(), Fault> {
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
                format!(
                    "it says that the control {}, and the statement does not allow that",
                    expected.control
                ),
            ),
            _ => return Ok(()),
        };
        Err(self.fault_in_the_claim(reason, message))
    }

    pub(crate) fn judge_runs(
        self,
        target: &Target,
        expected: &Expected,
        input: &End<RunEnding>,
        control: &End<RunEnding>,
    ) -> Result<(), Fault> {
        let ended = ending(self.input, input)?;
        let reason = if target.allows(ended) { Reason::InputPasses } else { Reason::WrongEnding };
        self.compare(self.input, ended, expected.ending, reason)?;
        self.compare(self.control, ending(self.control, control)?, expected.control, Reason::ControlFails)
    }

    fn compare(
        self,
        file: &'static str,
        ended: RunEnding,
        expected: RunEnding,
        reason: Reason,
    ) -> Result<(), Fault> {
        let message =
            format!("on this the program {ended}, but {} says that it {expected}", self.expectation);
        if ended == expected { Ok(()) } else { Err(Fault::Theirs { reason, file, message }) }
    }

    /// A statement says nothing about an input that is past its `budget`.
    pub(crate) fn judge_memory(self, needed: &End<u64>, budget: u64) -> Result<(), Fault> {
        let (needed, budget) = (ByteSize(ending(self.input, needed)?), ByteSize(budget));
        let message = format!(
            "on this the program asks for {needed} of memory, and the statement's budget is {budget}"
        );
        if needed <= budget {
            Ok(())
        } else {
            Err(Fault::Theirs { reason: Reason::MemoryLimit, file: self.input, message })
        }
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
