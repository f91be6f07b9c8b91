use proofhouse_core::{Claim, ClaimKind};

/// The start of a claim's main file. `statements` is the module that defines the statement.
pub fn skeleton(statements: &str, claim: &Claim, theorem: &str) -> String {
    let (mut imports, mut goal) = (String::new(), claim.statement.name.to_string());
    if let Some(bound) = &claim.bound {
        imports += "From Stdlib Require Import QArith.\n";
        goal += &format!(" ({} # {})%Q", bound.numerator(), bound.denominator());
    }
    if claim.kind == ClaimKind::Refutes {
        goal = format!("~ {goal}");
    }
    format!(
        "{imports}Require Import {statements}.\n\nTheorem {theorem} : {goal}.\nProof.\n  (* The proof goes here. *)\nQed.\n"
    )
}
