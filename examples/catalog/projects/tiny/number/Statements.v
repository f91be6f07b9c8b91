(** A parser of binary digits. It overflows, so [ubsan_halts] and [ubsan_agrees] are false. See source/number.c. *)
From Stdlib Require Import ZArith QArith List Strings.Byte.
From Examples.Core Require Import Forms RiscV.
From Examples.tiny.number Require Images.
Import ListNotations.
Open Scope Z_scope.

Definition plain : program := program_of Images.plain.
Definition ubsan : program := program_of Images.ubsan.

Definition budget : Z := 16 * 2 ^ 30.
Definition accepted : Z -> Prop := fun status => status = 0 \/ status = 2.

(** From no to 39 times the digit 1. *)
Definition inputs : distribution := {| draws := 40; drawn n := repeat x31 (N.to_nat n) |}.

Definition plain_halts : Prop := halts budget accepted plain.
Definition ubsan_halts : Prop := halts budget accepted ubsan.
Definition ubsan_agrees : Prop := agrees budget plain ubsan.
Definition ubsan_disagrees_at_most (b : Q) : Prop := disagrees_at_most budget inputs plain ubsan b.
Definition ubsan_agreement_decidable : Prop := agreement_decidable budget program_of (2 ^ 20) plain ubsan.
