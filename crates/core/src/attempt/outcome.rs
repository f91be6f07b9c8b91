//! What a client is told.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::upload::Refusal;
use crate::{Claim, Diagnostic, Filling, Judgement, Reason, Report, StatementId, Verdict};

/// One line of a batch's results.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AttemptResult {
    pub label: Value,
    /// The attempt's place in its batch, from 0.
    pub index: u32,
    #[serde(flatten)]
    pub outcome: AttemptOutcome,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AttemptOutcome {
    /// `accepted` only if all of `results` are.
    pub verdict: Verdict,
    pub reason: Option<Reason>,
    pub axioms: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// How long its steps ran, between them.
    pub seconds: f64,
    /// Empty if it was not checked.
    pub results: Vec<TheoremResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TheoremResult {
    pub statement: StatementId,
    /// The last part of that id.
    pub name: String,
    pub verdict: Verdict,
    pub reason: Option<Reason>,
    pub axioms: Vec<String>,
    pub universe_constraints: Vec<String>,
    pub definitions: Vec<Filling>,
    pub diagnostics: Vec<Diagnostic>,
}

impl AttemptOutcome {
    fn unchecked(verdict: Verdict, reason: Option<Reason>, cause: Option<&str>) -> Self {
        let diagnostics = cause.map(Diagnostic::new).into_iter().collect();
        Self { verdict, reason, axioms: Vec::new(), diagnostics, seconds: 0.0, results: Vec::new() }
    }

    pub fn refused(Refusal { reason, detail, .. }: &Refusal) -> Self {
        Self::unchecked(Verdict::Rejected, Some(*reason), Some(detail))
    }

    pub fn not_judged(cause: &str) -> Self {
        Self::unchecked(Verdict::Error, None, Some(cause))
    }

    pub fn cancelled() -> Self {
        Self::unchecked(Verdict::Cancelled, None, None)
    }

    pub fn of(claims: &[Claim], report: &Report, script: Option<&Script>, spent: Duration) -> Self {
        let shown =
            |diagnostic: &Diagnostic| script.map_or_else(|| diagnostic.clone(), |it| it.place(diagnostic));
        let result = |(Claim { statement, .. }, judgement): (&Claim, &Judgement)| TheoremResult {
            statement: statement.clone(),
            name: statement.name.to_string(),
            verdict: judgement.verdict(),
            reason: judgement.reason(),
            axioms: judgement.axioms().into(),
            universe_constraints: judgement.universe_constraints().into(),
            definitions: report
                .details
                .get(&statement.name)
                .map(|it| it.definitions.clone())
                .unwrap_or_default(),
            diagnostics: judgement.diagnostics().iter().map(shown).collect(),
        };
        let results = Vec::from_iter(claims.iter().zip(&report.judgements).map(result));
        let first = |verdict| results.iter().find(|result| result.verdict == verdict);
        let deciding = first(Verdict::Rejected).or(first(Verdict::Error)).or(first(Verdict::Accepted));
        let Some(deciding) = deciding.filter(|_| results.len() == claims.len()) else {
            return Self::not_judged("not every theorem was judged");
        };
        let mut diagnostics = Vec::new();
        for diagnostic in results.iter().flat_map(|result| &result.diagnostics) {
            diagnostics.extend((!diagnostics.contains(diagnostic)).then(|| diagnostic.clone()));
        }
        Self {
            verdict: deciding.verdict,
            reason: deciding.reason,
            axioms: Vec::from_iter(BTreeSet::from_iter(results.iter().flat_map(|it| it.axioms.clone()))),
            diagnostics,
            seconds: spent.as_millis() as f64 / 1000.0,
            results,
        }
    }
}

/// A file that was made around a script, which starts on a line of its own.
pub struct Filled {
    pub text: Vec<u8>,
    pub lines_before: u32,
}

/// Where an attempt's `proof` lies in such a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Script {
    path: String,
    lines_before: u32,
    /// Its line and column just after its last word.
    end: (u32, u32),
}

impl Script {
    /// What a diagnostic has as its path when its position is one in the script.
    const PATH: &str = "proof";

    pub fn new(path: String, lines_before: u32, text: &str) -> Self {
        let lines = text.trim_start_matches('\u{feff}').trim_end().split('\n');
        let end = (1..).zip(lines).last().map_or((1, 0), |(number, line)| (number, line.len() as u32));
        Self { path, lines_before, end }
    }

    /// What goes wrong after it, as at the `Qed` that we have added, is shown at its end.
    fn place(&self, diagnostic: &Diagnostic) -> Diagnostic {
        let is_its_own =
            |line: &u32| *line > self.lines_before && diagnostic.path.as_ref() == Some(&self.path);
        let Some(line) = diagnostic.line.filter(is_its_own) else { return diagnostic.clone() };
        let (line, column) = (line - self.lines_before, diagnostic.column.unwrap_or(0)).min(self.end);
        Diagnostic {
            path: Some(Self::PATH.into()),
            line: Some(line),
            column: Some(column),
            ..diagnostic.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ClaimKind, Position};

    #[test]
    fn all_must_be_accepted_and_a_rejection_goes_before_an_error() {
        let accepted =
            Judgement::Accepted { axioms: vec!["a".into()], universe_constraints: vec![], library: vec![] };
        let (rejected, error) =
            (Judgement::rejected(Reason::TimeLimit, Diagnostic::new("")), Judgement::error(""));
        let claim = Claim { statement: "a/b/c".parse().unwrap(), kind: ClaimKind::Proves, bound: None };
        let verdict = |claims: usize, judgements: &[&Judgement]| {
            let report =
                Report { judgements: judgements.iter().copied().cloned().collect(), ..Report::default() };
            AttemptOutcome::of(&vec![claim.clone(); claims], &report, None, Duration::ZERO).verdict
        };
        assert_eq!(verdict(2, &[&accepted, &accepted]), Verdict::Accepted);
        assert_eq!(verdict(3, &[&accepted, &error, &rejected]), Verdict::Rejected);
        assert_eq!(
            [verdict(2, &[&accepted, &error]), verdict(2, &[&accepted]), verdict(0, &[])],
            [Verdict::Error; 3]
        );
    }

    #[test]
    fn positions_are_counted_from_the_start_of_the_script() {
        let script = Script::new("A.v".into(), 5, "a.\r\n  bc.\r\n\r\n");
        let place = |path, line, column| {
            script.place(&Diagnostic::new("").at(path, Some(Position { line, column }))).place()
        };
        assert_eq!(
            [place("A.v", 6, 1), place("A.v", 7, 2), place("A.v", 10, 0)],
            ["proof:1:1", "proof:2:2", "proof:2:5"]
        );
        assert_eq!([place("A.v", 5, 0), place("B.v", 7, 0)], ["A.v:5:0", "B.v:7:0"]);
    }
}
