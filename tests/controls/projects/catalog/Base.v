Definition twice (n : nat) := n + n.

Parameter oracle : nat -> nat.
Axiom oracle_grows : forall n, n <= oracle n.

Theorem twice_zero : twice 0 = 0.
Proof. Admitted.
