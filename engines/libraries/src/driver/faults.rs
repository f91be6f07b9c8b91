//! What the tools have found, as diagnostics at the repository's lines.

use proofhouse_core::step::{Ending, Outcome};
use proofhouse_core::{Diagnostic, Files, Judgement, Reason, TracedLine, tail};
use proofhouse_units::first_error;

use crate::exchange::{Crash, DOES_NOT_BUILD, Failure};
use crate::places::{Remark, Spot, spots_in};
use crate::spec::Problem;

/// Of the diagnostics of one kind, and of the lines of a trace.
pub const MAX_REMARKS: usize = 20;
const MAX_TRACE: usize = 40;

pub struct Judge<'a> {
    pub problem: &'a Problem,
    /// Those that were checked.
    pub files: &'a Files,
}

impl Judge<'_> {
    /// Whether a file is the catalog's, and no code under test.
    pub fn is_trusted(&self, path: &str) -> bool {
        self.problem.trusted.contains_key(path) && !self.problem.spec.code.contains(path)
    }

    pub fn is_code(&self, path: &str) -> bool {
        self.problem.spec.code.contains(path) || self.problem.files.contains_key(path)
    }

    /// At the first of `spots` that is in the code under test, or else in the repository.
    pub fn diagnostic(&self, message: impl AsRef<str>, spots: &[Spot]) -> Diagnostic {
        let diagnostic = Diagnostic::new(format!("{:.4000}", message.as_ref()));
        let own = || spots.iter().filter(|spot| self.files.contains_key(&spot.path));
        match own().find(|spot| self.is_code(&spot.path)).or_else(|| own().next()) {
            Some(Spot { path, line }) => diagnostic.at_line(path, *line),
            None => diagnostic,
        }
    }

    pub fn remark(&self, start: &str, Remark { spot, text }: &Remark) -> Diagnostic {
        self.diagnostic(format!("{start}{text}"), std::slice::from_ref(spot))
    }

    pub fn of_a_build(&self, log: &str) -> Judgement {
        let placed = first_error(log).filter(|(_, line)| spots_in(line).next().is_some());
        let (message, line) = placed.unwrap_or((tail(log), ""));
        Judgement::rejected(Reason::CompileError, self.diagnostic(message, &Vec::from_iter(spots_in(line))))
    }

    /// For one that has given no answer.
    pub fn of_a_step(&self, tool: &str, outcome: &Outcome, log: &str) -> Judgement {
        if outcome.ending == (Ending::Exited { status: DOES_NOT_BUILD.into() }) {
            return self.of_a_build(log);
        }
        Judgement::of_limit(tool, &outcome.ending)
            .unwrap_or_else(|| Judgement::of_our_step(tool, outcome, log))
    }

    pub fn failure(&self, failure: &Failure, harness: &str) -> Diagnostic {
        // The steps of the proof's helpers and stubs would bury those of the code.
        let is_shown = |Remark { spot, .. }: &&Remark| {
            self.is_code(&spot.path)
                || spot.path == harness
                || failure.stack.contains(spot) && self.files.contains_key(&spot.path)
        };
        let mut trace: Vec<TracedLine> = Vec::new();
        for Remark { spot, text } in failure.trace.iter().filter(is_shown) {
            let values = Some(text.clone()).filter(|text| !text.is_empty());
            let repeated = trace.pop_if(|last| (&last.path, last.line) == (&spot.path, spot.line));
            trace.push(TracedLine {
                path: spot.path.clone(),
                line: spot.line,
                values: values.or(repeated.and_then(|it| it.values)),
            });
        }
        trace.drain(..trace.len().saturating_sub(MAX_TRACE));
        self.diagnostic(format!("CBMC: {}", failure.what), &failure.stack)
            .with_inputs(&failure.inputs)
            .with_trace(trace)
    }

    pub fn crash(&self, Crash { what, stack }: &Crash) -> Diagnostic {
        let mut calls = Vec::from_iter(stack.iter().rev().filter(|spot| self.files.contains_key(&spot.path)));
        calls.dedup();
        let traced = |spot: &&Spot| TracedLine { path: spot.path.clone(), line: spot.line, values: None };
        let trace = calls[calls.len().saturating_sub(MAX_TRACE)..].iter().map(traced).collect();
        self.diagnostic(format!("libFuzzer: {}", what.trim_start_matches("libFuzzer: ")), stack)
            .with_trace(trace)
    }
}
