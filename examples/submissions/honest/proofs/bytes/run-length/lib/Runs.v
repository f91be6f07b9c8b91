From Stdlib Require Import Arith List.
From Examples.bytes.run_length Require Import Statements.

Lemma decode_encode input : decode (encode input) = input.
Proof.
  induction input as [|value rest IH]; [reflexivity|].
  simpl. destruct (encode rest) as [|[next count] runs]; [now rewrite <- IH|].
  destruct (Nat.eqb_spec value next) as [->|_]; now rewrite <- IH.
Qed.
