//! The Rocq files that we write. Only checked identifiers and numbers go into them.
//!
//! Every name is fully qualified and has an `@`: a partly qualified name can be masked, and implicit
//! arguments can be changed from another file.

use std::fmt::Write;

use proofhouse_model::{Claim, ClaimKind, Fraction};

/// The logical path of our own files, which no catalog or submission can add to.
pub const ROOT: &str = "Proofhouse'";
/// Where the wrapper has Rocq write its report. Rocq adds `.out`.
pub const REPORT: &str = "/tmp/assumptions";

/// The line of [`certify`] from which errors are the proof's fault and not the statement's.
pub const FIRST_LINE_ABOUT_THE_PROOF: u32 = 4;

/// Compiles only if the theorem in `proof` has the type that `claim` needs, and reports its assumptions.
///
/// The goal is fixed before the proof is loaded. Loading applies the proof's `Global Set` commands, so
/// every option that matters is set again. `Register` fails on an abbreviation, whose tactics would
/// otherwise run in this file.
pub fn certify(statements: &str, proof: &str, claim: &Claim) -> String {
    let theorem = format!("{proof}.{}", claim.theorem());
    format!(
        "{goal}\
         Require {proof}.\n\
         Unset Default Timeout. Set Warnings \"-all\". Set Debug \"-all\".\n\
         Set Guard Checking. Set Positivity Checking. Set Universe Checking.\n\
         Unset Definitional UIP. Unset Program Mode. Unset Universe Polymorphism.\n\
         Register {theorem} as proofhouse.theorem.\n\
         Definition certified : @{ROOT}.Wrapper.goal := @{theorem}.\n\
         {report}",
        goal = goal(statements, claim),
        report = report("certified"),
    )
}

/// Compiles only if the catalog defines the statement, and reports what the statement itself assumes.
pub fn audit_statement(statements: &str, claim: &Claim) -> String {
    let any_bound = claim.bound.as_ref().and_then(|_| "1".parse().ok());
    let claim = Claim { kind: ClaimKind::Proves, bound: any_bound, ..claim.clone() };
    goal(statements, &claim) + &report("goal")
}

/// Loads `modules` and does nothing else.
pub fn require_all<'a>(modules: impl Iterator<Item = &'a str>) -> String {
    format!("Require {}.\n", Vec::from_iter(modules).join("\n  "))
}

fn goal(statements: &str, claim: &Claim) -> String {
    let mut goal = format!("@{statements}.{}", claim.statement.name);
    let mut rationals = "";
    if let Some(bound) = &claim.bound {
        rationals = "Require Stdlib.QArith.QArith_base.";
        let _ = write!(goal, " {}", rational(bound));
    }
    if claim.kind == ClaimKind::Refutes {
        goal = format!("@Corelib.Init.Logic.not ({goal})");
    }
    format!("Require {statements}.\n{rationals}\nDefinition goal : Prop := {goal}.\n")
}

fn report(definition: &str) -> String {
    format!(
        "Set Printing All. Set Printing Fully Qualified. Unset Printing Universes.\n\
         Set Printing Width 1000000. Set Printing Depth 1000000.\n\
         Redirect \"{REPORT}\" Print Assumptions {ROOT}.Wrapper.{definition}.\n"
    )
}

/// A fraction in constructors, which no notation or scope can reinterpret.
fn rational(bound: &Fraction) -> String {
    const NUMBERS: &str = "@Corelib.Numbers.BinNums";
    let positive = |binary: String| {
        let digits = binary[1..]
            .chars()
            .rev()
            .map(|bit| format!("({NUMBERS}.x{} ", if bit == '1' { 'I' } else { 'O' }));
        format!("{}({NUMBERS}.xH){}", String::from_iter(digits), ")".repeat(binary.len() - 1))
    };
    let numerator = match bound.numerator().to_str_radix(2) {
        zero if zero == "0" => format!("{NUMBERS}.Z0"),
        binary => format!("{NUMBERS}.Zpos {}", positive(binary)),
    };
    format!(
        "(@Stdlib.QArith.QArith_base.Qmake ({numerator}) {})",
        positive(bound.denominator().to_str_radix(2))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_is_written_least_significant_bit_outermost() {
        let short = |text: &str| rational(&text.parse().unwrap()).replace("@Corelib.Numbers.BinNums.", "");
        assert_eq!(short("6/1"), "(@Stdlib.QArith.QArith_base.Qmake (Zpos (xO (xI (xH)))) (xH))");
        assert_eq!(short("0/2"), "(@Stdlib.QArith.QArith_base.Qmake (Z0) (xO (xH)))");
    }

    #[test]
    fn the_goal_is_defined_before_the_proof_is_loaded() {
        let claim = Claim { statement: "p/h/s".parse().unwrap(), kind: ClaimKind::Refutes, bound: None };
        let wrapper = certify("N.Statements", "N.s.Refutation", &claim);
        let lines: Vec<_> = wrapper.lines().skip(FIRST_LINE_ABOUT_THE_PROOF as usize - 2).take(2).collect();
        assert_eq!(
            lines,
            [
                "Definition goal : Prop := @Corelib.Init.Logic.not (@N.Statements.s).",
                "Require N.s.Refutation."
            ]
        );
    }
}
