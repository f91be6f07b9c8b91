From Examples.bytes.run_length Require Import Statements.
From Examples.Proofs.bytes.run_length.lib Require Import Runs.

Theorem round_trip_holds : round_trip.
Proof. exact decode_encode. Qed.
