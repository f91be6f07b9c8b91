From Examples.Core Require Import Running.
From Examples.tiny.checksum Require Statements.
From Examples.Proofs.tiny.checksum.lib Require Import Behaviour.

Theorem ubsan_halts_holds : Statements.ubsan_halts.
Proof. intros i _. exact (exits _ _ _ _ _ (ubsan_behaviour i) eq_refl). Qed.
