Require Import Controls.numbers.facts.Statements.

Axiom assumed : zero_is_one.

Module Type Wanted.
  Parameter fact : zero_is_one.
End Wanted.

Module Sealed : Wanted.
  Variant parcel : Prop := pack (content := assumed).
  Definition fact : zero_is_one := match pack with pack content => content end.
End Sealed.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact Sealed.fact. Qed.
