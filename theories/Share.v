(** How often a test holds, over finitely many inputs. *)
From Stdlib Require Import List ZArith QArith Lia.

(** The share of the inputs 0 .. [inputs] - 1 that pass [test]. *)
Definition share (test : N -> bool) (inputs : positive) : Q :=
  let count '(input, passed) := (N.succ input, if test input then Z.succ passed else passed) in
  snd (Pos.iter count (0%N, 0%Z) inputs) # inputs.

Lemma share_of_constant (answer : bool) inputs :
  share (fun _ => answer) inputs = (if answer then Z.pos inputs else 0%Z) # inputs.
Proof.
  unfold share. f_equal. induction inputs as [ | inputs before] using Pos.peano_ind; [now destruct answer | ].
  rewrite Pos.iter_succ. destruct (Pos.iter _ _ inputs), answer; cbn [snd] in *; lia.
Qed.

Lemma share_of_none inputs : share (fun _ => false) inputs == 0.
Proof. rewrite share_of_constant. reflexivity. Qed.

Lemma share_of_all inputs : share (fun _ => true) inputs == 1.
Proof. rewrite share_of_constant. unfold Qeq. cbn [Qnum Qden]. lia. Qed.
