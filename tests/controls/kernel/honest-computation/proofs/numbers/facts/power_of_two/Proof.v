From Stdlib Require Import Uint63 PArray.
Require Import Controls.numbers.facts.Statements.

Fixpoint even (n : nat) : bool := match n with 0 => true | S m => odd m end
with odd (n : nat) : bool := match n with 0 => false | S m => even m end.

Definition swap (a : array nat) (i j : int) := a.[i <- a.[j]].[j <- a.[i]].
Definition both (m n : nat) : array nat := [| m; n | 0 |].

Lemma swapped : even (swap [| 3; 4 | 0 |] 0 1).[0] = odd (both 1 2).[0].
Proof. vm_cast_no_check (eq_refl true). Qed.

Theorem power_of_two_holds : power_of_two.
Proof. vm_compute. reflexivity. Qed.
