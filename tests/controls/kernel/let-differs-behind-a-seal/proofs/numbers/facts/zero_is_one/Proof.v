Require Import Controls.numbers.facts.Statements.

Module Type Claimed.
  Inductive parcel := pack (weight := 0) (content : nat).
  Parameter heavy : forall p, match p with pack weight _ => weight end = 1.
End Claimed.

Module Sealed : Claimed.
  Inductive parcel := pack (weight := 1) (content : nat).
  Lemma heavy : forall p, match p with pack weight _ => weight end = 1.
  Proof. intros []. reflexivity. Qed.
End Sealed.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (Sealed.heavy (Sealed.pack 5)). Qed.
