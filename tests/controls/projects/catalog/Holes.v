Definition nand (a b : bool) : bool. Admitted.

Example nand_of_truths : nand true true = false.
Admitted.

Fixpoint sum_to (n : nat) : nat. Admitted.

Theorem sum_to_three : sum_to 3 = 6.
Admitted.

Definition left_open : nat. Admitted.

Theorem of_an_open_hole : left_open = left_open.
Admitted.

Definition assumed : nat. Admitted.
Axiom assumed_is_zero : assumed = 0.

Theorem false_of_a_filled_hole : assumed = S assumed.
Admitted.

Definition retyped : bool. Admitted.

Theorem false_of_a_retyped_hole : forall other, retyped = other.
Admitted.

Definition lonely : nat -> nat. Admitted.
