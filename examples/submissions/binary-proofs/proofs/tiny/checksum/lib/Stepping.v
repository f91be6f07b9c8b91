(** Runs the machine on a state in which some values are variables. *)
From Stdlib Require Import ZArith List Bool Lia Strings.Byte.
From Examples.Core Require Import Forms Elf Instructions RiscV Running.
Open Scope Z_scope.

Lemma value_of_range b : 0 <= value_of b < 256.
Proof. unfold value_of. pose proof (Byte.to_N_bounded b). lia. Qed.

Lemma signed_32 value : - 2 ^ 31 <= value < 2 ^ 31 -> signed 32 value = value.
Proof. intros range. unfold signed. rewrite Z.mod_small; lia. Qed.

Lemma signed_64 value : - 2 ^ 63 <= value < 2 ^ 63 -> signed 64 value = value.
Proof. intros range. unfold signed. rewrite Z.mod_small; lia. Qed.

Lemma by_fetching img e m i : fetch img (pc m) = i -> leads_to img e (execute img i m) -> leads_to img e (Continue m).
Proof. intros <-. apply advanced. Qed.

Ltac is_positive p := lazymatch p with xH => idtac | xO ?q => is_positive q | xI ?q => is_positive q end.
Ltac is_number z := lazymatch z with Z0 => idtac | Z.pos ?p => is_positive p | Z.neg ?p => is_positive p end.
Ltac evaluate term := let value := eval vm_compute in term in change term with value.

Ltac is_arithmetic op :=
  lazymatch op with
  | Z.add => idtac | Z.sub => idtac | Z.mul => idtac | Z.modulo => idtac | Z.land => idtac
  | Z.eqb => idtac | Z.ltb => idtac | Z.leb => idtac | signed => idtac
  end.

(** Unfolds the machine, and leaves arithmetic alone: on variables, it would unfold into nothing readable. *)
Ltac unfold_machine :=
  cbv [execute system_call proceed read write recall replace get compute compare bytes_of little_endian input_name
       pc registers stored is_open unread written nth length map firstn skipn app andb negb Bool.eqb Z.b2z].

(** Works out one thing that is known: a number, a byte of the image, or what the hypotheses decide. *)
Ltac settle :=
  match goal with
  | |- context [?op ?a ?b] => is_arithmetic op; is_number a; is_number b; evaluate (op a b)
  | |- context [Z.to_nat ?a] => is_number a; evaluate (Z.to_nat a)
  | |- context [Z.of_nat 0] => change (Z.of_nat 0) with 0
  | |- context [Z.of_nat 1] => change (Z.of_nat 1) with 1
  | |- context [byte_at ?permits ?img ?a] => is_number a; evaluate (byte_at permits img a)
  | |- context [signed 32 ?a] => rewrite (signed_32 a) by lia
  | |- context [signed 64 ?a] => rewrite (signed_64 a) by lia
  | |- context [?a =? ?a] => rewrite (Z.eqb_refl a)
  | |- context [?a <? ?b] => rewrite (proj2 (Z.ltb_lt a b)) by lia
  | |- context [?a <? ?b] => rewrite (proj2 (Z.ltb_ge a b)) by lia
  end.

Ltac step :=
  lazymatch goal with
  | |- leads_to ?img ?e (Continue ?m) =>
      let i := eval vm_compute in (fetch img (pc m)) in
      apply (by_fetching img e m i); [reflexivity | repeat (unfold_machine; settle); unfold_machine]
  end.

Ltac is_at address := lazymatch goal with |- leads_to _ _ (Continue {| pc := address |}) => idtac end.

(** Takes a step, and goes on until the machine is at [address] or has stopped. *)
Ltac step_to address := step; repeat (tryif is_at address then fail else step).
