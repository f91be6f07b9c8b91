From Examples.bytes.run_length Require Import Statements.

Theorem never_longer_holds : never_longer.
Proof.
  intros input. induction input as [|value rest IH]; [constructor|].
  exact IH.
Qed.
