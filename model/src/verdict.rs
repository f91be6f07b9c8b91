use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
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
}

/// A place in a file, counted as Rocq counts: lines from 1, columns in bytes from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The path from the repository's root.
    pub path: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub message: String,
}

impl Diagnostic {
    pub fn new(message: impl AsRef<str>) -> Self {
        // Postgres stores no NUL in text, and a proof can print one.
        let message = message.as_ref().replace('\0', "\u{fffd}");
        Self { path: None, line: None, column: None, message }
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

impl fmt::Display for Diagnostic {
    /// `path:line:column: message`, with the control characters that a terminal would obey escaped.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            let numbers = self.line.iter().chain(&self.column).map(|number| format!(":{number}"));
            write!(f, "{path}{}: ", String::from_iter(numbers))?;
        }
        self.message
            .chars()
            .try_for_each(|c| if c.is_control() && c != '\n' { c.escape_default().fmt(f) } else { c.fmt(f) })
    }
}

/// What the check of one claim came to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    Accepted {
        axioms: Vec<String>,
        /// The files under `lib/` that the claim's own files load, directly or not.
        library: Vec<String>,
    },
    Rejected {
        reason: Reason,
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

    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Accepted { .. } => Verdict::Accepted,
            Self::Rejected { .. } => Verdict::Rejected,
            Self::Error(_) => Verdict::Error,
        }
    }

    pub fn reason(&self) -> Option<Reason> {
        match self {
            Self::Rejected { reason, .. } => Some(*reason),
            _ => None,
        }
    }

    pub fn axioms(&self) -> &[String] {
        match self {
            Self::Accepted { axioms, .. } => axioms,
            _ => &[],
        }
    }

    pub fn library(&self) -> &[String] {
        match self {
            Self::Accepted { library, .. } => library,
            _ => &[],
        }
    }

    /// Starts each diagnostic with `context`.
    pub fn within(mut self, context: &str) -> Self {
        let diagnostics = match &mut self {
            Self::Accepted { .. } => &mut [],
            Self::Rejected { diagnostics, .. } => &mut diagnostics[..],
            Self::Error(diagnostic) => std::slice::from_mut(diagnostic),
        };
        diagnostics
            .iter_mut()
            .for_each(|diagnostic| diagnostic.message.insert_str(0, &format!("{context}: ")));
        self
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Self::Accepted { .. } => &[],
            Self::Rejected { diagnostics, .. } => diagnostics,
            Self::Error(diagnostic) => std::slice::from_ref(diagnostic),
        }
    }
}
