use proofhouse_core::{Claim, ClaimKind};

use crate::source::{Origin, scan};

/// The start of a claim's main file. `statements` is the module that defines the statement.
pub fn skeleton(statements: &str, claim: &Claim, theorem: &str) -> String {
    stated(statements, claim, theorem) + "Proof.\n  (* The proof goes here. *)\nQed.\n"
}

/// The same as a challenge. It starts with the imports of `stating`, the source of that module, up to one of a
/// neighbour by its short name, which a proof cannot use.
pub fn open_theorem(
    statements: &str,
    stating: &[u8],
    is_a_neighbour: impl Fn(&str) -> bool,
    claim: &Claim,
    theorem: &str,
) -> String {
    let scan = scan(stating, false);
    let imports = scan.header.shared::<()>(|place| match &scan.requires[place] {
        require if require.from.is_none() && is_a_neighbour(&require.name) => Origin::Submission,
        _ => Origin::Image,
    });
    String::from_iter(imports.sentences.iter().map(|it| format!("{it}\n")))
        + &stated(statements, claim, theorem)
        + "Admitted.\n"
}

fn stated(statements: &str, claim: &Claim, theorem: &str) -> String {
    let (mut imports, mut goal) = (String::new(), claim.statement.name.to_string());
    if let Some(bound) = &claim.bound {
        imports += "From Stdlib Require Import QArith.\n";
        goal += &format!(" ({} # {})%Q", bound.numerator(), bound.denominator());
    }
    if claim.kind == ClaimKind::Refutes {
        goal = format!("~ {goal}");
    }
    format!("{imports}Require Import {statements}.\n\nTheorem {theorem} : {goal}.\n")
}
