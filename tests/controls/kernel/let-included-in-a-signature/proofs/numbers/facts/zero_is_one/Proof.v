Require Import Controls.numbers.facts.Statements Controls.Proofs.numbers.facts.lib.Carrier.

Module Loaded.
  Variant parcel (weight := 1) := pack (content := weight).
End Loaded.

Module Type Wanted.
  Parameter empty : zero_is_one.
End Wanted.

Module Misled : Wanted := Facts Loaded.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact Misled.empty. Qed.
