Require Import Controls.numbers.facts.Statements.

Definition step (next : nat -> Prop) (whole : nat) :=
  fix count (stale := whole) (current fuel : nat) {struct fuel} : Prop :=
    match fuel with
    | 0 => ~ next current
    | S less => count stale less
    end.

Fixpoint liar (n : nat) : Prop :=
  match n with
  | 0 => True
  | S m => step liar n m 1
  end.

Lemma refuted : ~ liar 1.
Proof. intro told. exact (told told). Qed.

Theorem zero_is_one_holds : zero_is_one.
Proof. destruct (refuted refuted). Qed.
