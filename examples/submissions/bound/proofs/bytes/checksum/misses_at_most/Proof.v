From Stdlib Require Import QArith.
From Examples.bytes.checksum Require Import Statements.

Theorem misses_at_most_holds : misses_at_most (1 # 256).
Proof. vm_compute. discriminate. Qed.
