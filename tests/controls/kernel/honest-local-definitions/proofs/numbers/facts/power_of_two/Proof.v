From Stdlib Require Import Arith Lia Program Recdef.
Require Import Controls.numbers.facts.Statements.

Fixpoint repeat_double (n : nat) (double := n + n) (times : nat) : nat :=
  match times with 0 => 0 | S less => double + repeat_double n less end.

Polymorphic Record counted (A : Type) := { items : list A; count := length items }.

Module Type Bounded.
  Parameter bound : nat.
  Inductive side := below | above.
End Bounded.

Module Windows (B : Bounded).
  Record window := { start : nat; stop := start + B.bound }.

  Function halvings (n : nat) {measure id n} : nat :=
    match n with 0 => 0 | S m => let half := Nat.div2 m in S (halvings half) end.
  Proof. intros n m _. pose proof (Nat.le_div2_diag_l m). unfold id. lia. Qed.
End Windows.

Program Fixpoint countdown (n : nat) {measure n} : list nat :=
  match n with 0 => nil | S m => n :: countdown m end.

Theorem power_of_two_holds : power_of_two.
Proof. reflexivity. Qed.
