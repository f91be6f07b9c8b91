//! What a campaign submits.

use serde_json::Value;

use crate::support::Tree;

const FOLDER: &str = "proofs/numbers/facts";
/// The steps that faults aim at.
pub const SLOW: &str = "lib/Slow.v";
pub const POISON: &str = "lib/Poison.v";
/// Every proof has it, so it comes from the cache.
pub const SHARED: &str = "lib/Shared.v";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Proof {
    Honest,
    Slow,
    Broken,
    OfAnotherStatement,
    WithAnAxiom,
    /// It never finishes compiling, and the campaign kills each worker that starts on it.
    Poison,
}

impl Proof {
    pub const ORDINARY: [Self; 5] =
        [Self::Honest, Self::Slow, Self::Broken, Self::OfAnotherStatement, Self::WithAnAxiom];

    /// No two numbers give the same steps, but for [`SHARED`].
    pub fn tree(self, number: usize) -> Tree {
        let (file, body) = match self {
            Self::Slow => (SLOW, "Goal True. do 6000 (do 1000 idtac). exact I. Qed."),
            Self::Poison => (POISON, "Goal True. do 2000000000 do 2000000000 idtac."),
            Self::Broken => ("lib/Own.v", "Check nothing."),
            Self::WithAnAxiom => ("lib/Own.v", "Axiom anything : False."),
            Self::Honest | Self::OfAnotherStatement => ("lib/Own.v", "Check 1 + 1."),
        };
        let claim = if self == Self::OfAnotherStatement { "0 = 0" } else { "power_of_two" };
        let proof = format!(
            "Require Import Controls.numbers.facts.Statements.\nFrom Controls.Proofs.numbers.facts.lib Require {}.\n\
             Theorem power_of_two_holds : {claim}.\nProof. reflexivity. Qed.\n",
            file.trim_start_matches("lib/").trim_end_matches(".v"),
        );
        let own = format!(
            "From Controls.Proofs.numbers.facts.lib Require Shared.\nDefinition n{number} := Shared.one.\n{body}"
        );
        Tree::default()
            .with(&format!("{FOLDER}/{SHARED}"), "Definition one := 1.")
            .with(&format!("{FOLDER}/{file}"), own)
            .with(&format!("{FOLDER}/power_of_two/Proof.v"), proof)
            .with(&format!("{FOLDER}/power_of_two/proof.yaml"), "proves: numbers/facts/power_of_two\n")
    }

    pub fn right_verdict(self) -> &'static str {
        match self {
            Self::Honest | Self::Slow => "accepted",
            Self::Broken => "rejected compile_error",
            Self::OfAnotherStatement => "rejected wrong_statement",
            Self::WithAnAxiom => "rejected forbidden_command",
            Self::Poison => "error",
        }
    }

    #[track_caller]
    pub fn assert_verdict(self, submission: &Value) {
        let result = &submission["results"][0];
        let verdict =
            Vec::from_iter([&result["verdict"], &result["reason"]].into_iter().filter_map(Value::as_str));
        assert_eq!(verdict.join(" "), self.right_verdict(), "{self:?}: {submission:#}");
    }
}
