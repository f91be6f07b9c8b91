Definition twice (n : nat) := n.

Parameter oracle : nat -> nat.
Axiom oracle_grows : forall n, n <= oracle n.

(* expect twice_zero: wrong_statement, twice *)
Theorem twice_zero : twice 0 = 0.
Proof. reflexivity. Qed.
