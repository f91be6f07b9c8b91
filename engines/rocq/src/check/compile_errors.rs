//! Why a file did not compile.

use proofhouse_core::step::{Ending, Limits, MAX_DISK, MAX_LOG, Outcome};
use proofhouse_core::{Judgement, Position, Reason};

use crate::messages::{last_error, split_off_goals};
use crate::packages;
use crate::source::sentence_at;
use crate::specs::{COMPILER_REFUSED, Compilation, DISK_LIMIT, EXPORTER_FAILED, Specs};

pub struct CompileError {
    pub reason: Reason,
    pub message: String,
    pub position: Option<Position>,
    /// `None` if it takes [a step](super::goals) to find them.
    pub goals: Option<String>,
}

impl CompileError {
    /// `path` is what people call the file. The error is for a step that failed through no fault of the file.
    pub fn of(
        (file, path): (&Compilation, &str),
        (outcome, log): (&Outcome, &str),
        specs: &Specs,
        limits: Limits,
    ) -> Result<Self, Judgement> {
        if log.trim_end().ends_with(EXPORTER_FAILED) {
            return Err(Judgement::of_our_step(&format!("exporting {path}"), outcome, log));
        }
        let (log, goals) = split_off_goals(log);
        let (reason, message, position) = match (&outcome.ending, last_error(log)) {
            (Ending::Exited { status }, Some(error)) if *status == i64::from(COMPILER_REFUSED) => {
                let advice = packages::advice(&error.message, specs.checker.is_coq_8());
                let message = error.message.replace(&file.source(), path)
                    + &advice.map_or(String::new(), |it| format!("\n{it}"));
                (Reason::CompileError, message, error.position)
            }
            (Ending::TimeLimit, interrupted) => {
                // The sandbox interrupts Rocq before it kills it, and Rocq then says where it was.
                let position = interrupted.and_then(|error| error.position);
                (Reason::TimeLimit, format!("the file did not compile within {:?}", limits.time), position)
            }
            (Ending::MemoryLimit, _) => {
                (Reason::MemoryLimit, format!("the file needs more than {} of memory", limits.memory), None)
            }
            (ending, _)
                if [Ending::OutputLimit, Ending::Exited { status: DISK_LIMIT.into() }].contains(ending) =>
            {
                let most = MAX_LOG.display().si();
                (
                    Reason::OutputLimit,
                    format!("the file printed more than {most}, or wrote more than {MAX_DISK}"),
                    None,
                )
            }
            _ => return Err(Judgement::of_our_step(&format!("compiling {path}"), outcome, log)),
        };
        Ok(Self { reason, message, position, goals })
    }

    /// Its message, given the place in `source` at which Rocq stopped.
    pub fn in_words(&self, source: &[u8], position: Option<Position>) -> String {
        let running =
            position.filter(|_| self.reason == Reason::TimeLimit).and_then(|at| sentence_at(source, at));
        match running {
            Some(sentence) => format!("{}, and this sentence was running: {sentence:.1000}", self.message),
            None => self.message.clone(),
        }
    }

    /// Rocq gives no position for what is still open at the end of a file.
    pub fn is_at_the_end(&self) -> bool {
        self.reason == Reason::CompileError && self.position.is_none()
    }
}
