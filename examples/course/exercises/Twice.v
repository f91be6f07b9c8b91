Definition twice (n : nat) := n + n.

Theorem twice_next : forall n, twice (S n) = S (S (twice n)).
Admitted.
