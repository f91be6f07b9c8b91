(** What both builds do on every input: each has a loop that adds a byte to a sum below 65521. *)
From Stdlib Require Import ZArith List Lia.
From Examples.Core Require Import Forms Elf Instructions RiscV Running.
From Examples.tiny.checksum Require Images Statements.
Require Import Stepping.
Import ListNotations.
Open Scope Z_scope.

Definition add (sum : Z) (b : byte) : Z := (sum + value_of b) mod 65521.
Definition result (sum : Z) (rest : input) : ending := Exited 0 (bytes_of 2 (fold_left add rest sum)).

Definition plain_image := Eval vm_compute in load Images.plain.
Definition ubsan_image := Eval vm_compute in load Images.ubsan.

Lemma add_cases sum b :
  0 <= sum < 65521 ->
  sum + value_of b < 65521 /\ add sum b = sum + value_of b \/ 65521 <= sum + value_of b /\ add sum b = sum + value_of b - 65521.
Proof. pose proof (value_of_range b). unfold add. Z.div_mod_to_equations. lia. Qed.

(** Goes once round a loop, or out of it, for a byte [b] that has just been read. *)
Ltac go_round top sum b :=
  pose proof (value_of_range b); unfold result in *; cbn [fold_left];
  destruct (add_cases sum b) as [[? ->] | [? ->]]; [assumption | step_to top ..].

Ltac at_the_exit := lazymatch goal with
  | |- leads_to _ ?wanted (Stop ?e) => replace e with wanted; [apply stopped | cbn [bytes_of]; repeat (lia || f_equal)]
  end.

(** The states at the top of each loop. *)
Definition in_plain_loop sum b rest mem : machine := {|
  pc := 0x1010c;
  registers := [0; 0; 0; 0; 0; 65520; -65521; 0; 0; 0; 1; 0x2016e; 1; 3; sum; 1; 0x20000; 63] ++ repeat 0 14;
  stored := (0x2016e, value_of b) :: mem; is_open := true; unread := rest; written := []
|}.

Definition in_ubsan_loop sum b rest mem : machine := {|
  pc := 0x10110;
  registers := [0; 0; 0; 0; 0; 65520; -65521; 0; 0; 0; 1; 0x20182; 1; 3; 1; sum; 0x20000; 63] ++ repeat 0 14;
  stored := (0x20182, value_of b) :: mem; is_open := true; unread := rest; written := []
|}.

Lemma plain_loop rest : forall sum total b mem, 0 <= sum < 65521 -> total = sum ->
  leads_to plain_image (result total (b :: rest)) (Continue (in_plain_loop sum b rest mem)).
Proof.
  induction rest as [ | following rest again]; intros sum total b mem range ->; unfold in_plain_loop in *; cbn [repeat app] in *.
  - go_round 0x1010c sum b; at_the_exit.
  - go_round 0x1010c sum b; apply again; lia.
Qed.

Lemma ubsan_loop rest : forall sum total b mem, 0 <= sum < 65521 -> total = sum ->
  leads_to ubsan_image (result total (b :: rest)) (Continue (in_ubsan_loop sum b rest mem)).
Proof.
  induction rest as [ | following rest again]; intros sum total b mem range ->; unfold in_ubsan_loop in *; cbn [repeat app] in *.
  - go_round 0x10110 sum b; at_the_exit.
  - go_round 0x10110 sum b; apply again; lia.
Qed.

Ltac from_the_start img top loop :=
  intros [ | b rest]; [apply (by_running 100); vm_compute; reflexivity | ];
  replace (load _) with img by (vm_compute; reflexivity);
  unfold ends_with, begin; evaluate (entry img); cbn [repeat]; step_to top; apply loop; lia.

Theorem plain_behaviour : forall i, ends_with (load Images.plain) i (result 0 i).
Proof. from_the_start plain_image 0x1010c plain_loop. Qed.

Theorem ubsan_behaviour : forall i, ends_with (load Images.ubsan) i (result 0 i).
Proof. from_the_start ubsan_image 0x10110 ubsan_loop. Qed.

Theorem agreement : Statements.ubsan_agrees.
Proof. intros i _. exact (agree_by_ending_alike _ _ _ _ _ (plain_behaviour i) (ubsan_behaviour i)). Qed.
