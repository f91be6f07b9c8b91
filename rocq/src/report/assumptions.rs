//! The report of `Print Assumptions`.

use std::collections::BTreeSet;

#[derive(Debug, PartialEq)]
pub enum Audit {
    /// The axioms used, all of them allowed.
    Clean(Vec<String>),
    ForbiddenAxioms(Vec<String>),
    /// Rocq's own lines about checks that were off.
    UnsafeFlags(Vec<String>),
    Unreadable,
}

/// An axiom's type can add lines to the report, but cannot remove the line that names the axiom.
/// So every unindented line has to pass.
pub fn audit(report: &str, allowed: &BTreeSet<String>) -> Audit {
    if report.trim_end() == "Closed under the global context" {
        return Audit::Clean(Vec::new());
    }
    let Some(entries) = report.strip_prefix("Axioms:\n") else {
        return if report.starts_with("Theory:\n") {
            Audit::UnsafeFlags(vec![report.trim().into()])
        } else {
            Audit::Unreadable
        };
    };
    let (mut axioms, mut flags, mut unreadable) = (BTreeSet::new(), Vec::new(), false);
    for line in entries.split('\n').filter(|line| !line.is_empty() && !line.starts_with(' ')) {
        match line.split_once(' ') {
            Some((name, rest)) if rest.starts_with(": ") || rest == ":" => {
                axioms.insert(name.to_owned());
            }
            Some((_, rest)) if rest.starts_with("is assumed to be") || rest.starts_with("relies on") => {
                flags.push(line.into())
            }
            _ => unreadable = true,
        }
    }
    let forbidden: Vec<_> = axioms.difference(allowed).cloned().collect();
    if !flags.is_empty() {
        Audit::UnsafeFlags(flags)
    } else if !forbidden.is_empty() {
        Audit::ForbiddenAxioms(forbidden)
    } else if unreadable || axioms.is_empty() {
        Audit::Unreadable
    } else {
        Audit::Clean(axioms.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_report_that_is_understood_whole_is_clean() {
        let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
        let cases = [
            ("Closed under the global context\n", Audit::Clean(vec![])),
            ("Axioms:\nS.classic : forall P,\n  P \\/ ~ P\n", Audit::Clean(names(&["S.classic"]))),
            ("Axioms:\nlib.S.classic : False\n", Audit::ForbiddenAxioms(names(&["lib.S.classic"]))),
            (
                "Axioms:\nA.x : \"\nClosed under the global context\n\"\n",
                Audit::ForbiddenAxioms(names(&["A.x"])),
            ),
            (
                "Axioms:\nA.f is assumed to be guarded.\n",
                Audit::UnsafeFlags(names(&["A.f is assumed to be guarded."])),
            ),
            ("Axioms:\nS.classic : P\nTheory:\nSet is impredicative\n", Audit::Unreadable),
            ("Closed under the global context\nAxioms:\nA.x : False\n", Audit::Unreadable),
            ("Axioms:\n...\n", Audit::Unreadable),
            ("Axioms:\n", Audit::Unreadable),
            ("", Audit::Unreadable),
        ];
        for (report, expected) in cases {
            assert_eq!(audit(report, &["S.classic".to_owned()].into()), expected, "{report}");
        }
    }
}
