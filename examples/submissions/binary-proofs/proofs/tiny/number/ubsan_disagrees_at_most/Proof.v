(** Up to 31 digits fit. Both builds are run on each such input. *)
From Stdlib Require Import NArith ZArith QArith List Lia.
From Examples.Core Require Import Forms Elf RiscV Running.
From Examples.tiny.number Require Images.
From Examples.tiny.number Require Import Statements.

Definition fitting : list N := map N.of_nat (seq 0 32).
Definition expected (digits : N) : ending := Exited 0 (bytes_of 4 (2 ^ Z.of_N digits - 1)).

Lemma ends_as_expected fuel img n :
  map (fun n => run img fuel (begin img (drawn inputs n))) fitting = map (fun n => Stop (expected n)) fitting ->
  (n < 32)%N -> ends_with img (drawn inputs n) (expected n).
Proof.
  intros computed small. apply (by_running fuel). rewrite map_ext_in_iff in computed. apply computed.
  rewrite <- (N2Nat.id n). apply in_map, in_seq. lia.
Qed.

Theorem ubsan_disagrees_at_most_holds : ubsan_disagrees_at_most (1 # 5).
Proof.
  exists (N.leb 32). split; [vm_compute; discriminate | ]. intros n _ small%N.leb_gt _.
  eapply agree_by_ending_alike; (apply (ends_as_expected 1000); [vm_compute; reflexivity | exact small]).
Qed.
