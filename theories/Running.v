(** The RISC-V machine has one run on each input. So to prove any of the forms, it is enough to follow that run. *)
From Stdlib Require Import ZArith.
Require Import Forms Elf RiscV.

Inductive leads_to (img : image) (e : ending) : next -> Prop :=
| stopped : leads_to img e (Stop e)
| advanced m : leads_to img e (advance img m) -> leads_to img e (Continue m).

Definition ends_with (img : image) (i : input) (e : ending) : Prop := leads_to img e (begin img i).

(** At most [fuel] steps, for one input. *)
Fixpoint run (img : image) (fuel : nat) (s : next) : next :=
  match fuel, s with S fuel, Continue m => run img fuel (advance img m) | _, _ => s end.

Lemma by_running fuel img i e : run img fuel (begin img i) = Stop e -> ends_with img i e.
Proof.
  unfold ends_with. generalize (begin img i). induction fuel as [ | fuel later]; intros [m | other] result;
    cbn in result; try (rewrite result; apply stopped).
  apply advanced, later, result.
Qed.

Lemma the_only_ending img i e : ends_with img i e -> forall other, can_end (on_image img) i other <-> other = e.
Proof.
  unfold ends_with, can_end. cbn [start on_image]. induction 1 as [ | m _ later]; intros other; split.
  - intros (last & steps & over). inversion steps; subst; cbn in *; congruence.
  - intros ->. exists (Stop e). split; constructor.
  - intros (last & steps & over). apply later. inversion steps as [ | ? ? ? _ first]; subst; [discriminate | ].
    destruct first as (? & [= <-] & ->). eauto.
  - intros same. apply later in same as (last & steps & over). exists last. split; [ | assumption].
    apply (by_a_step (on_image img) _ (advance img m)); cbn; eauto.
Qed.

Lemma exits img i status written (accepted : Z -> Prop) :
  ends_with img i (Exited status written) -> accepted status -> must_exit (on_image img) accepted i.
Proof.
  unfold ends_with, must_exit. cbn [start on_image]. intros ending good. induction ending as [ | m _ later].
  - eapply has_ended; [reflexivity | eauto].
  - apply will_end; cbn; eauto. intros t (? & [= <-] & ->). assumption.
Qed.

Lemma agree_by_ending_alike plain other i status written :
  ends_with plain i (Exited status written) -> ends_with other i (Exited status written) ->
  agree_on (on_image plain) (on_image other) i.
Proof.
  intros first second. split; [ | split]; try (eapply exits; [eassumption | exact I]).
  intros e. rewrite (the_only_ending _ _ _ first), (the_only_ending _ _ _ second). reflexivity.
Qed.

Lemma always_within_budget img budget i : (mapped_size img <= budget)%Z -> within_budget (on_image img) budget i.
Proof. intros fits s _. exact fits. Qed.
