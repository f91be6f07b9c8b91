//! What a prover might send for a benchmark over the reals: twenty tries at each problem, of which four are right.

use serde_json::{Value, json};

const HEADER: &str = "From Stdlib Require Import Reals Lra Psatz.\nOpen Scope R_scope.\n";
pub const TRIES: usize = 20;

pub struct Sample {
    statement: String,
    proof: String,
    pub is_right: bool,
}

impl Sample {
    /// No two numbers give the same.
    pub fn numbered(number: usize, tries: usize) -> Self {
        let (problem, turn) = (number / tries, number % 5);
        let (a, b) = (2 + problem % 23, 3 + problem / 23);
        // The first proof of each is right.
        let (goal, proofs) = match number / TRIES % 4 {
            0 => (
                format!("x + y = {} -> x - y = {} -> x = {}", 2 * a, 2 * b, a + b),
                [
                    "lra.",
                    "ring.",
                    "rewrite <- H. reflexivity.",
                    "assert (x = y) by lra. lra.",
                    "apply Rplus_eq_solve.",
                ],
            ),
            1 => (
                format!("(x + {a}) * (y + {b}) = x * y + {b} * x + {a} * y + {}", a * b),
                [
                    "ring.",
                    "reflexivity.",
                    "rewrite Rmult_plus_distr_l. auto.",
                    "unfold Rsqr. f_equal; lra.",
                    "field_simplify. exact H.",
                ],
            ),
            2 => (
                format!("0 <= x -> {a} * x * y <= {a} * x * y + {b} * x * (y * y)"),
                [
                    "nra.",
                    "lra.",
                    "apply Rle_refl.",
                    "assert (0 <= y) by lra. nra.",
                    "apply Rplus_le_compat_l. lra.",
                ],
            ),
            _ => (
                format!("x <> 0 -> ({a} * x + {b} * y) / x = {a} + {b} * y / x"),
                ["field. assumption.", "field.", "ring.", "unfold Rdiv. rewrite Rinv_r. lra.", "lra."],
            ),
        };
        Self {
            statement: format!("{HEADER}\nTheorem problem_{problem} (x y : R) : {goal}.\nProof.\n"),
            proof: format!("intros. pose proof (Rle_refl {number}) as known.\n{}", proofs[turn]),
            is_right: turn == 0,
        }
    }

    pub fn attempt(&self) -> Value {
        json!({ "challenge": format!("{}Admitted.\n", self.statement), "proof": self.proof })
    }

    pub fn file(&self) -> String {
        format!("{}{}\nQed.\n", self.statement, self.proof)
    }
}
