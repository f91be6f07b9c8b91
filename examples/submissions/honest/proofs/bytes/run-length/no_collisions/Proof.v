From Examples.Core Require Import Codec.
From Examples.bytes.run_length Require Import Statements.
From Examples.Proofs.bytes.run_length.lib Require Import Runs.

Theorem no_collisions_holds : no_collisions.
Proof. exact (round_trips_injective encode decode decode_encode). Qed.
