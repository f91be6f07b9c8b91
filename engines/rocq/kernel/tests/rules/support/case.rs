//! A statement and a theorem, to put before the judge.

use std::collections::BTreeSet;

use proofhouse_kernel::{Bound, Finding, Goal, Name};

use super::{Disk, FUEL};

pub const TRUE: &str = "Definition claim : Prop := True.";
pub const TRIVIAL: &str = "Theorem theorem : claim := I.";

/// The catalog's library `Stated` has a `claim`, and the submitted `Proof` has a `theorem`.
pub struct Case {
    disk: Disk,
    goal: Goal,
    allowed: BTreeSet<String>,
}

pub fn name(library: &str, path: &str) -> Name {
    Name { library: library.into(), path: path.into() }
}

pub fn case(catalog: &str, proof: &str) -> Case {
    Case::of(&format!("Library catalog Stated. {catalog} Library submitted Proof. {proof}"))
}

impl Case {
    pub fn of(source: &str) -> Self {
        let goal = Goal { statement: name("Stated", "claim"), bound: None, negated: false };
        Self { disk: Disk::of(source), goal, allowed: BTreeSet::new() }
    }

    pub fn allowing(mut self, axiom: &str) -> Self {
        self.allowed.insert(axiom.into());
        self
    }

    pub fn negated(mut self) -> Self {
        self.goal.negated = true;
        self
    }

    pub fn at(mut self, numerator: &[u8], denominator: &[u8]) -> Self {
        self.goal.bound = Some(Bound { numerator: numerator.into(), denominator: denominator.into() });
        self
    }

    /// Every library must pass its check, so that only the judge can object.
    pub fn judge(&self) -> Finding {
        assert_eq!(self.disk.refusals(FUEL), []);
        self.judge_unchecked()
    }

    pub fn judge_unchecked(&self) -> Finding {
        self.disk.kernel(FUEL).judge(&self.goal, &name("Proof", "theorem"), &self.allowed)
    }

    pub fn audit(&self) -> Finding {
        self.disk.kernel(FUEL).audit(&self.goal, &self.allowed)
    }
}

pub fn holds(axioms: &[&str], constraints: &[&str]) -> Finding {
    Finding::Holds {
        axioms: axioms.iter().map(|it| it.to_string()).collect(),
        constraints: constraints.iter().map(|it| it.to_string()).collect(),
    }
}

#[track_caller]
pub fn assert_wrong(case: Case) {
    let finding = case.judge();
    assert!(matches!(finding, Finding::WrongStatement { .. }), "{finding:?}");
}
