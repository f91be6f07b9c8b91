use std::collections::BTreeMap;

use anyhow::Result;

use crate::finding::FindingReport;
use crate::{Digest, Figures, Files, Filling, Judgement, StatementName, Status, Terms, Timing};

/// What an engine makes of a problem.
#[derive(Default)]
pub struct Report {
    /// In the order of the problem's claims.
    pub judgements: Vec<Judgement>,
    pub details: BTreeMap<StatementName, Details>,
    pub timing: Timing,
    /// Whether our own kernel stands behind its acceptances.
    pub is_screened: bool,
    /// Why the catalog's own files do not build.
    pub build_problem: Option<String>,
}

impl Report {
    /// The same judgement for each of `claims`.
    pub fn of_all(claims: usize, judgement: Judgement) -> Self {
        Self { judgements: vec![judgement; claims], ..Self::default() }
    }

    /// The judgement that one claim's check comes to, however it ended. Notes a problem of the catalog's.
    pub fn settle(&mut self, checked: Result<Judgement, Stop>) -> Result<Judgement> {
        match checked {
            Ok(judgement) | Err(Stop::Judged(judgement)) => Ok(judgement),
            Err(Stop::Catalog(problem)) => Ok(Judgement::error(&*self.build_problem.insert(problem))),
            Err(Stop::Failed(error)) => Err(error),
        }
    }
}

/// What there is to keep of one claim, beside its judgement.
#[derive(Default)]
pub struct Details {
    pub figures: Figures,
    pub terms: Terms,
    /// The status that its acceptance shows, if that is weaker than [the one at stake](crate::Stake::gives).
    pub gives: Option<Status>,
    /// Whether the claim is to have no result, since a pull request's change does not reach it.
    pub is_withdrawn: bool,
    /// What has gone wrong with the engine itself, for the maintainers. It must give no failure away.
    pub alarm: Option<String>,
    /// Files that the check made, placed as the submitted ones are.
    pub kept: Files,
    /// The open definitions that the statement is about.
    pub definitions: Vec<Filling>,
    /// Set if the judgement may reveal a vulnerability.
    pub finding: Option<FindingReport>,
    /// The same for proofs of the claim that differ only in how they are written. A revocation covers them all.
    pub essence: Option<Digest>,
    /// Whether it compiles, in an image that can do no more. That is enough only for a confirming image.
    pub is_only_compiled: bool,
}

/// Why the check of one claim ends early.
pub enum Stop {
    Judged(Judgement),
    /// What is wrong with the catalog's own files.
    Catalog(String),
    /// The service failed.
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(error)
    }
}

impl Details {
    /// For a claim that a pull request's change does not reach.
    pub fn withdrawal() -> (Judgement, Self) {
        (Judgement::error("the change does not reach this"), Self { is_withdrawn: true, ..Self::default() })
    }
}
