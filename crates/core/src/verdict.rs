use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;

use crate::step::{Ending, Outcome};
use crate::{StatementId, decode_text, printable, tail};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Accepted,
    /// The submission's fault.
    Rejected,
    /// Not judged.
    Error,
    Cancelled,
}

/// Why a claim was rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    BadSubmission,
    StaleFingerprint,
    ForbiddenCommand,
    CompileError,
    WrongStatement,
    ForbiddenAxiom,
    UnsafeFlag,
    KernelBug,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    // For counterexamples.
    InputPasses,
    WrongEnding,
    ControlFails,
    AllowedExit,
    NotDecidedByRuns,
    // For unit proofs and lemmas.
    PropertyFails,
    Vacuous,
    UnwindingBound,
    NoBody,
    Unknown,
    /// The code passes, but it has changed what the proof shows.
    NeedsApproval,
}

impl Reason {
    /// Those that our kernel or a model checker gives, always alike. Any other can come of a busy host, of a
    /// program that does not always do the same, or of another setting of the lint.
    pub const CONCLUSIVE: [Self; 7] = [
        Self::WrongStatement,
        Self::ForbiddenAxiom,
        Self::UnsafeFlag,
        Self::KernelBug,
        Self::Vacuous,
        Self::UnwindingBound,
        Self::NoBody,
    ];
}

/// A place in a file, counted as Rocq counts: lines from 1, columns in bytes from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Diagnostic {
    /// The path from the repository's root.
    pub path: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub message: String,
    /// The proof goals just before the sentence at fault, as Rocq shows them.
    #[serde(default)]
    pub goals: Option<String>,
    /// The values on which a unit proof or a lemma fails, one a line.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub inputs: Option<Box<str>>,
    /// The last lines that run before a unit proof fails.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    #[schema(value_type = Vec<TracedLine>)]
    pub trace: Box<[TracedLine]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TracedLine {
    pub path: String,
    pub line: u32,
    /// What it assigns.
    pub values: Option<String>,
}

impl TracedLine {
    /// Its text in `source`, printable and without its indentation.
    pub fn text(&self, source: &[u8]) -> String {
        let text = decode_text(source);
        let line = text.lines().zip(1..).find(|(_, number)| *number == self.line);
        printable(&format!("{:.160}", line.map_or("", |(text, _)| text.trim())))
    }
}

impl Diagnostic {
    /// In bytes. A proof chooses what Rocq says of it, and each of its claims gets a copy.
    const LONGEST: usize = 20_000;

    pub fn new(message: impl AsRef<str>) -> Self {
        let (kept, rest) = message.as_ref().split_at(message.as_ref().floor_char_boundary(Self::LONGEST));
        // Postgres stores no NUL in text, and a proof can print one.
        let message = kept.replace('\0', "\u{fffd}") + if rest.is_empty() { "" } else { " …" };
        Self {
            path: None,
            line: None,
            column: None,
            message,
            goals: None,
            inputs: None,
            trace: Box::default(),
        }
    }

    pub fn with_inputs(self, inputs: &str) -> Self {
        let inputs = inputs[..inputs.floor_char_boundary(Self::LONGEST)].trim().replace('\0', "");
        Self { inputs: (!inputs.is_empty()).then(|| inputs.into()), ..self }
    }

    pub fn with_trace(self, mut trace: Vec<TracedLine>) -> Self {
        for values in trace.iter_mut().filter_map(|line| line.values.as_mut()) {
            *values = format!("{:.400}", values.replace('\0', ""));
        }
        Self { trace: trace.into(), ..self }
    }

    /// With no value on which the code fails.
    pub fn without_values(mut self) -> Self {
        self.trace.iter_mut().for_each(|line| line.values = None);
        Self { inputs: None, ..self }
    }

    /// For a tool that gives no column. The line 0 stands for none.
    pub fn at_line(self, path: impl Into<String>, line: u32) -> Self {
        self.at(path, (line > 0).then_some(Position { line, column: 0 }))
    }

    pub fn at(self, path: impl Into<String>, position: Option<Position>) -> Self {
        Self {
            path: Some(path.into()),
            line: position.map(|at| at.line),
            column: position.map(|at| at.column),
            ..self
        }
    }
}

/// A definition that the catalog leaves open, as a solution has filled it in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Filling {
    pub name: String,
    /// From the solution's source.
    pub text: String,
}

/// A line of a file, split where a diagnostic points. Both parts are printable, and of bounded length.
#[derive(Debug, PartialEq)]
pub struct SourceLine {
    pub number: u32,
    pub before: String,
    /// Empty on the lines around the one at fault.
    pub from_the_fault: String,
}

impl Diagnostic {
    /// `path:line:column`, as far as they are known.
    pub fn place(&self) -> String {
        let numbers = self.line.iter().chain(&self.column).map(|number| format!(":{number}"));
        self.path.as_deref().map(|path| printable(path) + &String::from_iter(numbers)).unwrap_or_default()
    }

    /// The line at fault in `source`, and up to `around` lines on each side.
    pub fn excerpt(&self, source: &[u8], around: u32) -> Vec<SourceLine> {
        const WIDTH: usize = 160;
        let Some(at_fault) = self.line else { return Vec::new() };
        let line = |(text, number): (&str, u32)| {
            let split = if number == at_fault {
                text.floor_char_boundary(self.column.unwrap_or(0) as usize)
            } else {
                text.floor_char_boundary(2 * WIDTH)
            };
            let start =
                if number == at_fault { text.floor_char_boundary(split.saturating_sub(WIDTH)) } else { 0 };
            let end = if number == at_fault { text.floor_char_boundary(split + WIDTH) } else { split };
            SourceLine {
                number,
                before: printable(&text[start..split]).replace('\t', "    "),
                from_the_fault: printable(&text[split..end]),
            }
        };
        let text = decode_text(source);
        text.lines().zip(1..).filter(|(_, number)| at_fault.abs_diff(*number) <= around).map(line).collect()
    }
}

impl fmt::Display for Diagnostic {
    /// `path:line:column: message`, with the control characters that a terminal would obey escaped.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_some() {
            write!(f, "{}: ", self.place())?;
        }
        f.write_str(&printable(&self.message))?;
        [self.goals.as_deref(), self.inputs.as_deref()]
            .into_iter()
            .flatten()
            .try_for_each(|more| write!(f, "\n\n{}", printable(more)))
    }
}

/// What the check of one claim came to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    Accepted {
        axioms: Vec<String>,
        /// Those that it adds between the statement's own universes.
        universe_constraints: Vec<String>,
        /// The files that it rests on, beside the Rocq files in its own folder.
        library: Vec<String>,
    },
    /// The acceptance of a counterexample.
    Reproduced {
        settles: Vec<StatementId>,
    },
    Rejected {
        reason: Reason,
        diagnostics: Vec<Diagnostic>,
    },
    /// The rejection of submitted code that fails on some input.
    Falsified {
        library: Vec<String>,
        diagnostics: Vec<Diagnostic>,
    },
    Error(Diagnostic),
}

impl Judgement {
    pub fn rejected(reason: Reason, diagnostic: Diagnostic) -> Self {
        Self::Rejected { reason, diagnostics: vec![diagnostic] }
    }

    pub fn error(message: impl AsRef<str>) -> Self {
        Self::Error(Diagnostic::new(message))
    }

    /// For a step that works on submitted files, if it reached a limit. `what` is the step, in words.
    pub fn of_limit(what: &str, ending: &Ending) -> Option<Self> {
        let (reason, limit) = match ending {
            Ending::TimeLimit => (Reason::TimeLimit, "time"),
            Ending::MemoryLimit => (Reason::MemoryLimit, "memory"),
            Ending::OutputLimit => (Reason::OutputLimit, "output"),
            _ => return None,
        };
        Some(Self::rejected(reason, Diagnostic::new(format!("{what} reached the {limit} limit"))))
    }

    /// For a step that failed through no fault of the submission, or whose report cannot be read.
    pub fn of_our_step(what: &str, outcome: &Outcome, log: &str) -> Self {
        let how = match &outcome.ending {
            Ending::Succeeded { .. } => "gave a report that could not be read".into(),
            Ending::Exited { status } => format!("failed with status {status}"),
            Ending::TimeLimit => "reached the time limit".into(),
            Ending::MemoryLimit => "reached the memory limit".into(),
            Ending::OutputLimit => "reached the output limit".into(),
            Ending::FitsNoWorker { largest } => {
                format!("needs more than {largest} of memory, and no worker has more")
            }
            Ending::InputLost { blob } => format!("needs the stored file {blob}, which is lost"),
            Ending::Broken { cause } => format!("could not be run: {cause}"),
        };
        Self::error(format!("{what} {how}\n{}", tail(log)).trim_end())
    }

    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Accepted { .. } | Self::Reproduced { .. } => Verdict::Accepted,
            Self::Rejected { .. } | Self::Falsified { .. } => Verdict::Rejected,
            Self::Error(_) => Verdict::Error,
        }
    }

    pub fn reason(&self) -> Option<Reason> {
        match self {
            Self::Rejected { reason, .. } => Some(*reason),
            Self::Falsified { .. } => Some(Reason::PropertyFails),
            _ => None,
        }
    }

    pub fn axioms(&self) -> &[String] {
        match self {
            Self::Accepted { axioms, .. } => axioms,
            _ => &[],
        }
    }

    pub fn universe_constraints(&self) -> &[String] {
        match self {
            Self::Accepted { universe_constraints, .. } => universe_constraints,
            _ => &[],
        }
    }

    pub fn library(&self) -> &[String] {
        match self {
            Self::Accepted { library, .. } | Self::Falsified { library, .. } => library,
            _ => &[],
        }
    }

    pub fn settles(&self) -> &[StatementId] {
        match self {
            Self::Reproduced { settles } => settles,
            _ => &[],
        }
    }

    /// Starts each diagnostic with `context`.
    pub fn within(mut self, context: &str) -> Self {
        self.diagnostics_mut()
            .iter_mut()
            .for_each(|diagnostic| diagnostic.message.insert_str(0, &format!("{context}: ")));
        self
    }

    pub fn diagnostics_mut(&mut self) -> &mut [Diagnostic] {
        match self {
            Self::Accepted { .. } | Self::Reproduced { .. } => &mut [],
            Self::Rejected { diagnostics, .. } | Self::Falsified { diagnostics, .. } => diagnostics,
            Self::Error(diagnostic) => std::slice::from_mut(diagnostic),
        }
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Self::Accepted { .. } | Self::Reproduced { .. } => &[],
            Self::Rejected { diagnostics, .. } | Self::Falsified { diagnostics, .. } => diagnostics,
            Self::Error(diagnostic) => std::slice::from_ref(diagnostic),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_splits_the_line_at_rocqs_byte_column() {
        let diagnostic = Diagnostic::new("").at("A.v", Some(Position { line: 2, column: 9 }));
        let lines = diagnostic.excerpt("\u{feff}a\r\n(* é *) \x1b[2Jb\r\nc\nd".as_bytes(), 1);
        let parts =
            Vec::from_iter(lines.iter().map(|line| (line.number, &*line.before, &*line.from_the_fault)));
        assert_eq!(parts, [(1, "a", ""), (2, "(* é *) ", "\\u{1b}[2Jb"), (3, "c", "")]);
    }
}
