From Stdlib Require Import QArith.
From Examples.Core Require Import Forms.
From Examples.tiny.checksum Require Statements.
From Examples.Proofs.tiny.checksum.lib Require Import Behaviour.

Theorem ubsan_disagrees_at_most_holds : Statements.ubsan_disagrees_at_most 0.
Proof. apply agreement_gives_bound_zero, agreement. Qed.
