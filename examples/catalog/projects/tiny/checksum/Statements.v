(** The sum of the bytes of an input. See source/checksum.c. *)
From Stdlib Require Import ZArith QArith List Strings.Byte.
From Examples.Core Require Import Forms RiscV.
From Examples.tiny.checksum Require Images.
Import ListNotations.
Open Scope Z_scope.

Definition plain : program := program_of Images.plain.
Definition ubsan : program := program_of Images.ubsan.

Definition budget : Z := 16 * 2 ^ 30.
Definition accepted : Z -> Prop := eq 0.

(** Every input of two bytes. *)
Definition inputs : distribution :=
  let byte_of n := match Byte.of_N (n mod 256) with Some b => b | None => x00 end in
  {| draws := 65536; drawn n := [byte_of n; byte_of (n / 256)%N] |}.

Definition plain_halts : Prop := halts budget accepted plain.
Definition ubsan_halts : Prop := halts budget accepted ubsan.
Definition ubsan_agrees : Prop := agrees budget plain ubsan.
Definition ubsan_disagrees_at_most (b : Q) : Prop := disagrees_at_most budget inputs plain ubsan b.
Definition ubsan_agreement_decidable : Prop := agreement_decidable budget program_of (2 ^ 20) plain ubsan.
