use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Rules;
use crate::warm::Warm;

/// One program that a step runs. Its arguments reach it as they are, so users' text may stand in them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Command {
    pub program: Program,
    pub arguments: Vec<String>,
    /// The file that is its standard input.
    pub input: Option<String>,
    /// The file that takes its standard output, in place of the step's log.
    pub output: Option<String>,
    /// For some of its exit statuses, the one that the step then ends with.
    pub statuses: BTreeMap<u8, u8>,
    /// A line that ends the log if the step fails or reaches a limit in this command.
    pub note: Option<String>,
    /// A process whose fork may run in its place. It is for a command with no input or output file.
    pub warm: Option<Warm>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Program {
    /// One on the image's `PATH`, or a path.
    Named(String),
    /// The worker's own, which must follow these rules. They stand for its bytes in the step's key.
    Own(Rules),
    /// An engine's POSIX shell text, run with `set -e`, for a recipe of several tools.
    Script(String),
}

impl Command {
    fn new(program: Program) -> Self {
        Self {
            program,
            arguments: Vec::new(),
            input: None,
            output: None,
            statuses: BTreeMap::new(),
            note: None,
            warm: None,
        }
    }

    pub fn named(program: impl Into<String>) -> Self {
        Self::new(Program::Named(program.into()))
    }

    pub fn own(rules: Rules) -> Self {
        Self::new(Program::Own(rules))
    }

    pub fn script(text: impl Into<String>) -> Self {
        Self::new(Program::Script(text.into()))
    }

    /// Adds arguments.
    pub fn with(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub fn reading(self, file: impl Into<String>) -> Self {
        Self { input: Some(file.into()), ..self }
    }

    pub fn writing(self, file: impl Into<String>) -> Self {
        Self { output: Some(file.into()), ..self }
    }

    pub fn noting(self, note: &str) -> Self {
        Self { note: Some(note.into()), ..self }
    }
}
