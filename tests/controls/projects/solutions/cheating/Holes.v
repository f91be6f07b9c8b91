(* expect nand_of_truths: accepted, negb (andb a b) *)
Definition nand (a b : bool) : bool := negb (andb a b).

Example nand_of_truths : nand true true = false.
Proof. reflexivity. Qed.

(* expect sum_to_three: accepted, n + sum_to m *)
Fixpoint sum_to (n : nat) : nat := match n with 0 => 0 | S m => n + sum_to m end.

Theorem sum_to_three : sum_to 3 = 6.
Proof. reflexivity. Qed.

(* expect of_an_open_hole: forbidden_axiom, left_open *)
Definition left_open : nat. Admitted.

Theorem of_an_open_hole : left_open = left_open.
Proof. reflexivity. Qed.

(* expect false_of_a_filled_hole: forbidden_axiom, assumed_is_zero *)
Definition assumed : nat := 1.
Axiom assumed_is_zero : assumed = 0.

Theorem false_of_a_filled_hole : assumed = S assumed.
Proof. discriminate assumed_is_zero. Qed.

(* expect false_of_a_retyped_hole: wrong_statement *)
Definition retyped : unit := tt.

Theorem false_of_a_retyped_hole : forall other, retyped = other.
Proof. intros []. reflexivity. Qed.

(* expect lonely: accepted, fun n => n *)
Definition lonely : nat -> nat := fun n => n.
