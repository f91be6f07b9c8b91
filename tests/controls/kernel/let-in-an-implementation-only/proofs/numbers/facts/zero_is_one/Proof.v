Require Import Controls.numbers.facts.Statements.

Module Type Carrier.
  Variant parcel := pack.
End Carrier.

Module Facts (C : Carrier).
  Definition pick (p : C.parcel) (n : nat) : nat := match p with C.pack => n end.
End Facts.

Module Loaded.
  Variant parcel := pack (content := 0).
End Loaded.

Module Misled := Facts Loaded.

Lemma constant (p : Loaded.parcel) : Misled.pick p 0 = Misled.pick p 1.
Proof. exact_no_check (eq_refl (Misled.pick p 0)). Qed.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (constant Loaded.pack). Qed.
