(** How often a test holds, over finitely many inputs. *)
From Stdlib Require Import List ZArith QArith.

(** The share of the inputs 0 .. [inputs] - 1 that pass [test]. *)
Definition share (test : N -> bool) (inputs : positive) : Q :=
  let count '(input, passed) := (N.succ input, if test input then Z.succ passed else passed) in
  snd (Pos.iter count (0%N, 0%Z) inputs) # inputs.
