From Examples.Core Require Import Running.
From Examples.tiny.checksum Require Statements.
From Examples.Proofs.tiny.checksum.lib Require Import Behaviour.

Theorem plain_halts_holds : Statements.plain_halts.
Proof. intros i _. exact (exits _ _ _ _ _ (plain_behaviour i) eq_refl). Qed.
