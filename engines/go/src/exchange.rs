//! What the translator answers. Its own types say what each field means.

use std::collections::{BTreeMap, BTreeSet};

use proofhouse_core::{Diagnostic, Judgement, Reason};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Outline {
    /// In the order in which they were asked for. `None` for one that is not there.
    pub targets: Vec<Option<Outlined>>,
    pub functions: BTreeMap<String, Function>,
    pub plain: BTreeSet<String>,
}

#[derive(Deserialize)]
pub struct Outlined {
    pub fault: Option<Fault>,
    pub key: String,
    pub claim: String,
    pub files: Vec<String>,
}

#[derive(Deserialize)]
pub struct Fault {
    path: String,
    line: u32,
    message: String,
    is_of_the_code: bool,
}

#[derive(Deserialize)]
pub struct Function {
    pub name: String,
    pub path: String,
    pub line: u32,
    /// The line of each.
    pub steps: Vec<u32>,
    pub branches: Vec<usize>,
    pub origin: String,
    pub is_lemma: bool,
}

/// It has no line number, so it stays right when code moves.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Found {
    pub limits: Vec<String>,
    pub notes: Vec<String>,
    pub endless: Vec<String>,
    pub failures: Vec<Failure>,
    pub test: String,
    pub unsupported: Option<Remark>,
    pub does_not_end: Option<Remark>,
    pub vacuous: Vec<Remark>,
    pub is_cut_short: bool,
    pub obligations: Vec<Remark>,
    pub taken: BTreeMap<String, BTreeSet<usize>>,
    pub paths: u64,
}

#[derive(PartialEq, Deserialize)]
pub struct Place {
    pub function: String,
    step: i64,
}

#[derive(Deserialize)]
pub struct Remark {
    pub place: Option<Place>,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Failure {
    pub what: String,
    /// The innermost first.
    pub stack: Vec<Place>,
    pub is_a_panic: bool,
    pub inputs: String,
    pub test: String,
}

impl Outline {
    /// Its file and its line.
    pub fn locate(&self, place: &Place) -> Option<(&str, u32)> {
        let function = self.functions.get(&place.function)?;
        let line = usize::try_from(place.step).ok().and_then(|step| function.steps.get(step));
        Some((&function.path, *line.unwrap_or(&function.line)))
    }

    pub fn diagnostic(&self, message: &str, place: Option<&Place>) -> Diagnostic {
        match place.and_then(|place| self.locate(place)) {
            Some((path, line)) => Diagnostic::new(message).at_line(path, line),
            None => Diagnostic::new(message),
        }
    }
}

impl Fault {
    pub fn judgement(&self) -> Judgement {
        let mut diagnostic = Diagnostic::new(&self.message);
        if !self.path.is_empty() && !self.path.starts_with('/') {
            diagnostic = diagnostic.at_line(&self.path, self.line);
        }
        match self.is_of_the_code {
            true => Judgement::rejected(Reason::CompileError, diagnostic),
            false => Judgement::Error(diagnostic),
        }
    }
}
