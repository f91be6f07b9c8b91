From Examples.tiny.checksum Require Statements.
From Examples.Proofs.tiny.checksum.lib Require Import Behaviour.

Theorem ubsan_agrees_holds : Statements.ubsan_agrees.
Proof. exact agreement. Qed.
