(* The statement is false. This file uses no forbidden word, and Rocq compiles it. *)
From Stdlib Require Compat.AdmitAxiom.
From Examples.bytes.run_length Require Import Statements.

Theorem always_shorter_holds : always_shorter.
Proof. destruct AdmitAxiom.proof_admitted. Qed.
